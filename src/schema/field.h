/* The fields of an event's payload. Every reader checks the field against the payload's size. */
#pragma once

#include "base/bytes.h"

enum field_kind {
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_STRING, /* ends at its first NUL, if it has one */
    FIELD_ARRAY,  /* of integers of `element_size` bytes; anything opaque is an array of bytes */
    FIELD_REAL,   /* IEEE 754, of 4 or 8 bytes */
};

enum field_place {
    PLACE_FIXED,    /* `size` bytes at `offset` */
    PLACE_REST,     /* from `offset` to the payload's end */
    PLACE_DATA_LOC, /* a 32-bit word at `offset`: length << 16 | offset in the payload */
    PLACE_REL_LOC,  /* the same, with the offset counted from the end of that word */
};

/* The text that the values from `low` to `high` print as. */
struct field_label {
    int64_t low, high;
    const char *text;
};

/* A value prints as the first label whose range holds it. If none does and the labels are flags, it
 * prints as the labels of its bits, such as "D|K". */
struct field_labels {
    const struct field_label *items;
    size_t count;
    bool are_flags;
};

/* How to take a little-endian integer out of the 8 bytes before `end`, without a branch on its size
 * or sign. An `end` of 0 means that it cannot be done. */
struct field_shortcut {
    uint32_t end;
    uint8_t up, down; /* shifts */
    uint64_t mask;
};

struct field {
    const char *name;
    enum field_kind kind;
    enum field_place place;
    enum byte_order order;
    uint32_t offset;
    uint32_t size;         /* of an integer: 1, 2, 4 or 8, and its place is fixed */
    uint32_t element_size; /* of an array: 1, 2, 4 or 8 */
    bool is_common; /* not shown: a header such as common_pid, or a tracker's name for another field
                     */
    bool is_pointer;            /* an integer that was declared as an address */
    struct field_labels labels; /* of an integer of a made type; a print format has its own */
    struct field_shortcut shortcut;
};

/* Call it once the field's other members are set. Reading works without it, but more slowly. */
void field_find_shortcut(struct field *field);

static inline bool field_is_integer(const struct field *field)
{
    return field->kind == FIELD_UNSIGNED || field->kind == FIELD_SIGNED;
}

/* A __data_loc or __rel_loc field, whose word says where its data is. */
static inline bool field_is_dynamic(const struct field *field)
{
    return field->place == PLACE_DATA_LOC || field->place == PLACE_REL_LOC;
}

bool field_read_integer_slowly(const struct field *field, struct bytes payload, int64_t *value);

static inline bool field_has_shortcut(const struct field *field, struct bytes payload)
{
    return field && (size_t)field->shortcut.end - 1 < payload.size;
}

static inline int64_t field_take_shortcut(const struct field_shortcut *shortcut,
                                          struct bytes payload)
{
    uint64_t word = load_u64(payload.data + shortcut->end - sizeof word, ORDER_LITTLE);
    return (int64_t)((uint64_t)((int64_t)(word << shortcut->up) >> shortcut->down) &
                     shortcut->mask);
}

/* False if the field is NULL, is no integer, or lies outside the payload. */
static inline bool field_read_integer(const struct field *field, struct bytes payload,
                                      int64_t *value)
{
    if (!field_has_shortcut(field, payload))
        return field && field_read_integer_slowly(field, payload, value);
    *value = field_take_shortcut(&field->shortcut, payload);
    return true;
}

static inline int64_t field_integer_or(const struct field *field, struct bytes payload,
                                       int64_t otherwise)
{
    if (field_has_shortcut(field, payload))
        return field_take_shortcut(&field->shortcut, payload);
    int64_t value;
    return field && field_read_integer_slowly(field, payload, &value) ? value : otherwise;
}

/* False if the field is NULL, is no real, or lies outside the payload. */
bool field_read_real(const struct field *field, struct bytes payload, double *value);

/* The part of the field that the payload holds. False if the field is NULL or wholly outside. */
bool field_read_bytes(const struct field *field, struct bytes payload, struct bytes *value);

/* Empty if the field is NULL or outside the payload. */
struct text field_string(const struct field *field, struct bytes payload);
