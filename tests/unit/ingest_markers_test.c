/* What programs write to trace_marker. */
#include "ingest/trackers/marker_text.h"
#include "support/script.h"

TEST(names_may_hold_bars_and_spaces)
{
    struct marker marker;
    assert_true(marker_parse(TEXT("B|12|draw a|b\n"), &marker));
    assert_int_equal(marker.pid, 12);
    assert_true(text_is(marker.name, "draw a|b"));
    assert_true(marker_parse(TEXT("S|12|a|b|77\n"), &marker));
    assert_true(text_is(marker.name, "a|b") && text_is(marker.cookie, "77"));
    assert_true(marker_parse(TEXT("C|12|queue|-2.5|gfx"), &marker));
    assert_true(text_is(marker.name, "queue") && marker.value == -2.5);
}

TEST(other_text_is_no_marker)
{
    const char *const texts[] = {"",         "hello",    "Begin|1|x", "B|x|y",
                                 "C|1|name", "S|1|name", "Q|1|x"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(marker_parse(text_from(texts[i]), &(struct marker){0}));
}

TEST(begins_and_ends_nest_on_the_writing_thread)
{
    struct indexed trace = play("100 0 1 print B|1|frame\n"
                                "105 1 2 print B|1|other\n"
                                "110 0 1 print B|1|read\n"
                                "115 0 1 print I|1|hit\n"
                                "120 0 1 print E\n"
                                "130 2 1 print E|1\n"
                                "140 2 1 print plain\n");
    assert_rows(&trace, SLICES,
                "100 30 frame 0 0; 105 35 other 0 1; 110 10 read 1 0; 115 0 hit 2 0");
    indexed_finish(&trace);
}

TEST(an_end_with_no_beginning_is_counted)
{
    struct indexed trace = play("100 0 1 print E\n"
                                "110 0 1 print B|1|cut\n"
                                "120 0 - gap 200 1\n"
                                "210 0 1 print E\n");
    assert_rows(&trace, SLICES, "110 10 cut 0 1");
    assert_rows(&trace, PROBLEMS, "unmatched_end 2; lost_events 1");
    indexed_finish(&trace);
}

TEST(async_slices_pair_by_cookie_across_threads_and_may_overlap)
{
    struct indexed trace = play("90 0 2 print F|1|job|6\n"
                                "100 0 1 print S|1|job|7\n"
                                "110 0 1 print S|1|job|8\n"
                                "120 1 2 print F|1|job|7\n"
                                "130 1 2 print S|1|job|7\n"
                                "150 1 2 print F|1|job|8\n");
    assert_rows(&trace, SLICES, "90 0 job 0 1; 100 20 job 0 0; 110 40 job 0 0; 130 20 job 0 1");
    indexed_finish(&trace);
}

TEST(counters_belong_to_the_writers_process)
{
    struct indexed trace = play("10 0 1 task_newtask one 10\n"
                                "20 0 1 task_newtask two 20\n"
                                "100 0 10 print C|1|depth|3\n"
                                "200 0 20 print C|1|depth|4\n"
                                "300 0 10 print C|1|depth|0.5\n");
    assert_rows(&trace,
                "SELECT pid, track.name, value FROM counter JOIN track ON track.id = track_id "
                "JOIN process USING (upid) ORDER BY ts",
                "10 depth 3; 20 depth 4; 10 depth 0.5");
    indexed_finish(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_may_hold_bars_and_spaces),
        cmocka_unit_test(other_text_is_no_marker),
        cmocka_unit_test(begins_and_ends_nest_on_the_writing_thread),
        cmocka_unit_test(an_end_with_no_beginning_is_counted),
        cmocka_unit_test(async_slices_pair_by_cookie_across_threads_and_may_overlap),
        cmocka_unit_test(counters_belong_to_the_writers_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
