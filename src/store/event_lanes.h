/* Appends to the lanes that list events: their rows, the copies of their payloads, and their ids by
 * CPU and by thread. They have a set to themselves, so that a second thread can write them. Its
 * groups are numbered from CPUs and threads alone, so that thread needs nothing of the catalog. */
#pragma once

#include "store/lane_set.h"

static inline group_id event_group_of_cpu(cpu_id cpu)
{
    return STORE_GROUP + 1 + 2 * cpu;
}

static inline group_id event_group_of_thread(thread_id thread)
{
    return STORE_GROUP + 2 + 2 * thread;
}

void event_lanes_init(struct lane_set *set, struct index_file *index);

event_id event_lanes_count(const struct lane_set *set);
/* A whole block at once is the cheapest. */
void event_lanes_add_rows(struct lane_set *set, const struct event_row *rows, size_t count);
void event_lanes_add_copy(struct lane_set *set, event_id id, struct bytes payload);

void event_lanes_add_id_slowly(struct lane_set *set, group_id group, enum owner_lane lane,
                               event_id id);

/* The caller trims the set now and then. */
static ALWAYS_INLINE void event_lanes_add_id(struct lane_set *set, group_id group,
                                             enum owner_lane lane, event_id id)
{
    struct lane_writer *lanes = group < set->groups.count ? set->groups.items[group].lanes : NULL;
    if (lanes && lane_writer_has_room(&lanes[lane]))
        lane_writer_put(&lanes[lane], &(int64_t){id}, 1);
    else
        event_lanes_add_id_slowly(set, group, lane, id);
}

/* Writes out all lanes, and their entries, which are by the catalog's groups. */
void event_lanes_seal(struct lane_set *set, const struct catalog *catalog,
                      struct group_entry *entries);
