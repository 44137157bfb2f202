/* The output of ps, in the forms that people save it in. */
#include <inttypes.h>

#include "query/trace/listing.h"
#include "support/testing.h"

/* `expected` has "pid tid uid name;" for each thread, with -1 for no uid. */
static void assert_lists(const char *text, const char *expected)
{
    struct thread_listing listing = {0};
    struct buffer shown = {0};
    assert_true(listing_parse(&listing, text_from(text), &(struct error){0}));
    array_each(thread, &listing.threads)
        buffer_printf(&shown, "%" PRId64 " %" PRId64 " %" PRId64 " %.*s;", thread->pid, thread->tid,
                      MAX(thread->uid, -1), TEXT_ARGS(thread->name));
    assert_string_equal(buffer_string(&shown), expected);
    buffer_finish(&shown);
    array_finish(&listing.threads);
}

TEST(a_name_takes_the_rest_of_its_line)
{
    assert_lists("  PID   TID   UID COMMAND\r\n    7     8  1000 Web  Content\r\n",
                 "7 8 1000 Web  Content;");
    assert_lists("7\t8\t0\tPID 9", "7 8 0 PID 9;");
}

TEST(columns_are_found_by_their_header)
{
    assert_lists("UID LWP PID COMMAND\n5 8 7 a\n", "7 8 5 a;");
    assert_lists("USER PID SPID COMMAND\nroot 7 8 a\n", "7 8 -1 a;");
    assert_lists("PID COMMAND\n7 a\n", "7 7 -1 a;");
}

TEST(other_lines_are_passed_over)
{
    assert_lists("$ ps -eLo pid,tid,uid,comm\nPID TID UID COMMAND\n\n7 8 0 a\n$ \n", "7 8 0 a;");
}

TEST(text_without_threads_is_refused)
{
    struct thread_listing listing = {0};
    struct error error;
    assert_false(listing_parse(&listing, TEXT("PID TID UID COMMAND\nhello\n"), &error));
    assert_contains(error.text, "ps -eLo");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_takes_the_rest_of_its_line),
        cmocka_unit_test(columns_are_found_by_their_header),
        cmocka_unit_test(other_lines_are_passed_over),
        cmocka_unit_test(text_without_threads_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
