/* Rows that are not in their lanes yet. They lie end to end, each behind a word that says where it
 * belongs. */
#pragma once

#include "store/lane_set.h"

struct queued_row {
    group_id group;
    uint16_t lane;
    uint16_t shape; /* an enum row_shape */
    int64_t values[];
};

/* It is full once `next` has passed `limit`, so its memory goes on for one row beyond that. */
struct row_queue {
    int64_t *first, *next, *limit;
};

enum {
    LONGEST_QUEUED_ROW = 1 + MAX_COLUMNS, /* in words */
    /* With thousands of lanes, each append misses the cache three times in a row. Those of the rows
     * in this many words can overlap. */
    WORDS_APPENDED_TOGETHER = 512
};

static inline struct row_queue row_queue_in(int64_t *words, size_t count)
{
    return (struct row_queue){words, words, words + count - LONGEST_QUEUED_ROW};
}

static ALWAYS_INLINE bool row_queue_is_full(const struct row_queue *queue)
{
    return queue->next > queue->limit;
}

/* The place for the lane's next row, which the caller fills in at once. */
static ALWAYS_INLINE int64_t *row_queue_add(struct row_queue *queue, group_id group,
                                            lane_number lane, enum row_shape shape)
{
    struct queued_row *row = (struct queued_row *)queue->next;
    queue->next = row->values + shape_columns(shape);
    prefetch_ahead_for_writing(row, 1024); /* another thread may have read it last */
    *row = (struct queued_row){group, (uint16_t)lane, (uint16_t)shape};
    return row->values;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is a name being declared */
#define each_queued_row(row, from, to)                                     \
    for (const struct queued_row *row = (const struct queued_row *)(from); \
         (const int64_t *)row < (to);                                      \
         row = (const struct queued_row *)(row->values + shape_columns(row->shape)))
/* NOLINTEND(bugprone-macro-parentheses) */

bool row_queue_has_lane(const struct row_queue *queue, group_id group, lane_number lane);
/* Appends its rows to their lanes, and leaves them in the queue. */
void row_queue_append_to(const struct row_queue *queue, struct lane_set *set);
