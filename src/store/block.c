#include "store/block.h"

#include "base/memory.h"

/* A wider value could straddle nine bytes, so it is given all 64 bits. */
enum {
    WIDEST_PACKED = 56
};

static void store_u64(uint8_t *at, uint64_t value)
{
    value = htole64(value);
    memcpy(at, &value, sizeof value);
}

static struct packed_column measure_column(const int64_t *values, uint32_t rows, size_t stride)
{
    int64_t low = values[0], high = values[0];
    uint64_t differing = 0;
    for (uint32_t row = 1; row < rows; row++) {
        int64_t value = values[row * stride];
        low = MIN(low, value);
        high = MAX(high, value);
        differing |= (uint64_t)(value ^ values[0]);
    }
    struct packed_column column = {.base = (uint64_t)low};
    if (differing) {
        column.shift = (uint32_t)__builtin_ctzll(differing);
        column.width =
            64 - (uint32_t)__builtin_clzll(((uint64_t)high - (uint64_t)low) >> column.shift);
        column.width = column.width > WIDEST_PACKED ? 64 : column.width;
    }
    return column;
}

static size_t column_size(uint32_t width, uint32_t rows)
{
    return (width * rows + 7) / 8;
}

/* May write up to 8 bytes past the column. */
static void pack_column(struct packed_column column, const int64_t *values, uint32_t rows,
                        size_t stride, uint8_t *out)
{
    uint64_t pending = 0;
    uint32_t pending_bits = 0;
    for (uint32_t row = 0; row < rows; row++) {
        pending |= ((uint64_t)values[row * stride] - column.base) >> column.shift << pending_bits;
        pending_bits += column.width;
        store_u64(out, pending);
        out += pending_bits / 8;
        pending = column.width == 64 ? 0 : pending >> (pending_bits & 56);
        pending_bits %= 8;
    }
}

size_t block_pack(const int64_t *values, uint32_t rows, column_id columns, uint8_t *out)
{
    size_t size = (size_t)columns * BLOCK_COLUMN_HEADER;
    for (size_t i = 0; i < columns; i++) {
        struct packed_column column = measure_column(values + i, rows, columns);
        uint8_t *header = out + i * BLOCK_COLUMN_HEADER;
        store_u64(header, column.base);
        header[8] = (uint8_t)column.width;
        header[9] = (uint8_t)column.shift;
        if (column.width)
            pack_column(column, values + i, rows, columns, out + size);
        size += column_size(column.width, rows);
    }
    store_u64(out + size, 0);
    return size + 8;
}

static bool open_as_zeroes(struct block *block)
{
    static const uint8_t zeroes[8];
    for (column_id i = 0; i < MAX_COLUMNS; i++)
        block->columns[i] = (struct packed_column){.bits = zeroes};
    return false;
}

bool block_open(struct block *block, struct bytes bytes, uint32_t rows, column_id columns)
{
    size_t size = (size_t)columns * BLOCK_COLUMN_HEADER;
    block->rows = rows;
    if (bytes.size < size)
        return open_as_zeroes(block);
    for (size_t i = 0; i < columns; i++) {
        const uint8_t *header = bytes.data + i * BLOCK_COLUMN_HEADER;
        uint32_t width = header[8];
        block->columns[i] = (struct packed_column){
            .bits = bytes.data + MIN(size, bytes.size),
            .base = load_u64(header, ORDER_LITTLE),
            .mask = width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1,
            .width = width,
            .shift = header[9] % 64U,
        };
        size += column_size(width, rows);
    }
    return size + 8 <= bytes.size || open_as_zeroes(block);
}
