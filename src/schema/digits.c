#include "schema/digits.h"

#include "base/memory.h"

#define TEN_PAIRS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"

static const char digit_pairs[] = TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3")
    TEN_PAIRS("4") TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8") TEN_PAIRS("9");

static size_t count_decimal_digits(uint64_t value)
{
    size_t count = 0;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + 1 + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* Appends room for `count` characters, and returns it. */
static char *extend(struct buffer *out, size_t count)
{
    char *room = buffer_reserve(out, count);
    out->size += count;
    return room;
}

static inline void fill_decimal(char *digits, size_t count, uint64_t value)
{
    for (; count >= 2; count -= 2, value /= 100)
        memcpy(digits + count - 2, &digit_pairs[2 * (value % 100)], 2);
    if (count == 1)
        digits[0] = (char)('0' + value);
}

void write_decimal(uint64_t value, struct buffer *out)
{
    size_t count = count_decimal_digits(value);
    fill_decimal(extend(out, count), count, value);
}

void write_decimal_as(uint64_t value, struct integer_type type, struct buffer *out)
{
    value = integer_convert(value, type);
    if (type.is_signed && (int64_t)value < 0) {
        buffer_add_char(out, '-');
        value = -value;
    }
    write_decimal(value, out);
}

static inline void write_bit_groups(uint64_t value, size_t group_bits, const char *alphabet,
                                    size_t min_digits, struct buffer *out)
{
    size_t bits = 64 - (size_t)__builtin_clzll(value | 1);
    size_t count = MAX((bits + group_bits - 1) / group_bits, min_digits);
    for (char *digits = extend(out, count); count--; value >>= group_bits)
        digits[count] = alphabet[value & ((1U << group_bits) - 1)];
}

void write_digits(uint64_t value, enum radix radix, size_t min_digits, struct buffer *out)
{
    if (radix == RADIX_DECIMAL) {
        size_t count = MAX(count_decimal_digits(value), min_digits);
        fill_decimal(extend(out, count), count, value);
    } else if (radix == RADIX_OCTAL) {
        write_bit_groups(value, 3, "01234567", min_digits, out);
    } else {
        const char *alphabet = radix == RADIX_HEX ? "0123456789abcdef" : "0123456789ABCDEF";
        write_bit_groups(value, 4, alphabet, min_digits, out);
    }
}

void write_hex(uint64_t value, struct buffer *out)
{
    buffer_add(out, TEXT("0x"));
    write_digits(value, RADIX_HEX, 1, out);
}

void write_hex_bytes(struct bytes bytes, struct text separator, struct buffer *out)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (i > 0)
            buffer_add(out, separator);
        write_digits(bytes.data[i], RADIX_HEX, 2, out);
    }
}
