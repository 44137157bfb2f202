/* The kernel's bitmaps, such as sets of CPUs: arrays of longs, with bit 0 in the first. */
#pragma once

#include "base/buffer.h"
#include "schema/event_type.h"

struct bitmap {
    const uint8_t *data;
    size_t count; /* of bits */
    struct abi abi;
};

/* Leaves out a last long that is cut, unless the byte order makes its bits usable. */
struct bitmap bitmap_from(struct bytes bytes, struct abi abi);

/* As 00000001,0000000f */
void bitmap_write_mask(struct bitmap bitmap, struct buffer *out);
/* As 0-3,32 */
void bitmap_write_list(struct bitmap bitmap, struct buffer *out);
