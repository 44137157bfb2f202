#include "store/event_lanes.h"

enum {
    BUDGET = 16 << 20
};

void event_lanes_init(struct lane_set *set, struct index_file *index)
{
    *set = (struct lane_set){.budget = BUDGET, .index = index};
    array_push(&set->groups, (struct lane_group){.kind = GROUP_STORE});
    lane_set_ensure(set, STORE_GROUP, LANE_EVENTS);
}

event_id event_lanes_count(const struct lane_set *set)
{
    return set->groups.items[STORE_GROUP].lanes[LANE_EVENTS].count;
}

void event_lanes_add_rows(struct lane_set *set, const struct event_row *rows, size_t count)
{
    lane_set_append_rows(set, STORE_GROUP, LANE_EVENTS, &rows->ts, count, rows[count - 1].ts);
}

void event_lanes_add_copy(struct lane_set *set, event_id id, struct bytes payload)
{
    union row row = {.copy = {id, (int64_t)index_file_append(set->index, payload)}};
    lane_set_append(set, STORE_GROUP, LANE_COPIES, row.values, id);
}

void event_lanes_add_id_slowly(struct lane_set *set, group_id group, enum owner_lane lane,
                               event_id id)
{
    array_cover(&set->groups, group);
    set->groups.items[group].kind = GROUP_THREAD; /* a CPU's begins with the same lanes */
    lane_set_ensure(set, group, LANE_USED);
    lane_set_append(set, group, lane, &(int64_t){id}, id);
}

void event_lanes_seal(struct lane_set *set, const struct catalog *catalog,
                      struct group_entry *entries)
{
    entries[STORE_GROUP] = lane_set_seal(set, STORE_GROUP, NULL);
    for (cpu_id cpu = 0; cpu < catalog->cpus.count; cpu++)
        entries[catalog->cpus.items[cpu].lanes] = lane_set_seal(set, event_group_of_cpu(cpu), NULL);
    for (thread_id thread = 0; thread < catalog->threads.count; thread++)
        entries[catalog->threads.items[thread].lanes] =
            lane_set_seal(set, event_group_of_thread(thread), NULL);
}
