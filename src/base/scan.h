/* Takes words and numbers off the start of a text. Each function that fails takes nothing. They
 * run several times for every line, and so are inline. The text's `data` must not be NULL. */
#pragma once

#include "base/text.h"

static inline bool is_decimal_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_name_char(char c)
{
    static const bool is_in_names[UINT8_MAX + 1] = {
        ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['_'] = true};
    return is_in_names[(uint8_t)c];
}

/* Its first place from `from` on, or the text's size. */
static inline size_t find_byte(struct text text, size_t from, char byte)
{
    const char *found = memchr(text.data + from, byte, text.size - from);
    return found ? (size_t)(found - text.data) : text.size;
}

/* NUL at the end. */
static inline char scan_peek(struct text rest)
{
    return (char)(rest.size ? rest.data[0] : '\0');
}

/* `size` bytes must be there. */
static inline struct text scan_take(struct text *rest, size_t size)
{
    struct text taken = {rest->data, size};
    *rest = (struct text){rest->data + size, rest->size - size};
    return taken;
}

static inline bool scan_text(struct text *rest, struct text expected)
{
    if (rest->size < expected.size || memcmp(rest->data, expected.data, expected.size) != 0)
        return false;
    scan_take(rest, expected.size);
    return true;
}

#define SCAN(rest, literal) scan_text(rest, TEXT(literal))

/* Takes it off the end. */
static inline bool scan_suffix(struct text *rest, struct text expected)
{
    if (rest->size < expected.size ||
        memcmp(rest->data + rest->size - expected.size, expected.data, expected.size) != 0)
        return false;
    rest->size -= expected.size;
    return true;
}

/* Takes all up to the end of the first `part`. */
static inline bool scan_past(struct text *rest, const char *part)
{
    const char *found = memmem(rest->data, rest->size, part, strlen(part));
    if (found)
        scan_take(rest, (size_t)(found - rest->data) + strlen(part));
    return found != NULL;
}

/* Returns how many there were. */
static inline size_t scan_spaces(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] == ' ')
        size++;
    return scan_take(rest, size).size;
}

/* Letters, digits and underscores. */
static inline struct text scan_name(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size && is_name_char(rest->data[size]))
        size++;
    return scan_take(rest, size);
}

/* Up to a space. */
static inline struct text scan_word(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != ' ')
        size++;
    return scan_take(rest, size);
}

static inline struct text scan_digits(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size && is_decimal_digit(rest->data[size]))
        size++;
    return scan_take(rest, size);
}

static inline bool scan_unsigned(struct text *rest, uint64_t *value)
{
    const size_t safe_size = rest->size < 19 ? rest->size : 19; /* so many digits cannot overflow */
    size_t size = 0;
    uint64_t number = 0;
    for (; size < safe_size && is_decimal_digit(rest->data[size]); size++)
        number = number * 10 + (uint64_t)(rest->data[size] - '0');
    for (; size >= safe_size && size < rest->size && is_decimal_digit(rest->data[size]); size++)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, rest->data[size] - '0', &number))
            return false;
    *value = number;
    return scan_take(rest, size).size > 0;
}

/* Without a sign. */
static inline bool scan_count(struct text *rest, int64_t *value)
{
    struct text after = *rest;
    uint64_t number;
    if (!scan_unsigned(&after, &number) || number > INT64_MAX)
        return false;
    *value = (int64_t)number;
    *rest = after;
    return true;
}

static inline bool scan_signed(struct text *rest, int64_t *value)
{
    struct text after = *rest;
    bool negative = SCAN(&after, "-");
    if (!scan_count(&after, value))
        return false;
    *value = negative ? -*value : *value;
    *rest = after;
    return true;
}

/* -1 if it is none. The kernel prints no capitals. */
static inline int hex_digit_value(char c)
{
    /* A table, as a branch between digits and letters is one that no processor can predict. */
    static const uint8_t plus_one[UINT8_MAX + 1] = {
        ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['a'] = 11, 12, 13, 14, 15, 16,
    };
    return plus_one[(uint8_t)c] - 1;
}

/* Without 0x. */
static inline bool scan_hex(struct text *rest, uint64_t *value)
{
    size_t size = 0;
    uint64_t number = 0;
    for (; size < rest->size && hex_digit_value(rest->data[size]) >= 0; size++)
        number = number << 4 | (uint64_t)hex_digit_value(rest->data[size]);
    *value = number;
    return size <= 16 && scan_take(rest, size).size > 0;
}

/* "c" of "a/b/c" or of "a/b/c/". */
static inline struct text last_part_of(struct text text, char separator)
{
    struct text part = text;
    while (text.size)
        part = text_split(&text, separator);
    return part;
}
