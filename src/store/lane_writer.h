/* Appends rows to one lane. Only the tree's right edge is in memory, and even that can be parked
 * in the file. See invariants.h. */
#pragma once

#include "base/memory.h"
#include "base/prefetch.h"
#include "store/directory.h"
#include "store/index_file.h"
#include "store/invariants.h"

struct lane_writer {
    int64_t *tail;         /* the rows that do not fill a block yet */
    struct summary *spine; /* the summaries that do not fill a node yet, oldest first */
    place parked;          /* the root's summary, while the edge is in the file and not here */
    nanos end;             /* of the last interval, or the last key */
    uint32_t count;
    uint8_t spine_count, spine_capacity;
    uint8_t tail_capacity; /* in rows */
    uint8_t room;          /* as that, but short of a whole block */
    uint8_t shape;         /* an enum row_shape */
    uint8_t columns;
};

void lane_writer_init(struct lane_writer *lane, enum row_shape shape);
struct lane_writer lane_writer_copy(const struct lane_writer *lane);
void lane_writer_finish(struct lane_writer *lane);

/* The memory that parking would free. */
size_t lane_writer_memory(const struct lane_writer *lane);

/* Whether lane_writer_put() can take the next row. */
static inline bool lane_writer_has_room(const struct lane_writer *lane)
{
    return lane->count % BLOCK_ROWS < lane->room;
}

/* Value by value, because the wider loads of a memcpy() would stall on a row that has only just
 * been built. */
static ALWAYS_INLINE void copy_row_values(int64_t *restrict to, const int64_t *restrict from,
                                          column_id columns)
{
#pragma GCC unroll 9
    for (column_id column = 0; column < columns; column++)
        to[column] = from[column];
}

static ALWAYS_INLINE void lane_writer_prefetch(const struct lane_writer *lane)
{
    size_t size = lane->columns * sizeof *lane->tail, at = lane->count % BLOCK_ROWS * size;
    prefetch_ahead(lane->tail, at);
    prefetch_ahead(lane->tail, at + size - 1);
}

/* Copies the row into the tail, which must have room for it. */
static ALWAYS_INLINE void lane_writer_put(struct lane_writer *lane, const int64_t *values,
                                          column_id columns)
{
    INVARIANT(2, columns == lane->columns);
    INVARIANT(1, values[COLUMN_KEY] >= lane->end);
    INVARIANT(6, !lane->parked);
    int64_t *row = lane->tail + (size_t)(lane->count++ % BLOCK_ROWS) * columns;
    copy_row_values(row, values, columns);
    /* With thousands of lanes, no tail stays in the cache: fetch where the next row will end. */
    prefetch_ahead(row, (columns + MAX_COLUMNS - 1) * sizeof *row);
}

/* The general way to add rows, up to the end of a block: unparks, grows and packs as needed. It
 * leaves `end` alone. */
void lane_writer_append(struct lane_writer *lane, struct index_file *index, const int64_t *values,
                        size_t rows);

/* Moves the edge to the file, and gives the whole lane's summary. False if no edge was here. */
bool lane_writer_park(struct lane_writer *lane, struct index_file *index, struct summary *summary);
/* Of a lane that is parked or empty. */
struct lane_root lane_writer_root(const struct lane_writer *lane);
/* Makes an empty lane go on from that root. */
void lane_writer_resume(struct lane_writer *lane, struct lane_root root);
