/* Times and durations as people type them. */
#include "base/time_text.h"
#include "support/testing.h"

enum {
    ORIGIN = 1000
};

/* Both give NO_TIME for text that is refused. */
static nanos duration_of(const char *text, enum time_unit unit)
{
    nanos duration;
    return parse_duration(text_from(text), unit, &duration, &(struct error){0}) ? duration
                                                                                : NO_TIME;
}

static nanos time_of(const char *text, enum time_unit unit)
{
    nanos time;
    return parse_time(text_from(text), unit, ORIGIN, &time, &(struct error){0}) ? time : NO_TIME;
}

TEST(a_duration_needs_a_unit_unless_it_is_zero)
{
    assert_int_equal(duration_of("1.5ms", UNIT_NANOS), 1500000);
    assert_int_equal(duration_of("-20 µs", UNIT_NANOS), -20000);
    assert_int_equal(duration_of(".5min", UNIT_NANOS), 30 * SECOND);
    assert_int_equal(duration_of("1.9ns", UNIT_NANOS), 1);
    assert_int_equal(duration_of("0", UNIT_NANOS), 0);
    const char *const wrong[] = {"", "5", "1.5", "ms", "5 days", "1.2.3s", "1e3s", "9999999999s"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(duration_of(wrong[i], UNIT_NANOS), NO_TIME);
}

TEST(a_time_keeps_every_digit)
{
    assert_int_equal(time_of("1798196053.355117001", UNIT_NANOS), 1798196053355117001);
    assert_int_equal(time_of("34.210 346 118", UNIT_NANOS), 34210346118);
    assert_int_equal(time_of("34210346118", UNIT_NANOS), 34210346118);
    assert_int_equal(time_of("34s", UNIT_NANOS), 34 * SECOND);
    assert_int_equal(time_of("+1.5us", UNIT_NANOS), ORIGIN + 1500);
    const char *const wrong[] = {"", ".", "+5", "5ms", "34,2", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(time_of(wrong[i], UNIT_NANOS), NO_TIME);
}

TEST(ticks_are_whole_numbers)
{
    assert_int_equal(duration_of("25", UNIT_TICKS), 25);
    assert_int_equal(time_of("+25", UNIT_TICKS), ORIGIN + 25);
    assert_int_equal(duration_of("25ms", UNIT_TICKS), NO_TIME);
    assert_int_equal(time_of("2.5", UNIT_TICKS), NO_TIME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_duration_needs_a_unit_unless_it_is_zero),
        cmocka_unit_test(a_time_keeps_every_digit),
        cmocka_unit_test(ticks_are_whole_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
