/* Sorting with so small a budget that nearly all goes through the file. */
#include "base/pool.h"
#include "base/sorter.h"
#include "support/testing.h"

enum {
    ITEMS = 20000,
    SMALL_BUDGET = 16 * 1024
};

struct item {
    nanos ts;
    uint32_t number, padding_size;
    uint8_t padding[40];
};

static void add_item(struct sorter *sorter, nanos ts, uint32_t number)
{
    struct item item = {ts, number, number % 41, {0}};
    sorter_add(sorter, ts,
               (struct bytes){(uint8_t *)&item, offsetof(struct item, padding) + number % 41});
}

/* Returns how many there were. `last` is the item that was taken before them. */
static size_t take_in_order(struct sorter *sorter, nanos until, struct item *last)
{
    size_t count = 0;
    for (struct sorted_item taken; sorter_take(sorter, until, &taken); count++) {
        struct item item = {0};
        memcpy(&item, taken.bytes.data, taken.bytes.size);
        assert_int_equal(taken.bytes.size, offsetof(struct item, padding) + item.padding_size);
        assert_true(taken.ts == item.ts && taken.ts <= until && item.ts >= last->ts);
        if (item.ts == last->ts)
            assert_true(item.number > last->number);
        *last = item;
    }
    return count;
}

TEST(items_come_by_time_then_arrival)
{
    const nanos times[] = {NANOS_MIN, -5, 0, 7, 1 << 20, (nanos)1 << 45, NANOS_MAX - 100};
    const size_t budgets[] = {SMALL_BUDGET, SORTER_BUDGET};
    char *folder = scratch_create();
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        struct sorter *sorter = sorter_create((struct folder){.path = folder}, budgets[i]);
        struct dice dice = {i};
        for (uint32_t number = 1; number <= ITEMS; number++) {
            nanos ts = times[dice_roll(&dice, COUNT_OF(times))] + dice_roll(&dice, 100);
            add_item(sorter, ts, number);
        }
        assert_int_equal(take_in_order(sorter, NANOS_MAX, &(struct item){.ts = NANOS_MIN}), ITEMS);
        assert_null(sorter_failure(sorter));
        sorter_destroy(sorter);
    }
    scratch_remove(folder);
}

TEST(items_can_be_added_and_taken_in_turns)
{
    char *folder = scratch_create();
    for (unsigned threads = 0; threads < 2; threads++) {
        struct pool *pool = pool_create(threads, NULL);
        struct sorter *sorter = sorter_create((struct folder){.path = folder}, SMALL_BUDGET);
        sorter_use_pool(sorter, pool);
        struct dice dice = {7};
        struct item last = {.ts = NANOS_MIN};
        size_t taken = 0;
        for (uint32_t number = 1; number <= ITEMS; number++) {
            add_item(sorter, (nanos)number + dice_roll(&dice, 900), number);
            if (dice_roll(&dice, 300) == 0)
                taken += take_in_order(sorter, number, &last);
        }
        assert_in_range(taken, ITEMS / 2, ITEMS - 1);
        assert_int_equal(taken + take_in_order(sorter, NANOS_MAX, &last), ITEMS);
        sorter_destroy(sorter);
        pool_destroy(pool);
    }
    scratch_remove(folder);
}

TEST(a_file_that_cannot_be_made_is_a_failure)
{
    for (unsigned threads = 0; threads < 2; threads++) {
        struct pool *pool = pool_create(threads, NULL);
        struct sorter *sorter =
            sorter_create((struct folder){.path = "/no/such/folder"}, SMALL_BUDGET);
        sorter_use_pool(sorter, pool);
        for (uint32_t number = 1; number <= 1000; number++)
            add_item(sorter, number, number);
        assert_false(sorter_take(sorter, NANOS_MAX, &(struct sorted_item){0}));
        assert_contains(sorter_failure(sorter)->text, "cannot create a file in /no/such/folder");
        sorter_destroy(sorter);
        pool_destroy(pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_come_by_time_then_arrival),
        cmocka_unit_test(items_can_be_added_and_taken_in_turns),
        cmocka_unit_test(a_file_that_cannot_be_made_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
