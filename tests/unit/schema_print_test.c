/* Print formats: expressions, conversions, macros and labels. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "schema/print/print.h"

#define PAYLOAD(literal) text_as_bytes(TEXT(literal))

/* The fields overlap, so that each payload need only hold the one that its test reads. */
static const char declarations[] = "name: demo\nID: 7\nformat:\n\n"
                                   "field:int i; offset:0; size:4; signed:1;\n"
                                   "field:unsigned int u; offset:0; size:4; signed:0;\n"
                                   "field:char name[16]; offset:0; size:16; signed:1;\n"
                                   "field:u8 raw[]; offset:0; size:0; signed:0;\n"
                                   "field:__data_loc u16[] list; offset:0; size:4; signed:0;\n\n";

static const struct abi little_64 = {ORDER_LITTLE, 8};

static struct event_type *parse(struct abi abi, const char *print_format)
{
    struct buffer format = {0};
    struct error error;
    buffer_printf(&format, "%sprint fmt: %s\n", declarations, print_format);
    struct event_type *type = event_type_parse(TEXT("test"), buffer_text(&format), abi, &error);
    assert_non_null(type);
    buffer_finish(&format);
    return type;
}

static void check_on(struct abi abi, const char *print_format, struct bytes payload,
                     const char *expected)
{
    struct event_type *type = parse(abi, print_format);
    struct buffer out = {0};
    print_event(type, payload, (struct kernel_tables){0}, &out);
    assert_string_equal(buffer_string(&out), expected);
    buffer_finish(&out);
    event_type_destroy(type);
}

static void check(const char *print_format, struct bytes payload, const char *expected)
{
    check_on(little_64, print_format, payload, expected);
}

static void check_int(const char *print_format, int32_t value, const char *expected)
{
    uint32_t stored = htole32((uint32_t)value);
    check(print_format, (struct bytes){(const uint8_t *)&stored, sizeof stored}, expected);
}

static void check_unusable(const char *print_format)
{
    check(print_format, PAYLOAD("A\0\0\0"), "i=65 u=65 name=A raw={65,0,0,0} list=?");
}

static void operators_group_as_in_c(void **state __attribute__((unused)))
{
    check_int("\"%d %d\", 10 - 3 - 1, REC->i - 3 - 1", 10, "6 6");
    check_int("\"%d %d\", REC->i & (1 | 2), REC->i * (2 + 3)", 4, "0 20");
    check_int("\"%d %d\", 8 / 2 / 4, 1 + 2 * 3 << 1 | 1", 0, "1 15");
    check_int("\"%d\", REC->i ? 1 : 2 + 3", 1, "1");
    check_int("\"%d %d %d\", !REC->i, ~(REC)->i, -REC->i ^ 1", 2, "0 -3 -1");
    check_int("\"%d %d\", REC->i >= 2 && REC->i <= 2, REC->i != 2 || REC->i > 2", 2, "1 0");
}

static void signs_and_sizes_are_those_of_c(void **state __attribute__((unused)))
{
    check_int("\"%d %d %d\", -5 < 0, REC->i < 0, REC->u < 0", -5, "1 1 0");
    check_int("\"%ld %ld\", (long)REC->i, (long)REC->u", -5, "-5 4294967291");
    check_int("\"%d %d %d\", (u8)REC->i, (s8)REC->i, (gfp_t)REC->i", 0x1ff, "255 -1 511");
    check_int("\"%d %u\", REC->i >> 1, REC->u >> 31", -4, "-2 1");
    check_int("\"%zu %zu %zu\", sizeof(u16), sizeof(void *), sizeof(REC->name)", 0, "2 8 16");
    check_on((struct abi){ORDER_BIG, 4}, "\"%ld %lx\", REC->i, -1UL", PAYLOAD("\xff\xff\xff\xf5"),
             "-11 ffffffff");
}

static void arithmetic_never_traps(void **state __attribute__((unused)))
{
    check_int("\"%d\", REC->i == 0 ? 0 : 100 / REC->i", 0, "0");
    check_int("\"%d\", REC->i == 0 ? 0 : 100 / REC->i", 7, "14");
    check_int("\"%d %d %d\", 1 / 0, 5 % REC->i, 1 << 200", 0, "0 0 0");
    check_int("\"%llx\", (long long)(1ULL << 63) / REC->i", -1, "8000000000000000");
}

static void conversions_take_flags_and_widths(void **state __attribute__((unused)))
{
    check_int("\"[%5d|%-5d|%05d|%.3d]\", REC->i, REC->i, REC->i, REC->i", -7,
              "[   -7|-7   |-0007|-007]");
    check_int("\"%#x %X %#o %#06x %+d\", 255, 255, 8, 10, 3", 0, "0xff FF 010 0x000a +3");
    check_int("\"%hhd %hu %llu\", 255, -1, -1LL", 0, "-1 65535 18446744073709551615");
    check_int("\"%c%c 100%%\", REC->i, REC->i ? 'y' : 'n'", 'a', "ay 100%");
    check("\"[%6s|%-6s|%.2s]\", REC->name, REC->name, REC->name", PAYLOAD("abc"),
          "[   abc|abc   |ab]");
    check_int("\"[%*d|%*d|%.*s]\", 3, 1, -3, 2, REC->i, \"abc\"", 1, "[  1|2  |a]");
    check_int("\"a\\t\" \"\\\"b\\\"\\n\"", 0, "a\t\"b\"");
}

static void a_huge_width_is_bounded(void **state __attribute__((unused)))
{
    struct event_type *type = parse(little_64, "\"%*d%.99999999999d\", REC->i, 1, 1");
    struct buffer out = {0};
    print_event(type, PAYLOAD("\xff\xff\xff\x7f"), (struct kernel_tables){0}, &out);
    assert_int_equal(out.size, 2 * 1024);
    buffer_finish(&out);
    event_type_destroy(type);
}

static void nothing_is_read_past_the_payload(void **state __attribute__((unused)))
{
    check("\"%s|%d|%s\", REC->name, REC->i, __get_str(list)", PAYLOAD("ab"), "ab|0|");
    check("\"%s\", REC->name", PAYLOAD("0123456789abcdef, no NUL"), "0123456789abcdef");
    check("\"%s\", __print_hex(REC->raw, REC->u)", PAYLOAD("\xff\xff\xff\xff"), "ff ff ff ff");
    check("\"%d %d\", REC->raw[REC->i], REC->raw[1]", PAYLOAD("\xff\xff\xff\xff"), "0 255");
    check("\"%pM %pI6 %pU\", REC->raw, REC->raw, REC->raw", PAYLOAD("abc"), "? ? ?");
}

static void flags_and_symbols_have_names(void **state __attribute__((unused)))
{
    const char *flags = "\"%s\", __print_flags(REC->u, \"|\", {3, \"AB\"}, {1, \"A\"}, "
                        "{1 << 2, \"C\"}, {UNKNOWN, \"U\"}, {0, ((void *)0)})";
    check_int(flags, 7, "AB|C");
    check_int(flags, 0x11, "A|0x10");
    check_int(flags, 0, "");
    const char *symbolic =
        "\"%s\", __print_symbolic(REC->i, {-2, \"ENOENT\"}, {TIMER_SOFTIRQ, \"TIMER\"}, { })";
    check_int(symbolic, -2, "ENOENT");
    check_int(symbolic, 1, "TIMER");
    check_int(symbolic, 26, "0x1a");
}

static void arrays_print_in_several_ways(void **state __attribute__((unused)))
{
    struct bytes payload = PAYLOAD("\4\0\4\0\1\0\x0e\1");
    check("\"%s\", __print_array(__get_dynamic_array(list), "
          "__get_dynamic_array_len(list) / sizeof(u16), sizeof(u16))",
          payload, "1 270");
    check("\"%s\", __print_dynamic_array(list, 1)", payload, "1 0 14 1");
    check("\"%s\", __print_hex_str(__get_dynamic_array(list), 3)", payload, "01000e");
    check("\"%d\", ((u8 *)__get_dynamic_array(list))[2]", payload, "14");
    check("\"%s %s\", __get_bitmask(list), __get_cpumask(list)", payload, "010e0001 0,17-19,24");
    check("\"%*ph %*phD %2phN\", 2, REC->raw, 3, REC->raw, REC->raw", payload,
          "04 00 04-00-04 0400");
}

static void bitmaps_are_made_of_the_kernels_longs(void **state __attribute__((unused)))
{
    const char *format = "\"%*pb %*pbl\", 36, REC->raw, 36, REC->raw";
    check(format, PAYLOAD("\7\0\0\0\x11\0\0\0"), "1,00000007 0-2,32");
    check_on((struct abi){ORDER_BIG, 8}, format, PAYLOAD("\0\0\0\x11\0\0\0\7"),
             "1,00000007 0-2,32");
    check_on((struct abi){ORDER_BIG, 4}, format, PAYLOAD("\0\0\0\7\0\0\0\x11"),
             "1,00000007 0-2,32");
}

static void pointers_show_what_they_point_to(void **state __attribute__((unused)))
{
    struct bytes six = PAYLOAD("\x20\x01\x0d\xb8\0\0\0\0\0\0\0\0\0\0\0\xaf");
    check_int("\"%p %px %p\", REC->u, REC->u, 0", 0xabc, "0xabc 0xabc (nil)");
    check("\"%pM %pmR\", REC->raw, REC->raw", six, "20:01:0d:b8:00:00 0000b80d0120");
    check("\"%pI4 %pi4 %pI4h\", REC->raw, REC->raw, &REC->u", PAYLOAD("\xc0\0\2\7"),
          "192.0.2.7 192.000.002.007 7.2.0.192");
    check("\"%pI6c %pI6\", REC->raw, REC->raw", six,
          "2001:db8::af 2001:0db8:0000:0000:0000:0000:0000:00af");
    check("\"%pU %pUL\", REC->raw, REC->raw", six,
          "20010db8-0000-0000-0000-0000000000af B80D0120-0000-0000-0000-0000000000AF");
    check("\"%pISpc\", REC->raw", PAYLOAD("\2\0\1\xbb\xc0\0\2\7"), "192.0.2.7:443");
    check("\"%pISpc\", REC->raw", PAYLOAD("\x0a\0\0\x50....\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"),
          "[::1]:80");
}

static void an_unusable_print_format_gives_the_fields(void **state __attribute__((unused)))
{
    check_unusable("\"%d\", jiffies_to_msecs(REC->i)");
    check_unusable("\"%s\", __print_flags(REC->absent, \"|\", {1, \"A\"})");
    check_unusable("\"%d %d\", REC->i");
    check_unusable("\"%d\", sizeof(");
    check_unusable("\"%d\", REC->name");
    check_unusable("\"%n\", REC->i");
    check_unusable("\"never closed");
}

static void check_too_deep(const char *repeated)
{
    struct buffer format = {0};
    buffer_add_string(&format, "\"%d\", ");
    for (int i = 0; i < 20000; i++)
        buffer_add_string(&format, repeated);
    buffer_add_char(&format, '1');
    check_unusable(buffer_string(&format));
    buffer_finish(&format);
}

static void nesting_is_bounded(void **state __attribute__((unused)))
{
    check_too_deep("(");
    check_too_deep("!");
    check_too_deep("REC->i + ");
    check_too_deep("1 ? 1 : ");
}

/* `expected` is empty if there must be no label. */
static void check_label(const struct event_type *type, struct bytes payload, const char *expected)
{
    const struct field *field = event_type_field(type, TEXT("i"));
    struct buffer out = {0};
    assert_int_equal(print_label(type, field, payload, (struct kernel_tables){0}, &out),
                     expected[0] != '\0');
    assert_string_equal(buffer_string(&out), expected);
    buffer_finish(&out);
}

static void a_label_joins_the_adjacent_words_of_one_field(void **state __attribute__((unused)))
{
    struct event_type *type =
        parse(little_64, "\"%s %u state=%s%s %s\", REC->name, REC->u, REC->i & (8 - 1) ? "
                         "__print_flags(REC->i & (8 - 1), \"|\", {1, \"D\"}, {2, \"K\"}) : \"R\", "
                         "REC->i & 8 ? \"+\" : \"\", REC->i ? \"apart\" : \"\"");
    assert_true(print_has_label(type, event_type_field(type, TEXT("i"))));
    assert_false(print_has_label(type, event_type_field(type, TEXT("u"))));
    assert_false(print_has_label(type, event_type_field(type, TEXT("name"))));
    check_label(type, PAYLOAD("\0\0\0\0"), "R");
    check_label(type, PAYLOAD("\x08\0\0\0"), "R+");
    check_label(type, PAYLOAD("\3\0\0\0"), "D|K");
    check_label(type, PAYLOAD("\4\0\0\0"), "");
    check_label(type, PAYLOAD("\0"), "");
    event_type_destroy(type);
}

static void words_that_depend_on_two_fields_are_no_label(void **state __attribute__((unused)))
{
    struct event_type *type = parse(little_64, "\"%s\", REC->i < REC->u ? \"less\" : \"more\"");
    assert_false(print_has_label(type, event_type_field(type, TEXT("i"))));
    event_type_destroy(type);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_group_as_in_c),
        cmocka_unit_test(signs_and_sizes_are_those_of_c),
        cmocka_unit_test(arithmetic_never_traps),
        cmocka_unit_test(conversions_take_flags_and_widths),
        cmocka_unit_test(a_huge_width_is_bounded),
        cmocka_unit_test(nothing_is_read_past_the_payload),
        cmocka_unit_test(flags_and_symbols_have_names),
        cmocka_unit_test(arrays_print_in_several_ways),
        cmocka_unit_test(bitmaps_are_made_of_the_kernels_longs),
        cmocka_unit_test(pointers_show_what_they_point_to),
        cmocka_unit_test(an_unusable_print_format_gives_the_fields),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(a_label_joins_the_adjacent_words_of_one_field),
        cmocka_unit_test(words_that_depend_on_two_fields_are_no_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
