/* Protobuf's encoding, for the messages that perfetto.proto does not describe. */
#pragma once

#include "base/bytes.h"

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5
};

struct wire_field {
    uint32_t number;
    enum wire_type type;
    uint64_t value;     /* of WIRE_BYTES, the size that it claims */
    struct bytes bytes; /* empty unless it is WIRE_BYTES */
};

static inline uint64_t wire_varint(struct byte_cursor *cursor)
{
    uint64_t value = 0;
    size_t at = cursor->at;
    /* The first three bytes without a branch on their number, which is hard to foresee. */
    if (at + sizeof(uint32_t) <= cursor->bytes.size) {
        uint32_t word = load_u32(cursor->bytes.data + at, ORDER_LITTLE), ends = ~word & 0x808080;
        if (ends) {
            word &= ends ^ (ends - 1);
            cursor->at = at + (size_t)__builtin_ctz(ends) / 8 + 1;
            return (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000);
        }
    }
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->bytes.size; shift += 7) {
        uint8_t byte = cursor->bytes.data[cursor->at++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

/* False at the message's end, and at a malformed field, which sets `overrun`. */
bool wire_next(struct byte_cursor *cursor, struct wire_field *field);
/* The first field with this number, or one that is zero and empty. */
struct wire_field wire_find(struct bytes message, uint32_t number);
/* The first `most` integers of a repeated field, packed or not. Returns how many there were. */
size_t wire_repeated(struct bytes message, uint32_t number, uint64_t *values, size_t most);
