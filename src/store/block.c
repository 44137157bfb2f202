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

/* May write up to 8 bytes past the column. As many values as fit are gathered for each store. */
static void pack_column(struct packed_column column, const int64_t *values, uint32_t rows,
                        size_t stride, uint8_t *out)
{
    uint32_t at_once = MAX(WIDEST_PACKED / column.width, 1), pending_bits = 0;
    uint64_t pending = 0;
    for (uint32_t row = 0; row < rows;) {
        for (uint32_t end = MIN(row + at_once, rows); row < end; row++) {
            pending |= ((uint64_t)values[row * stride] - column.base) >> column.shift
                                                                             << pending_bits;
            pending_bits += column.width;
        }
        store_u64(out, pending);
        out += pending_bits / 8;
        pending = column.width == 64 ? 0 : pending >> (pending_bits & 56);
        pending_bits %= 8;
    }
}

/* The fewest bytes that hold it with its sign. */
static uint8_t signed_size(uint64_t value)
{
    return (uint8_t)(8 - __builtin_clrsbll((int64_t)value) / 8);
}

size_t block_pack(const int64_t *values, uint32_t rows, column_id columns, uint8_t *out)
{
    size_t size = columns * sizeof(struct column_header);
    for (size_t i = 0; i < columns; i++) {
        struct packed_column column = measure_column(values + i, rows, columns);
        struct column_header header = {(uint8_t)column.width, (uint8_t)column.shift,
                                       signed_size(column.base)};
        memcpy(out + i * sizeof header, &header, sizeof header);
        store_u64(out + size, column.base);
        size += header.base_size;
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

/* A search within a block would miss the cache at every step, one miss after another. */
static void prefetch(struct bytes bytes)
{
    enum {
        CACHE_LINE = 64,
        USUAL_BLOCK_SIZE = 1024
    };
    for (size_t at = 0; at < MIN(bytes.size, USUAL_BLOCK_SIZE); at += CACHE_LINE)
        __builtin_prefetch(bytes.data + at);
}

bool block_open(struct block *block, struct bytes bytes, uint32_t rows, column_id columns)
{
    size_t size = columns * sizeof(struct column_header);
    prefetch(bytes);
    block->rows = rows;
    for (size_t i = 0; i < columns && size + 8 <= bytes.size; i++) {
        struct column_header header;
        memcpy(&header, bytes.data + i * sizeof header, sizeof header);
        uint32_t base_size = CLAMP(header.base_size, 1U, 8U), unused = 64 - 8 * base_size;
        int64_t base = (int64_t)(load_u64(bytes.data + size, ORDER_LITTLE) << unused) >> unused;
        block->columns[i] = (struct packed_column){
            .bits = bytes.data + size + base_size,
            .base = (uint64_t)base,
            .mask = header.width >= 64 ? UINT64_MAX : (UINT64_C(1) << header.width) - 1,
            .width = header.width,
            .shift = header.shift % 64U,
        };
        size += base_size + column_size(header.width, rows);
    }
    return size + 8 <= bytes.size || open_as_zeroes(block);
}
