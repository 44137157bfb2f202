#include "schema/print/bitmap.h"

#include "schema/digits.h"

enum {
    GROUP_BITS = 32
};

struct bitmap bitmap_from(struct bytes bytes, struct abi abi)
{
    size_t unusable = abi.order == ORDER_BIG ? bytes.size % abi.long_size : 0;
    return (struct bitmap){bytes.data, 8 * (bytes.size - unusable), abi};
}

static bool is_set(struct bitmap bitmap, size_t bit)
{
    size_t mirror = bitmap.abi.order == ORDER_BIG ? bitmap.abi.long_size - 1 : 0;
    return bit < bitmap.count && bitmap.data[bit / 8 ^ mirror] >> bit % 8 & 1;
}

void bitmap_write_mask(struct bitmap bitmap, struct buffer *out)
{
    for (size_t end = bitmap.count, start; end > 0; end = start) {
        start = (end - 1) / GROUP_BITS * GROUP_BITS;
        uint64_t group = 0;
        for (size_t bit = start; bit < end; bit++)
            group |= (uint64_t)is_set(bitmap, bit) << (bit - start);
        write_digits(group, RADIX_HEX, (end - start + 3) / 4, out);
        if (start > 0)
            buffer_add_char(out, ',');
    }
}

void bitmap_write_list(struct bitmap bitmap, struct buffer *out)
{
    size_t start = out->size;
    for (size_t bit = 0; bit < bitmap.count; bit++) {
        if (!is_set(bitmap, bit))
            continue;
        size_t first = bit;
        while (is_set(bitmap, bit + 1))
            bit++;
        if (out->size > start)
            buffer_add_char(out, ',');
        write_decimal(first, out);
        if (bit > first) {
            buffer_add_char(out, '-');
            write_decimal(bit, out);
        }
    }
}
