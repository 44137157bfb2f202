/* Kernel symbols and strings, and the events that print through them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "schema/print/print.h"

#define PAYLOAD(literal) text_as_bytes(TEXT(literal))

static const char kallsyms[] = "00000000 A per_cpu_start\n"
                               "c0001000 T first\n"
                               "c0001000 T alias\n"
                               "c0001010 t $x\n"
                               "no symbol here\n"
                               "c0001100 t second\n"
                               "c0002000 D base\n"
                               "f0000100 t probe\t[driver]\n"
                               "f0000000 t setup\t[driver]";

static const char printk_formats[] = "0x1 : \"two\\nlines, \\\"quoted\\\"\\n\"\n"
                                     "0x2 : \"%c %hd %s %lld [%*d]\\n\"\n"
                                     "0x3 : \"%pS %pI4\"\n"
                                     "0x4 : no quotes\n";

static const char bprint[] = "name: bprint\nID: 6\nformat:\n\n"
                             "field:unsigned long ip; offset:0; size:4; signed:0;\n"
                             "field:const char * fmt; offset:4; size:4; signed:0;\n"
                             "field:u32 buf[]; offset:8; size:0; signed:0;\n\n"
                             "print fmt: \"%ps: %s\", (void *)REC->ip, REC->fmt\n";

#define STACK(name)                                                  \
    "name: " name "\nID: 4\nformat:\n\n"                             \
    "field:int size; offset:0; size:4; signed:1;\n"                  \
    "field:unsigned long caller[2]; offset:4; size:8; signed:0;\n\n" \
    "print fmt: \"\\t=> %ps\\n\", (void *)REC->caller[0]\n"

#define ONE_ADDRESS(print_format)                           \
    "name: demo\nID: 1\nformat:\n\n"                        \
    "field:void * address; offset:0; size:4; signed:0;\n\n" \
    "print fmt: " print_format "\n"

static struct event_type *parse(const char *format)
{
    struct error error;
    struct event_type *type =
        event_type_parse(TEXT("ftrace"), text_from(format), (struct abi){ORDER_BIG, 4}, &error);
    assert_non_null(type);
    return type;
}

/* Passes the tables only if the type asks for them. */
static void check(const char *format, struct bytes payload, const char *expected)
{
    struct event_type *type = parse(format);
    struct symbols *symbols = symbols_parse(text_from(kallsyms));
    struct kernel_strings *strings = kernel_strings_parse(text_from(printk_formats));
    struct kernel_tables tables = {0};
    if (print_needs_tables(type))
        tables = (struct kernel_tables){symbols, strings};
    struct buffer out = {0};
    print_event(type, payload, tables, &out);
    assert_string_equal(buffer_string(&out), expected);
    buffer_finish(&out);
    kernel_strings_destroy(strings);
    symbols_destroy(symbols);
    event_type_destroy(type);
}

static void check_symbol(const struct symbols *symbols, uint64_t address, const char *name,
                         const char *module)
{
    struct symbol symbol;
    assert_true(symbols_find(symbols, address, &symbol));
    assert_true(text_is(symbol.name, name));
    assert_true(text_is(symbol.module, module));
}

static void an_address_belongs_to_the_symbol_before_it(void **state __attribute__((unused)))
{
    struct symbols *symbols = symbols_parse(text_from(kallsyms));
    check_symbol(symbols, 0xc00010ff, "first", "");
    check_symbol(symbols, 0xc0001100, "second", "");
    check_symbol(symbols, 0xf0000004, "setup", "driver");
    check_symbol(symbols, 0xf0000104, "probe", "driver");
    symbols_destroy(symbols);
}

static void an_address_far_from_any_symbol_has_none(void **state __attribute__((unused)))
{
    struct symbols *symbols = symbols_parse(text_from(kallsyms));
    struct symbol symbol;
    assert_false(symbols_find(symbols, 0x400000, &symbol));
    assert_false(symbols_find(symbols, 0xd0000000, &symbol));
    assert_false(symbols_find(symbols, 0xf0010000, &symbol));
    assert_false(symbols_find(NULL, 0xc0001000, &symbol));
    symbols_destroy(symbols);
}

static void restricted_kallsyms_give_no_symbols(void **state __attribute__((unused)))
{
    struct symbols *symbols = symbols_parse(TEXT("00000000 T first\n00000000 T second\n"));
    struct symbol symbol;
    assert_false(symbols_find(symbols, 0, &symbol));
    assert_false(symbols_find(symbols, 16, &symbol));
    symbols_destroy(symbols);
}

static void addresses_print_as_symbols_and_strings(void **state __attribute__((unused)))
{
    const char *symbol = ONE_ADDRESS("\"%ps %pS\", REC->address, REC->address");
    check(symbol, PAYLOAD("\xc0\0\x11\x08"), "second second+0x8");
    check(symbol, PAYLOAD("\0\0\0\x10"), "0x10 0x10");
    const char *string = ONE_ADDRESS("\"%s\", REC->address");
    check(string, PAYLOAD("\0\0\0\1"), "two\nlines, \"quoted\"");
    check(string, PAYLOAD("\0\0\0\4"), "4");
    check(ONE_ADDRESS("\"%p\", (struct page *)base + 1"), PAYLOAD(""), "0xc0002001");
}

static void plain_formats_need_no_tables(void **state __attribute__((unused)))
{
    struct event_type *type =
        parse(ONE_ADDRESS("\"%p %s\", REC->address, REC->address ? \"a\" : \"b\""));
    assert_false(print_needs_tables(type));
    event_type_destroy(type);
}

static void bprint_unpacks_its_arguments(void **state __attribute__((unused)))
{
    check(bprint,
          PAYLOAD("\xc0\0\x11\0"
                  "\0\0\0\2"
                  "x."
                  "\xff\xfe"
                  "hi\0."
                  "\0\0\0\1\0\0\0\0"
                  "\0\0\0\3"
                  "\0\0\0\7"),
          "second: x -2 hi 4294967296 [  7]");
    check(bprint,
          PAYLOAD("\xc0\0\x11\0"
                  "\0\0\0\3"
                  "\xf0\0\0\x10"
                  "192.0.2.7\0"),
          "second: setup+0x10/0x100 [driver] 192.0.2.7");
}

static void bprint_says_what_is_missing(void **state __attribute__((unused)))
{
    check(bprint,
          PAYLOAD("\xc0\0\x11\0"
                  "\0\0\0\2"
                  "x."
                  "\xff\xfe"
                  "no NUL"),
          "second: x -2 [truncated]");
    check(bprint,
          PAYLOAD("\xc0\0\x11\0"
                  "\0\0\0\x99"),
          "second: (NO FORMAT FOUND at 99)");
}

static void a_kernel_stack_has_all_its_frames(void **state __attribute__((unused)))
{
    struct bytes payload = PAYLOAD("\0\0\0\3"
                                   "\xc0\0\x10\4"
                                   "\xc0\0\x11\4"
                                   "\xf0\0\0\4"
                                   "junk");
    check(STACK("kernel_stack"), payload, "\t=> first\n\t=> second\n\t=> setup");

    struct event_type *type = parse(STACK("kernel_stack"));
    uint64_t frames[4];
    assert_int_equal(event_stack_frames(type, payload, frames, 2), 2);
    assert_int_equal(event_stack_frames(type, payload, frames, COUNT_OF(frames)), 3);
    assert_int_equal(frames[2], 0xf0000004);
    event_type_destroy(type);
}

static void a_stack_ends_with_its_record_or_a_terminator(void **state __attribute__((unused)))
{
    check(STACK("kernel_stack"),
          PAYLOAD("\x7f\0\0\0"
                  "\xc0\0\x10\4"
                  "\xc0\0"),
          "\t=> first");
    check(STACK("kernel_stack"),
          PAYLOAD("\0\0\0\2"
                  "\xc0\0\x10\4"
                  "\xff\xff\xff\xff"),
          "\t=> first");
    check(STACK("user_stack"),
          PAYLOAD("\0\0\0\0"
                  "\xc0\0\x10\4"
                  "\0\0\0\0"),
          "\t=> 0xc0001004");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_belongs_to_the_symbol_before_it),
        cmocka_unit_test(an_address_far_from_any_symbol_has_none),
        cmocka_unit_test(restricted_kallsyms_give_no_symbols),
        cmocka_unit_test(addresses_print_as_symbols_and_strings),
        cmocka_unit_test(plain_formats_need_no_tables),
        cmocka_unit_test(bprint_unpacks_its_arguments),
        cmocka_unit_test(bprint_says_what_is_missing),
        cmocka_unit_test(a_kernel_stack_has_all_its_frames),
        cmocka_unit_test(a_stack_ends_with_its_record_or_a_terminator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
