#include "schema/integer.h"

#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "schema/token.h"

enum {
    LIKE_LONG = 0,
    MAX_LITERAL_LENGTH = 31
};

static const struct {
    const char *name;
    struct integer_type type;
} known_types[] = {
    {"char", {1, true}},
    {"short", {2, true}},
    {"bool", {1, false}},
    {"u8", {1, false}},
    {"u16", {2, false}},
    {"u32", {4, false}},
    {"u64", {8, false}},
    {"s8", {1, true}},
    {"s16", {2, true}},
    {"s32", {4, true}},
    {"s64", {8, true}},
    {"uint8_t", {1, false}},
    {"uint16_t", {2, false}},
    {"uint32_t", {4, false}},
    {"uint64_t", {8, false}},
    {"int8_t", {1, true}},
    {"int16_t", {2, true}},
    {"int32_t", {4, true}},
    {"int64_t", {8, true}},
    {"pid_t", {4, true}},
    {"loff_t", {8, true}},
    {"size_t", {LIKE_LONG, false}},
    {"ssize_t", {LIKE_LONG, true}},
};

static struct integer_type promoted(struct integer_type type)
{
    return type.size < TYPE_INT.size ? TYPE_INT : type;
}

struct integer_type integer_common_type(struct integer_type a, struct integer_type b)
{
    a = promoted(a);
    b = promoted(b);
    if (a.size != b.size)
        return a.size > b.size ? a : b;
    return (struct integer_type){a.size, a.is_signed && b.is_signed};
}

static bool find_known_type(struct text word, struct integer_type *type)
{
    if (text_starts_with(word, "__"))
        word = text_skip(word, 2);
    for (size_t i = 0; i < COUNT_OF(known_types); i++) {
        if (text_is(word, known_types[i].name)) {
            *type = known_types[i].type;
            return true;
        }
    }
    return false;
}

bool integer_type_named(struct text name, uint32_t long_size, struct integer_type *type)
{
    bool known = false, is_unsigned = false;
    size_t longs = 0;
    *type = TYPE_INT;
    for (struct token word; (word = token_next(&name)).kind == TOKEN_NAME;) {
        is_unsigned |= token_is(word, "unsigned");
        longs += token_is(word, "long");
        known |=
            token_is(word, "int") || token_is(word, "signed") || find_known_type(word.text, type);
    }
    if (longs > 1)
        type->size = 8;
    else if (longs == 1 || type->size == LIKE_LONG)
        type->size = long_size;
    type->is_signed &= !is_unsigned;
    return known || is_unsigned || longs > 0;
}

bool integer_parse(struct text literal, uint32_t long_size, uint64_t *value,
                   struct integer_type *type)
{
    char digits[MAX_LITERAL_LENGTH + 1] = "", *suffix;
    if (literal.size > MAX_LITERAL_LENGTH)
        return false;
    memcpy(digits, literal.data, literal.size);
    errno = 0;
    *value = strtoull(digits, &suffix, 0);
    if (errno || suffix[strspn(suffix, "uUlL")] != '\0')
        return false;

    const char *longs = strpbrk(suffix, "lL");
    bool is_unsigned = strpbrk(suffix, "uU"), is_decimal = digits[0] != '0';
    uint64_t most_in_32_bits = is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX;
    if (*value > most_in_32_bits || (longs && longs[1] == longs[0]))
        type->size = 8;
    else
        type->size = longs ? long_size : TYPE_INT.size;
    type->is_signed = !is_unsigned && *value >> (8 * type->size - 1) == 0;
    return true;
}
