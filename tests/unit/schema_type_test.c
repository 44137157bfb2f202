/* Field declarations, sound and hostile, and reading the fields from payloads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "schema/print/print.h"

#define COMMON \
    "name: demo\nID: 7\nformat:\n\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\n"
#define PAYLOAD(literal) text_as_bytes(TEXT(literal))

static struct event_type *try_parse(struct text format, enum byte_order order)
{
    struct error error;
    return event_type_parse(TEXT("test"), format, (struct abi){order, 8}, &error);
}

static struct event_type *parse(const char *format)
{
    struct event_type *type = try_parse(text_from(format), ORDER_LITTLE);
    assert_non_null(type);
    return type;
}

/* `expected` is NULL if the field must be found to lie outside the payload. */
static void check_field(const char *declaration, struct bytes payload, const char *expected)
{
    struct buffer format = {0}, out = {0};
    buffer_printf(&format, COMMON "\tfield:%s\n", declaration);
    struct event_type *type = parse(buffer_string(&format));
    const struct field *field = event_type_field(type, TEXT("x"));
    assert_non_null(field);
    assert_int_equal(print_field(field, payload, &out), expected != NULL);
    assert_string_equal(buffer_string(&out), expected ? expected : "");
    event_type_destroy(type);
    buffer_finish(&format);
    buffer_finish(&out);
}

static void a_type_has_its_names_and_fields(void **state __attribute__((unused)))
{
    const char *format = COMMON "\tfield:short level;\toffset:4;\tsize:2;\tsigned:1;\n\n"
                                "print fmt: \"%d\", REC->level\n";
    struct event_type *type = parse(format);
    assert_true(event_type_is(type, "test", "demo"));
    assert_true(text_is(type->format, format));
    assert_int_equal(type->field_count, 2);
    assert_true(type->fields[0].is_common);
    assert_false(type->fields[1].is_common);
    assert_ptr_equal(event_type_field(type, TEXT("level")), &type->fields[1]);
    assert_null(event_type_field(type, TEXT("lev")));
    event_type_destroy(type);
}

static void integers_follow_the_byte_order(void **state __attribute__((unused)))
{
    struct event_type *little = try_parse(TEXT(COMMON), ORDER_LITTLE);
    struct event_type *big = try_parse(TEXT(COMMON), ORDER_BIG);
    assert_int_equal(field_integer_or(little->fields, PAYLOAD("\1\2\0\0 and more"), 0), 0x201);
    assert_int_equal(field_integer_or(big->fields, PAYLOAD("\1\2\0\0 and more"), 0), 0x1020000);
    event_type_destroy(little);
    event_type_destroy(big);
}

static void the_shortcut_reads_what_the_long_way_does(void **state __attribute__((unused)))
{
    static const uint8_t bytes[] = "\x81\x02\xf3\x74\x85\x06\xf7\x78\x89\x0a\xfb\x7c\x8d\x0e\xff";
    for (uint32_t offset = 0; offset < sizeof bytes; offset++) {
        for (uint32_t form = 0; form < 8; form++) {
            struct field slow = {.kind = form / 4 ? FIELD_SIGNED : FIELD_UNSIGNED,
                                 .offset = offset,
                                 .size = 1U << form % 4},
                         quick = slow;
            field_find_shortcut(&quick);
            for (struct bytes payload = {bytes, 0}; payload.size <= sizeof bytes; payload.size++)
                assert_int_equal(field_integer_or(&quick, payload, 5),
                                 field_integer_or(&slow, payload, 5));
        }
    }
}

static void fields_print_by_their_kind(void **state __attribute__((unused)))
{
    struct bytes payload = PAYLOAD("\xfe\xff\1\0ab\0c");
    check_field("short x; offset:0; size:2; signed:1;", payload, "-2");
    check_field("u16 x; offset:0; size:2; signed:0;", payload, "65534");
    check_field("u16 x; offset:2; size:2;", payload, "1");
    check_field("void * x; offset:0; size:4; signed:0;", payload, "0x1fffe");
    check_field("char x[4]; offset:4; size:4; signed:1;", payload, "ab");
    check_field("u8 x[2]; offset:4; size:2; signed:0;", payload, "{97,98}");
    check_field("u16 x[2]; offset:0; size:4; signed:0;", payload, "{65534,1}");
    check_field("struct odd x; offset:1; size:3; signed:0;", payload, "{255,1,0}");
}

static void unusual_declarations_are_understood(void **state __attribute__((unused)))
{
    struct bytes payload = PAYLOAD("\1\2\3\4");
    check_field("u8 x[2 + 2]; offset:0; size:4; signed:0;", payload, "{1,2,3,4}");
    check_field("u8 x[2][2]; offset:0; size:4; signed:0;", payload, "{1,2,3,4}");
    check_field("u8 x[sizeof(struct a)]; offset:0; size:4; signed:0;", payload, "{1,2,3,4}");
    check_field("char __attribute__((user)) * x; offset:0; size:4;", payload, "0x4030201");
}

static void a_field_without_a_size_runs_to_the_end(void **state __attribute__((unused)))
{
    check_field("char x[]; offset:2; size:0; signed:0;", PAYLOAD("..rest"), "rest");
    check_field("char x; offset:2; size:0; signed:0;", PAYLOAD("..rest"), "rest");
    check_field("u16 x; offset:1; size:0; signed:0;", PAYLOAD(".\1\0\2\0\3"), "{1,2}");
    check_field("char x[]; offset:2; size:0; signed:0;", PAYLOAD(".."), "");
    check_field("char x[]; offset:2; size:0; signed:0;", PAYLOAD("."), NULL);
}

static void located_fields_stay_inside_the_payload(void **state __attribute__((unused)))
{
    const char *located = "__data_loc char[] x; offset:0; size:4; signed:0;";
    check_field(located, PAYLOAD("\5\0\2\0.abc"), "ab");
    check_field(located, PAYLOAD("\5\0\xff\xff.abc"), "abc");
    check_field(located, PAYLOAD("\xff\xff\2\0.abc"), NULL);
    check_field(located, PAYLOAD("\5\0"), NULL);
    check_field("__rel_loc char[] x; offset:0; size:4; signed:0;", PAYLOAD("\1\0\2\0.abc"), "ab");
}

static void absurd_places_are_harmless(void **state __attribute__((unused)))
{
    check_field("char x[16]; offset:1; size:16; signed:0;", PAYLOAD("short"), "hort");
    check_field("char x[1]; offset:1; size:2147483647; signed:0;", PAYLOAD("short"), "hort");
    check_field("int x; offset:2147483647; size:4; signed:1;", PAYLOAD("short"), NULL);
    check_field("int x; offset:2; size:4; signed:1;", PAYLOAD("short"), NULL);
}

static void unsound_lines_are_left_out(void **state __attribute__((unused)))
{
    struct event_type *type = parse(COMMON "\tfield:char[\n"
                                           "\tfield:int a; offset:-4; size:4; signed:1;\n"
                                           "\tfield:int b; offset:4; size:99999999999; signed:1;\n"
                                           "\tfield:c; offset:4; size:4; signed:1;\n"
                                           "\tfield:char[] d; offset:4; size:4; signed:1;\n"
                                           "\tfield:int \x80; offset:4; size:4; signed:1;\n"
                                           "\tfield:int STA_PR_FMT; offset:4; size:4; signed:1;\n"
                                           "\tfield:int sound; offset:4; size:4; signed:1;\n");
    assert_int_equal(type->field_count, 2);
    assert_string_equal(type->fields[1].name, "sound");
    event_type_destroy(type);
}

static void a_format_may_be_cut_anywhere(void **state __attribute__((unused)))
{
    struct text whole =
        TEXT(COMMON "\tfield:__data_loc char[] s;\toffset:4;\tsize:4;\tsigned:0;\n\n"
                    "print fmt: \"%s %d\", __get_str(s), sizeof(int)\n");
    for (size_t size = 0; size <= whole.size; size++) {
        struct event_type *type = try_parse((struct text){whole.data, size}, ORDER_LITTLE);
        if (size >= strlen(COMMON))
            assert_non_null(type);
        event_type_destroy(type);
    }
}

static void a_format_needs_a_name_and_a_field(void **state __attribute__((unused)))
{
    struct error error;
    struct abi abi = {ORDER_LITTLE, 8};
    assert_null(event_type_parse(TEXT("test"), TEXT(""), abi, &error));
    assert_string_equal(error.text, "the event format does not start with a name");
    assert_null(event_type_parse(TEXT("test"), TEXT("name: a\nID: 1\nformat:\n"), abi, &error));
    assert_string_equal(error.text, "the event format has no usable fields");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_type_has_its_names_and_fields),
        cmocka_unit_test(integers_follow_the_byte_order),
        cmocka_unit_test(the_shortcut_reads_what_the_long_way_does),
        cmocka_unit_test(fields_print_by_their_kind),
        cmocka_unit_test(unusual_declarations_are_understood),
        cmocka_unit_test(a_field_without_a_size_runs_to_the_end),
        cmocka_unit_test(located_fields_stay_inside_the_payload),
        cmocka_unit_test(absurd_places_are_harmless),
        cmocka_unit_test(unsound_lines_are_left_out),
        cmocka_unit_test(a_format_may_be_cut_anywhere),
        cmocka_unit_test(a_format_needs_a_name_and_a_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
