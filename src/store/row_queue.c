#include "store/row_queue.h"

/* The lanes of fewer groups stay in the processor's cache. */
enum {
    LEAST_GROUPS_TO_PREFETCH = 256
};

bool row_queue_has_lane(const struct row_queue *queue, group_id group, lane_number lane)
{
    each_queued_row(row, queue->first, queue->next)
        if (row->group == group && row->lane == lane)
            return true;
    return false;
}

/* NULL if it is parked, or has not been made. */
static struct lane_writer *lane_in_memory(struct lane_set *set, const struct queued_row *row)
{
    struct lane_group *group = &set->groups.items[row->group];
    return row->lane < group->lane_count ? &group->lanes[row->lane] : NULL;
}

static ALWAYS_INLINE void prefetch_lanes(struct lane_set *set, const int64_t *from,
                                         const int64_t *to)
{
    each_queued_row(row, from, to)
        prefetch_ahead(lane_in_memory(set, row), offsetof(struct lane_writer, count));
    each_queued_row(row, from, to) {
        const struct lane_writer *lane = lane_in_memory(set, row);
        if (lane)
            lane_writer_prefetch(lane);
    }
}

/* Returns where the next row is. */
static ALWAYS_INLINE const int64_t *append_row(struct lane_set *set, const struct queued_row *row,
                                               enum row_shape shape)
{
    INVARIANT(2, shape == group_lane_shape(set->groups.items[row->group].kind, row->lane));
    struct lane_writer *lane = lane_in_memory(set, row);
    nanos end = shape == SHAPE_STRING || shape == SHAPE_EXTENT ? 0 : row_end(shape, row->values);
    if (lane && lane_writer_has_room(lane)) {
        lane_writer_put(lane, row->values, shape_columns(shape));
        lane->end = end;
    } else {
        lane_set_append(set, row->group, row->lane, row->values, end);
    }
    return row->values + shape_columns(shape);
}

void row_queue_append_to(const struct row_queue *queue, struct lane_set *set)
{
    for (const int64_t *at = queue->first; at < queue->next;) {
        const int64_t *end = at + MIN(queue->next - at, WORDS_APPENDED_TOGETHER);
        if (set->groups_in_memory >= LEAST_GROUPS_TO_PREFETCH)
            prefetch_lanes(set, at, end);
        while (at < end) {
            const struct queued_row *row = (const struct queued_row *)at;
            /* The commonest shapes are faster as constants. */
            at = row->shape == SHAPE_STATE   ? append_row(set, row, SHAPE_STATE)
                 : row->shape == SHAPE_SLICE ? append_row(set, row, SHAPE_SLICE)
                 : row->shape == SHAPE_SCHED ? append_row(set, row, SHAPE_SCHED)
                                             : append_row(set, row, row->shape);
        }
        lane_set_trim(set);
    }
}
