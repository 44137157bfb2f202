#include "sql/table.h"

/* Defined in list_tables.c and lane_tables.c. */
extern const struct sql_table event_table, thread_table, thread_name_table, process_table,
    sched_table, thread_state_table, slice_table, track_table, counter_table, flow_table,
    sample_table, machine_table, problem_table;

const struct sql_table *const sql_tables[SQL_TABLES] = {
    [SQL_EVENT] = &event_table,
    [SQL_THREAD] = &thread_table,
    [SQL_THREAD_NAME] = &thread_name_table,
    [SQL_PROCESS] = &process_table,
    [SQL_SCHED] = &sched_table,
    [SQL_THREAD_STATE] = &thread_state_table,
    [SQL_SLICE] = &slice_table,
    [SQL_TRACK] = &track_table,
    [SQL_COUNTER] = &counter_table,
    [SQL_FLOW] = &flow_table,
    [SQL_SAMPLE] = &sample_table,
    [SQL_MACHINE] = &machine_table,
    [SQL_PROBLEM] = &problem_table,
};

void lane_list_add(struct lane_list *list, const struct trace_file *file, group_id group,
                   lane_number number, uint32_t owner)
{
    struct sql_lane added = {file, file_lane(file, group, number), list->rows, owner, number};
    if (added.lane.count)
        array_push(&list->lanes, added);
    list->rows += added.lane.count;
}

const struct lane_list *sql_lanes(struct sql *sql, enum table_id table)
{
    struct lane_list *list = &sql->lanes[table];
    if (!list->listed)
        sql_tables[table]->list_lanes(sql->trace, list);
    list->listed = true;
    return list;
}

static size_t first_above(const struct lane_list *list, int64_t (*key_of)(const struct sql_lane *),
                          int64_t key)
{
    size_t low = 0, high = list->lanes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (key_of(&list->lanes.items[middle]) > key)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static int64_t end_id(const struct sql_lane *lane)
{
    return lane->first_id + lane->lane.count;
}

static int64_t next_owner(const struct sql_lane *lane)
{
    return (int64_t)lane->owner + 1;
}

static int64_t lane_key(uint32_t owner, lane_number number)
{
    return (int64_t)owner * (UINT16_MAX + 1) + number;
}

static int64_t next_lane(const struct sql_lane *lane)
{
    return lane_key(lane->owner, lane->number) + 1;
}

size_t lane_list_find_id(const struct lane_list *list, int64_t id)
{
    return first_above(list, end_id, id);
}

size_t lane_list_find_owner(const struct lane_list *list, int64_t owner)
{
    return first_above(list, next_owner, owner);
}

int64_t sql_slice_id(struct sql *sql, const struct slice *slice)
{
    const struct lane_list *list = sql_lanes(sql, SQL_SLICE);
    size_t at = first_above(list, next_lane, lane_key(slice->track, slice->lane));
    return at < list->lanes.count ? list->lanes.items[at].first_id + slice->index : list->rows;
}

bool sql_slice_by_id(struct sql *sql, int64_t id, struct slice *slice)
{
    const struct lane_list *list = sql_lanes(sql, SQL_SLICE);
    if (id < 0 || id >= list->rows)
        return false;
    const struct sql_lane *lane = &list->lanes.items[lane_list_find_id(list, id)];
    *slice = slice_read(sql->trace, lane->owner, lane->number, (uint32_t)(id - lane->first_id));
    return true;
}
