#include "loaders/ftrace_text/fields/values.h"

#include "base/bytes.h"
#include "base/scan.h"

enum {
    MAX_ARRAY_BYTES = 2048
};

/* Takes a name or a number that lies between the two. */
static void skip_enclosed(struct text *rest, struct text open, struct text close)
{
    struct text after = *rest;
    if (!scan_text(&after, open))
        return;
    SCAN(&after, "-");
    if (scan_name(&after).size && scan_text(&after, close))
        *rest = after;
}

bool take_symbol(struct text *rest, struct text *name)
{
    struct text after = *rest;
    SCAN(&after, "."); /* as on old PowerPC */
    if (!scan_name(&after).size && !SCAN(&after, "[unknown/kretprobe'd]"))
        return false;
    while (SCAN(&after, ".") || SCAN(&after, "$"))
        scan_name(&after);
    *name = scan_take(rest, rest->size - after.size);
    bool has_offset = scan_peek(*rest) == '+';
    while (SCAN(rest, "+0x") || SCAN(rest, "/0x"))
        scan_name(rest);
    if (scan_peek(*rest) != ' ' || text_starts_with(*rest, " <-"))
        return true;
    skip_enclosed(rest, TEXT(" ["), TEXT("]"));
    skip_enclosed(rest, TEXT(" <"), TEXT(">"));
    if (has_offset) {
        skip_enclosed(rest, TEXT(" ("), TEXT(")")); /* its address, with the option `fields` */
        if (text_starts_with(*rest, "  <"))         /* trace-cmd ends an offset with a space */
            scan_take(rest, 1);
    }
    return true;
}

static bool starts_field(struct text rest, char sign)
{
    SCAN(&rest, ",");
    /* With the option `verbose`, a system call's argument has its type first. */
    while (sign == ':' && SCAN(&rest, " ") && (scan_name(&rest).size || SCAN(&rest, "*")))
        if (scan_peek(rest) == sign)
            return true;
    return SCAN(&rest, " ") && scan_name(&rest).size && scan_peek(rest) == sign;
}

bool take_quoted(struct text *rest, char sign, struct text *string)
{
    if (scan_peek(*rest) != '"')
        return false;
    for (size_t at = 1; (at = find_byte(*rest, at, '"')) < rest->size; at++) {
        struct text after = text_skip(*rest, at + 1);
        SCAN(&after, "..."); /* the kernel saved only its start */
        if (after.size == 0 || starts_field(after, sign)) {
            *string = (struct text){rest->data + 1, at - 1};
            *rest = after;
            return true;
        }
    }
    return false;
}

static bool is_sign_byte(uint8_t byte)
{
    return byte == 0 || byte == UINT8_MAX;
}

bool take_longs(struct text *rest, size_t count, uint64_t *longs)
{
    struct text after = *rest;
    if (!SCAN(&after, "ARRAY["))
        return false;
    uint8_t bytes[MAX_ARRAY_BYTES] = {0};
    size_t size = 0;
    for (uint64_t byte; size < sizeof bytes && scan_hex(&after, &byte); SCAN(&after, ", "))
        bytes[size++] = (uint8_t)byte;
    size_t width = size == count * 4 ? 4 : 8;
    if (size != count * width || !SCAN(&after, "]"))
        return false;
    /* The byte order is not printed, but numbers and addresses have zeros or ones at their top. */
    int64_t tops_first = 0;
    for (size_t at = 0; at < size; at += width)
        tops_first += is_sign_byte(bytes[at]) + is_sign_byte(bytes[at + 1]) -
                      is_sign_byte(bytes[at + width - 1]) - is_sign_byte(bytes[at + width - 2]);
    for (size_t i = 0; i < count; i++)
        longs[i] =
            load_unsigned(bytes + i * width, width, tops_first > 0 ? ORDER_BIG : ORDER_LITTLE);
    *rest = after;
    return true;
}
