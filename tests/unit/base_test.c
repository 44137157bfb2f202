/* The map, open begins, numbers as people read them, safe text and nearest names. */
#include <unistd.h>

#include "base/job.h"
#include "base/map.h"
#include "base/nearest.h"
#include "base/open_begins.h"
#include "base/safe_text.h"
#include "base/units.h"
#include "support/testing.h"

#define assert_label(label, expected) assert_string_equal((label).text, expected)

TEST(a_map_agrees_with_an_array)
{
    uint32_t expected[300];
    memset(expected, 0xff, sizeof expected);
    struct map map = {0};
    struct dice dice = {1};
    for (uint32_t step = 0; step < 3000; step++) {
        uint64_t key = dice_roll(&dice, COUNT_OF(expected));
        expected[key] = dice_roll(&dice, 3) ? step : NO_ID;
        if (expected[key] == NO_ID)
            map_remove(&map, key << 40);
        else
            map_put(&map, key << 40, step);
        size_t count = 0;
        for (key = 0; key < COUNT_OF(expected); key++) {
            assert_int_equal(map_get(&map, key << 40), expected[key]);
            count += expected[key] != NO_ID;
        }
        assert_int_equal(map.count, count);
    }
    map_finish(&map);
}

TEST(open_begins_are_found_by_key_from_the_latest_back)
{
    enum {
        STEPS = 2000,
        KEYS = 5,
        NO_KEY = KEYS
    };
    struct {
        uint64_t key, serial;
        uint32_t slot;
    } open[STEPS]; /* oldest first */
    uint32_t count = 0, most = 0;
    uint64_t serial = 0;
    struct open_begins begins = {0};
    struct dice dice = {2};
    for (uint32_t step = 0; step < STEPS; step++) {
        uint32_t action = count ? dice_roll(&dice, 8) : 0, at = dice_roll(&dice, MAX(count, 1));
        if (action < 4) {
            uint64_t key = dice_roll(&dice, KEYS + 1);
            open[count].key = key;
            open[count].serial = ++serial;
            open[count++].slot =
                key == NO_KEY ? open_begins_add_keyless(&begins) : open_begins_add(&begins, key);
        } else if (action == 4) {
            open_begins_drop_key(&begins, open[at].slot);
            open[at].key = NO_KEY;
        } else {
            open_begins_remove(&begins, open[at].slot);
            assert_int_equal(begins.slots.items[open[at].slot].serial, 0);
            memmove(&open[at], &open[at + 1], (--count - at) * sizeof *open);
        }
        most = MAX(most, count);
        assert_int_equal(open_begins_count(&begins), count);
        assert_int_equal(begins.slots.count, most);
        for (uint64_t key = 0; key < KEYS; key++) {
            uint32_t slot = open_begins_find(&begins, key);
            for (uint32_t i = count; i-- > 0;) {
                if (open[i].key != key)
                    continue;
                assert_int_equal(slot, open[i].slot);
                assert_int_equal(begins.slots.items[slot].serial, open[i].serial);
                slot = begins.slots.items[slot].earlier;
            }
            assert_int_equal(slot, NO_ID);
        }
    }
    open_begins_finish(&begins);
}

TEST(each_field_of_a_key_counts_and_so_does_their_order)
{
    const uint64_t fields[][3] = {{1, 2, 3}, {9, 2, 3}, {1, 9, 3}, {1, 2, 9}, {2, 1, 3}, {1, 3, 2}};
    for (size_t a = 0; a < COUNT_OF(fields); a++)
        for (size_t b = 0; b < COUNT_OF(fields); b++)
            assert_int_equal(key_of_fields(fields[a], 3) == key_of_fields(fields[b], 3), a == b);
}

TEST(time_arithmetic_stops_at_the_ends)
{
    assert_int_equal(nanos_add(NANOS_MAX, 1), NANOS_MAX);
    assert_int_equal(nanos_sub(-2, NANOS_MAX), NANOS_MIN);
    assert_int_equal(nanos_times(NANOS_MAX, -2), NANOS_MIN);
    assert_int_equal(range_length(ALL_TIME), NANOS_MAX);
    assert_int_equal(range_length((struct range){5, 3}), 0);
}

TEST(counts_are_grouped)
{
    assert_label(format_count(0), "0");
    assert_label(format_count(-756278), "-756,278");
    assert_label(format_count(INT64_MIN), "-9,223,372,036,854,775,808");
}

TEST(durations_have_four_significant_digits)
{
    assert_label(format_duration(999, UNIT_NANOS), "999 ns");
    assert_label(format_duration(481249, UNIT_NANOS), "481.2 µs");
    assert_label(format_duration(-2894000000, UNIT_NANOS), "-2.894 s");
    assert_label(format_duration(86400 * SECOND + 1, UNIT_NANOS), "86400 s");
    assert_label(format_duration(1204, UNIT_TICKS), "1,204 ticks");
    assert_label(format_exact_duration(1250000, UNIT_NANOS), "1.25 ms");
    assert_label(format_exact_duration(SECOND + 1, UNIT_NANOS), "1.000000001 s");
}

TEST(rounding_up_carries_into_the_next_unit)
{
    assert_label(format_duration(999960, UNIT_NANOS), "1.000 ms");
    assert_label(format_duration(9999600, UNIT_NANOS), "10.00 ms");
    assert_label(format_size(999999), "1.0 MB");
}

TEST(times_keep_every_digit)
{
    assert_label(format_time(34210346118, UNIT_NANOS), "34.210346118");
    assert_label(format_time(-5, UNIT_NANOS), "-0.000000005");
    assert_label(format_time(NANOS_MAX, UNIT_NANOS), "9223372036.854775807");
    assert_label(format_grouped_time(34210346118, 1, UNIT_NANOS), "34.210 346 118");
    assert_label(format_grouped_time(34210346118, MILLISECOND, UNIT_NANOS), "34.210");
}

TEST(sizes_and_reals_are_short)
{
    assert_label(format_size(999), "999 B");
    assert_label(format_size(12500000), "12.5 MB");
    assert_label(format_size(UINT64_MAX), "18.4 EB");
    assert_label(format_real(0.1), "0.1");
    assert_label(format_real(1e15), "1000000000000000");
}

TEST(quantities_take_the_prefix_that_suits_them)
{
    assert_label(format_quantity(1800000, TEXT("kHz")), "1.8 GHz");
    assert_label(format_quantity(999999, TEXT("kHz")), "1 GHz");
    assert_label(format_quantity(34 << 20, TEXT("B")), "34 MiB");
    assert_label(format_quantity(2048, TEXT("KiB/s")), "2 MiB/s");
    assert_label(format_quantity(2500, TEXT("kB")), "2.5 MB");
    assert_label(format_quantity(0.25, TEXT("ms")), "250 µs");
    assert_label(format_quantity(7200e6, TEXT("us")), "7,200 s");
    assert_label(format_quantity(-1500, TEXT("µA")), "-1.5 mA");
    assert_label(format_quantity(500, TEXT("m°C")), "0.5 °C");
    assert_label(format_quantity(12.5, TEXT("%")), "12.5%");
    assert_label(format_quantity(60, TEXT("fps")), "60 fps");
    assert_label(format_quantity(1234567, TEXT("")), "1,234,567");
    assert_label(format_quantity(-1e300, TEXT("")), "-1e+300");
}

static void check_safe(struct text raw, enum kept_controls kept, const char *expected)
{
    struct buffer safe = {0};
    safe_text_add(&safe, raw, kept);
    assert_string_equal(buffer_string(&safe), expected);
    buffer_finish(&safe);
}

TEST(controls_and_broken_utf8_are_spelled_out)
{
    check_safe(TEXT("a\x1b[2J\0\x7f"), KEEP_NO_CONTROLS, "a\\x1b[2J\\x00\\x7f");
    check_safe(TEXT("\xc2\x9b \xe2\x80\xae\xe2\x80\xac"), KEEP_NO_CONTROLS,
               "\\u009b \\u202e\\u202c");
    for (size_t at = 0; at < 17; at++) { /* plain text is passed eight bytes at a time */
        for (unsigned byte = 0; byte < 256; byte++) {
            char text[] = "~ plain~ letters~";
            text[at] = (char)byte;
            assert_int_equal(safe_text_prefix((struct text){text, 17}).size,
                             byte >= ' ' && byte <= '~' ? 17 : at);
        }
    }
    check_safe(TEXT("日本\xe8\xaa"), KEEP_NO_CONTROLS, "日本\\xe8\\xaa");
    check_safe(TEXT("a\n\t\r"), KEEP_NO_CONTROLS, "a\\n\\t\\r");
    check_safe(TEXT("a\n\t\r"), KEEP_LINES, "a\n\t\\r");
}

TEST(width_is_that_of_the_safe_text)
{
    assert_int_equal(safe_text_width(TEXT("日本x")), 5);
    assert_int_equal(safe_text_width(TEXT("e\xcc\x81")), 1);
    assert_int_equal(safe_text_width(TEXT("\x1b")), 4);
}

static const char *meant_by(const char *typed)
{
    const char *const names[] = {"next_pid", "next_prio", "prev_state", "name"};
    struct nearest nearest = {.typed = text_from(typed)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        nearest_offer(&nearest, text_from(names[i]));
    return nearest.best.size ? nearest.best.data : "";
}

TEST(the_nearest_name_is_offered_only_if_it_is_close)
{
    assert_string_equal(meant_by("nmae"), "name");
    assert_string_equal(meant_by("NEXT_PRIOR"), "next_prio");
    assert_string_equal(meant_by("state"), "prev_state");
    assert_string_equal(meant_by("duration"), "");
}

TEST(decimals_round_as_strtod_does)
{
    struct dice dice = {5};
    for (size_t i = 0; i < 20000; i++) {
        char digits[20] = {0};
        size_t size = 2 + dice_roll(&dice, 17);
        for (size_t at = 0; at < size; at++)
            digits[at] = (char)('0' + dice_roll(&dice, 10));
        digits[dice_roll(&dice, (uint32_t)size)] = '.';
        double value;
        assert_true(text_to_real(text_from(digits), &value));
        assert_true(value == strtod(digits, NULL));
    }
}

static void yield_once(struct job *job)
{
    progress_pause(&job->progress, 3600 * SECOND);
    progress_set(&job->progress, 1, 2);
    progress_yield(&job->progress);
}

TEST(paused_work_waits_until_it_is_resumed_or_cancelled)
{
    for (int cancels = 0; cancels < 2; cancels++) {
        struct job job;
        job_start(&job, yield_once, NULL);
        while (!progress_percent(&job.progress))
            sched_yield();
        usleep(20 * 1000);
        assert_false(job_is_done(&job));
        if (cancels)
            job.progress.cancelled = true;
        else
            progress_pause(&job.progress, 0);
        job_wait(&job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(open_begins_are_found_by_key_from_the_latest_back),
        cmocka_unit_test(each_field_of_a_key_counts_and_so_does_their_order),
        cmocka_unit_test(time_arithmetic_stops_at_the_ends),
        cmocka_unit_test(decimals_round_as_strtod_does),
        cmocka_unit_test(paused_work_waits_until_it_is_resumed_or_cancelled),
        cmocka_unit_test(counts_are_grouped),
        cmocka_unit_test(durations_have_four_significant_digits),
        cmocka_unit_test(rounding_up_carries_into_the_next_unit),
        cmocka_unit_test(times_keep_every_digit),
        cmocka_unit_test(sizes_and_reals_are_short),
        cmocka_unit_test(quantities_take_the_prefix_that_suits_them),
        cmocka_unit_test(controls_and_broken_utf8_are_spelled_out),
        cmocka_unit_test(width_is_that_of_the_safe_text),
        cmocka_unit_test(the_nearest_name_is_offered_only_if_it_is_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
