/* Threads' states that wait to be appended together. With thousands of lanes, each append misses
 * the cache three times in a row; those of many rows can overlap. */
#pragma once

#include "store/lane_set.h"

enum {
    MOST_POSTPONED = 64
};

struct postponed_row {
    group_id group;
    lane_number lane;
    struct state_row state;
};

struct postponed {
    struct postponed_row rows[MOST_POSTPONED];
    size_t count;
};

static inline bool postponed_has_lane(const struct postponed *postponed, group_id group,
                                      lane_number lane)
{
    for (size_t i = 0; i < postponed->count; i++)
        if (postponed->rows[i].group == group && postponed->rows[i].lane == lane)
            return true;
    return false;
}

/* Appends them all, in order. */
void postponed_append(struct postponed *postponed, struct lane_set *set);
