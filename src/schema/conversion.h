/* The % conversions of the kernel's printf: reading them, and writing numbers as they say. */
#pragma once

#include "base/buffer.h"
#include "schema/integer.h"

enum conversion_kind {
    CONVERSION_NONE, /* takes no argument: after the format's last text, or after the % of %% */
    CONVERSION_INTEGER,
    CONVERSION_CHARACTER,
    CONVERSION_STRING,
    CONVERSION_POINTER,
    CONVERSION_INVALID,
};

enum radix {
    RADIX_DECIMAL,
    RADIX_OCTAL,
    RADIX_HEX,
    RADIX_UPPER_HEX,
};

struct conversion {
    struct text before; /* the plain text that leads up to it */
    enum conversion_kind kind;
    struct integer_type type; /* of its argument */
    enum radix radix;
    struct text extension; /* the "I4" of %pI4 */
    uint32_t width, precision;
    bool has_precision;
    bool width_is_argument, precision_is_argument;
    bool aligns_left, pads_with_zeros, shows_radix;
    char positive_sign; /* '+', ' ' or NUL */
};

/* Moves `format` past its next conversion. */
struct conversion conversion_next(struct text *format, uint32_t long_size);

/* These take the argument of a `*`. */
void conversion_set_width(struct conversion *conversion, uint64_t argument);
void conversion_set_precision(struct conversion *conversion, uint64_t argument);

/* For an integer or a character. */
void conversion_write_number(const struct conversion *conversion, uint64_t value,
                             struct buffer *out);

/* Cuts and pads the text that `out` holds from `start` on. */
void conversion_fit(const struct conversion *conversion, size_t start, struct buffer *out);

/* With zeros in front, up to `min_digits`. */
void write_digits(uint64_t value, enum radix radix, size_t min_digits, struct buffer *out);

static inline void write_decimal(uint64_t value, struct buffer *out)
{
    write_digits(value, RADIX_DECIMAL, 1, out);
}

/* With 0x in front. */
void write_hex(uint64_t value, struct buffer *out);
