/* The lanes that one thread appends to, in groups. A group that has gone quiet, or that the budget
 * of memory has no room for, is parked in the file, so a trace may have any number of them. */
#pragma once

#include "store/catalog.h"
#include "store/lane_writer.h"

struct lane_group {
    struct lane_writer *lanes;
    uint32_t rows_when_swept; /* it wraps around */
    uint16_t lane_count;      /* 0 while it is parked */
    uint8_t kind;             /* an enum group_kind */
    bool is_parked;
};

struct lane_set {
    ARRAY(struct lane_group) groups;
    ARRAY(struct group_entry) parked; /* by group: as it was when it was last parked */
    size_t memory, budget;
    size_t groups_in_memory;
    size_t blocks; /* written since the last sweep */
    struct index_file *index;
};

/* A row that only a snapshot has. */
struct draft_row {
    group_id group;
    lane_number lane;
    size_t order;
    union row row;
};

/* Sorted by group, lane and order. */
struct draft_queue {
    const struct draft_row *items;
    size_t next, count;
};

void lane_set_finish(struct lane_set *set);

/* Makes the lane and those before it. That moves the group's other lanes. */
struct lane_writer *lane_set_ensure(struct lane_set *set, group_id group, lane_number lane);

/* NULL if it has not been made. */
static inline const struct lane_writer *lane_set_find(struct lane_set *set, group_id group,
                                                      lane_number lane)
{
    const struct lane_group *owner = &set->groups.items[group];
    if (lane >= owner->lane_count && owner->is_parked)
        lane_set_ensure(set, group, 0);
    return lane < owner->lane_count ? &owner->lanes[lane] : NULL;
}

/* The general way to add rows, which must not go past the end of a block. */
void lane_set_append_rows(struct lane_set *set, group_id group, lane_number lane,
                          const int64_t *values, size_t rows, nanos end);

static inline void lane_set_append(struct lane_set *set, group_id group, lane_number lane,
                                   const int64_t *values, nanos end)
{
    lane_set_append_rows(set, group, lane, values, 1, end);
}

/* Parks what is due, which frees lanes. STORE_GROUP stays. */
void lane_set_trim(struct lane_set *set);

/* Writes out the group's lanes as they are, followed by the drafts that it takes from the queue,
 * which may be NULL. */
struct group_entry lane_set_seal(struct lane_set *set, group_id group, struct draft_queue *drafts);
