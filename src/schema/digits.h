/* Numbers as text, several times faster than through printf. */
#pragma once

#include "base/buffer.h"
#include "schema/integer.h"

enum radix {
    RADIX_DECIMAL,
    RADIX_OCTAL,
    RADIX_HEX,
    RADIX_UPPER_HEX,
};

/* With zeros in front, up to `min_digits`. */
void write_digits(uint64_t value, enum radix radix, size_t min_digits, struct buffer *out);

void write_decimal(uint64_t value, struct buffer *out);
/* The value that `value` becomes in this type, with its sign. */
void write_decimal_as(uint64_t value, struct integer_type type, struct buffer *out);

/* With 0x in front. */
void write_hex(uint64_t value, struct buffer *out);
/* Two digits a byte. */
void write_hex_bytes(struct bytes bytes, struct text separator, struct buffer *out);
