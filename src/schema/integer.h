/* C's integer types, as the traced kernel has them. */
#pragma once

#include "base/text.h"

/* A value of any such type is held in a uint64_t, extended with its sign if the type has one. */
struct integer_type {
    uint32_t size; /* 1, 2, 4 or 8 */
    bool is_signed;
};

#define TYPE_INT ((struct integer_type){4, true})

static inline bool is_integer_size(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static inline uint64_t integer_convert(uint64_t value, struct integer_type type)
{
    uint32_t unused = 64 - 8 * type.size;
    value <<= unused;
    return type.is_signed ? (uint64_t)((int64_t)value >> unused) : value >> unused;
}

/* The type in which C does arithmetic on these two. */
struct integer_type integer_common_type(struct integer_type a, struct integer_type b);

/* From the words at the start of `name`, such as "const unsigned long" or "u16". */
bool integer_type_named(struct text name, uint32_t long_size, struct integer_type *type);

/* From a literal such as 12, 0644 or 0x10UL. */
bool integer_parse(struct text literal, uint32_t long_size, uint64_t *value,
                   struct integer_type *type);
