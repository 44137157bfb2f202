#include "query/search/row_set.h"

#include <stdlib.h>

#include "base/memory.h"

static size_t chunk_count(const struct row_set *set)
{
    return set->rows / CHUNK_ROWS + 1;
}

void row_set_finish(struct row_set *set)
{
    for (size_t i = 0; set->chunks && i < chunk_count(set); i++)
        free(set->chunks[i]);
    free(set->chunks);
}

void row_set_add(struct row_set *set, uint32_t row)
{
    if (!set->chunks)
        set->chunks = NEW_ARRAY(struct row_chunk *, chunk_count(set));
    struct row_chunk **chunk = &set->chunks[row / CHUNK_ROWS];
    if (!*chunk)
        *chunk = NEW(struct row_chunk);
    (*chunk)->words[row % CHUNK_ROWS / 64] |= UINT64_C(1) << row % 64;
    (*chunk)->count++;
}

/* Readers look at the chunks only once the count says that there are some. */
void row_set_publish(struct row_set *set, uint32_t scanned, uint32_t added)
{
    set->count += added;
    set->scanned = scanned;
}

/* The bits of a word that lie within `rows`. */
static uint64_t word_within(const struct row_chunk *chunk, uint32_t word_start,
                            struct row_span rows)
{
    uint64_t word = chunk->words[word_start % CHUNK_ROWS / 64];
    if (rows.first > word_start)
        word &= UINT64_MAX << (rows.first - word_start);
    return rows.end - word_start < 64 ? word & ~(UINT64_MAX << (rows.end - word_start)) : word;
}

bool row_set_find(const struct row_set *set, struct row_span rows, enum direction direction,
                  uint32_t *row)
{
    uint32_t scanned = set->scanned;
    rows.end = MIN(rows.end, scanned);
    while (rows.first < rows.end && set->count) {
        *row = direction == FORWARD ? rows.first : rows.end - 1;
        if (set->has_all)
            return true;
        const struct row_chunk *chunk = set->chunks[*row / CHUNK_ROWS];
        uint32_t stride = chunk ? 64 : CHUNK_ROWS, start = *row / stride * stride;
        uint64_t word = chunk ? word_within(chunk, start, rows) : 0;
        if (word) {
            *row = start + (uint32_t)(direction == FORWARD ? __builtin_ctzll(word)
                                                           : 63 - __builtin_clzll(word));
            return true;
        }
        if (direction == FORWARD)
            rows.first = start + MIN(stride, rows.end - start);
        else
            rows.end = start;
    }
    return false;
}

uint32_t row_set_rank(const struct row_set *set, uint32_t row)
{
    uint32_t scanned = set->scanned, rank = 0;
    row = MIN(row, scanned);
    if (set->count == 0 || set->has_all)
        return set->count ? row : 0;
    for (size_t i = 0; i < row / CHUNK_ROWS; i++)
        rank += set->chunks[i] ? set->chunks[i]->count : 0;
    const struct row_chunk *last = row % CHUNK_ROWS ? set->chunks[row / CHUNK_ROWS] : NULL;
    for (uint32_t start = row / CHUNK_ROWS * CHUNK_ROWS; last && start < row; start += 64)
        rank += (uint32_t)__builtin_popcountll(word_within(last, start, (struct row_span){0, row}));
    return rank;
}
