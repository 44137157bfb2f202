#include "loaders/ftrace_text/fields/syscall_line.h"

#include <stdio.h>

#include "base/scan.h"
#include "loaders/ftrace_text/fields/pairs.h"
#include "loaders/ftrace_text/fields/values.h"

enum {
    MAX_ARGUMENTS = 16,
    MAX_LABEL = 64
};

/* Old kernels print hexadecimal without 0x. New ones have a printer of their own for openat and
 * for futex, which is known by its words, and writes numbers as C does. */
static bool has_c_numbers(struct text name, struct text body)
{
    return (text_is(name, "sys_enter_openat") && text_contains(body, TEXT("flags: O_"))) ||
           (text_is(name, "sys_enter_futex") && text_contains(body, TEXT(", FUTEX_")));
}

static bool take_number(struct text *rest, bool is_c_number, uint64_t *bits)
{
    if (SCAN(rest, "0x") || !is_c_number)
        return scan_hex(rest, bits);
    if (scan_peek(*rest) != '0')
        return scan_unsigned(rest, bits);
    struct text digits = scan_digits(rest);
    *bits = 0;
    for (size_t i = 0; i < digits.size; i++)
        *bits = *bits << 3 | (uint64_t)(digits.data[i] - '0');
    return true;
}

/* What an argument points at may follow it: a string, or its bytes in brackets and then as text. */
static void add_target(struct event_builder *builder, struct text label, struct text *rest)
{
    if (SCAN(rest, " ("))
        text_split(rest, ')');
    struct text string;
    if (!SCAN(rest, " ") || !take_quoted(rest, ':', &string))
        return;
    char name[MAX_LABEL + sizeof "___val"];
    snprintf(name, sizeof name, "__%.*s_val", (int)MIN(label.size, MAX_LABEL), label.data);
    event_builder_text(builder, text_from(name), string);
}

static void add_argument(struct event_builder *builder, struct text *rest, bool is_c_number)
{
    scan_spaces(rest);
    struct text label = TEXT("op"); /* futex's, which is printed without its name */
    if (!text_starts_with(*rest, "FUTEX_")) {
        label = text_split(rest, ':');
        const char *space = memrchr(label.data, ' ', label.size); /* a type may come first */
        label = text_skip(label, space ? (size_t)(space - label.data) + 1 : 0);
        label = is_c_number && text_is(label, "timespec") ? TEXT("utime") : label;
        scan_spaces(rest);
    }
    struct text value = *rest;
    uint64_t bits;
    bool is_named = label.size && !text_is(label, "text");
    if (is_named && take_number(rest, is_c_number, &bits) && !is_name_char(scan_peek(*rest))) {
        event_builder_pointer(builder, label, bits);
        add_target(builder, label, rest);
    } else if (is_named && is_c_number) {
        event_builder_text(builder, label, text_split(&value, ','));
    }
    text_split(rest, ',');
}

void syscall_line_build(struct event_builder *builder, struct text name, struct text body,
                        struct record *record)
{
    struct text rest = body;
    uint64_t bits;
    if (scan_name(&rest).size && scan_peek(rest) == '=') { /* raw fields, or a plugin's */
        pairs_build_event(builder, "syscalls", name, body, NULL, record);
        return;
    }
    rest = body;
    if (SCAN(&rest, "0x") && scan_hex(&rest, &bits))
        event_builder_integer(builder, TEXT("ret"), (int64_t)bits);
    bool is_c_number = has_c_numbers(name, body);
    for (size_t i = 0; rest.size && i < MAX_ARGUMENTS; i++)
        add_argument(builder, &rest, is_c_number);
    pairs_end_as_read(builder, "syscalls", name, body, record);
}
