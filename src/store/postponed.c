#include "store/postponed.h"

/* NULL if it is parked, or has not been made. */
static struct lane_writer *lane_in_memory(struct lane_set *set, const struct postponed_row *row)
{
    struct lane_group *group = &set->groups.items[row->group];
    return row->lane < group->lane_count ? &group->lanes[row->lane] : NULL;
}

void postponed_append(struct postponed *postponed, struct lane_set *set)
{
    const column_id columns = shape_columns(SHAPE_STATE);
    const struct postponed_row *rows = postponed->rows, *end = rows + postponed->count;
    for (const struct postponed_row *row = rows; row < end; row++)
        prefetch_ahead(lane_in_memory(set, row), offsetof(struct lane_writer, count));
    for (const struct postponed_row *row = rows; row < end; row++) {
        const struct lane_writer *lane = lane_in_memory(set, row);
        if (lane)
            lane_writer_prefetch(lane);
    }
    for (const struct postponed_row *row = rows; row < end; row++) {
        struct lane_writer *lane = lane_in_memory(set, row);
        nanos state_end = row_end(SHAPE_STATE, &row->state.start);
        if (lane && lane_writer_has_room(lane)) {
            lane_writer_put(lane, &row->state.start, columns);
            lane->end = state_end;
        } else {
            lane_set_append(set, row->group, row->lane, &row->state.start, state_end);
        }
    }
    postponed->count = 0;
    lane_set_trim(set);
}
