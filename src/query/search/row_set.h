/* Some rows of a lane, a bit each. One thread fills it from the start, while others may read what
 * is below `scanned`. A zeroed set has scanned nothing. */
#pragma once

#include <stdatomic.h>

#include "store/lane.h"

enum {
    CHUNK_ROWS = 4096
};

struct row_chunk {
    uint64_t words[CHUNK_ROWS / 64];
    uint32_t count;
};

struct row_set {
    struct row_chunk **chunks; /* NULL for one with no member, or until there is any */
    uint32_t rows;             /* of the lane */
    bool has_all;
    _Atomic uint32_t scanned; /* a multiple of CHUNK_ROWS, or all the rows */
    _Atomic uint32_t count;   /* members below `scanned` */
};

void row_set_finish(struct row_set *set);

/* The rows in order, and then `scanned` past them. `rows` must be set. */
void row_set_add(struct row_set *set, uint32_t row);
void row_set_publish(struct row_set *set, uint32_t scanned, uint32_t added);

/* The member of `rows` that is nearest to one of its ends, among those scanned. */
bool row_set_find(const struct row_set *set, struct row_span rows, enum direction direction,
                  uint32_t *row);
/* How many members come before this row. */
uint32_t row_set_rank(const struct row_set *set, uint32_t row);
