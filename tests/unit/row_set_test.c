/* A set of rows against an array of booleans. */
#include "query/search/row_set.h"
#include "support/testing.h"

enum {
    ROWS = 4 * CHUNK_ROWS
};

static void compare_span(const struct row_set *set, const bool *members, struct row_span rows)
{
    uint32_t first = NO_ID, last = NO_ID, count = 0, found;
    for (uint32_t row = rows.first; row < MIN(rows.end, set->scanned); row++) {
        first = members[row] && !count ? row : first;
        last = members[row] ? row : last;
        count += members[row];
    }
    assert_int_equal(row_set_find(set, rows, FORWARD, &found) ? found : NO_ID, first);
    assert_int_equal(row_set_find(set, rows, BACKWARD, &found) ? found : NO_ID, last);
    assert_int_equal(row_set_rank(set, rows.end) - row_set_rank(set, rows.first), count);
}

TEST(it_agrees_with_an_array_as_far_as_it_is_scanned)
{
    static const uint32_t one_in[ROWS / CHUNK_ROWS] = {0, 500, 0, 2};
    struct dice dice = {3};
    bool members[ROWS] = {0};
    struct row_set set = {.rows = ROWS};
    for (uint32_t start = 0; start < ROWS; start += CHUNK_ROWS) {
        uint32_t sides = one_in[start / CHUNK_ROWS], added = 0;
        for (uint32_t row = start; sides && row < start + CHUNK_ROWS; row++) {
            members[row] = dice_roll(&dice, sides) == 0;
            if (members[row])
                row_set_add(&set, row);
            added += members[row];
        }
        row_set_publish(&set, start + CHUNK_ROWS, added);
        compare_span(&set, members, (struct row_span){0, ROWS});
        for (int round = 0; round < 500; round++) {
            uint32_t first = dice_roll(&dice, ROWS),
                     length = dice_roll(&dice, round % 2 ? 130 : ROWS);
            compare_span(&set, members, (struct row_span){first, MIN(first + length, ROWS)});
        }
    }
    row_set_finish(&set);
}

TEST(a_set_of_all_rows_needs_no_bits)
{
    struct row_set set = {.rows = 10, .has_all = true};
    uint32_t found;
    assert_false(row_set_find(&set, (struct row_span){0, 10}, FORWARD, &found));
    row_set_publish(&set, 10, 10);
    assert_true(row_set_find(&set, (struct row_span){2, 50}, BACKWARD, &found));
    assert_int_equal(found, 9);
    assert_int_equal(row_set_rank(&set, 4), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_an_array_as_far_as_it_is_scanned),
        cmocka_unit_test(a_set_of_all_rows_needs_no_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
