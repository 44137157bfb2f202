/* From a path to a source that a loader can read: plain, packed or foreign. */
#include <zstd.h>

#include "loaders/input/input.h"
#include "support/dat_builder.h"
#include "support/testing.h"

/* Replaces `source` with what the loader would be given. Else the result says why not. */
static struct error prepare(struct bytes content, struct buffer *source)
{
    char *folder = scratch_create();
    char *path = string_printf("%s/any.name", folder);
    struct file file = scratch_file(folder, "any.name", content);
    struct error error, outcome = {""};
    struct input input;
    struct loadable loadable;
    assert_true(input_open(&input, path, false, &error));
    if (input_next(&input, (struct folder){.path = folder}, NULL, &loadable, &error))
        assert_true(
            file_read(loadable.source.file, 0, (size_t)loadable.source.size, source, &error));
    else
        outcome = error;
    loadable_finish(&loadable);
    input_close(&input);
    file_close(&file);

    free(path);
    scratch_remove(folder);
    return outcome;
}

TEST(a_trace_is_known_by_its_content_packed_or_not)
{
    struct dat_file dat = dat_build(&(struct dat_plan){.version = 6, .abi = {ORDER_LITTLE, 8}});
    struct bytes plain = buffer_bytes(&dat.out.bytes);
    uint8_t packed[4096];
    const struct bytes contents[] = {
        plain, {packed, ZSTD_compress(packed, sizeof packed, plain.data, plain.size, 1)}};
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        struct buffer source = {0};
        assert_string_equal(prepare(contents[i], &source).text, "");
        assert_true(text_equal(buffer_text(&source), bytes_as_text(plain)));
        buffer_finish(&source);
    }
    buffer_finish(&dat.out.bytes);
}

static void check_refusal(struct text content, const char *reason)
{
    struct buffer source = {0};
    struct error error = prepare(text_as_bytes(content), &source);
    assert_contains(error.text, reason);
    buffer_finish(&source);
}

TEST(an_empty_or_foreign_file_is_refused_with_its_cause)
{
    check_refusal(TEXT(""), "it is empty");
    check_refusal(TEXT("\x1b[2Jhello"), "it starts with \"\\x1b[2Jhello\"");
    check_refusal(TEXT("\x28\xb5\x2f\xfd\xff\xff\xff\xff"), "cannot unpack it");
}

TEST(a_folder_is_refused)
{
    char *folder = scratch_create();
    struct input input;
    struct error error;
    assert_false(input_open(&input, folder, false, &error));
    assert_contains(error.text, "it is a folder");
    input_close(&input);
    scratch_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_is_known_by_its_content_packed_or_not),
        cmocka_unit_test(an_empty_or_foreign_file_is_refused_with_its_cause),
        cmocka_unit_test(a_folder_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
