/* How a reader finds lanes. The directory has an entry for each group's lanes that list events, and
 * then one for each group's other lanes. An entry says where their roots are. */
#pragma once

#include "store/summary.h"

struct lane_root {
    place summary;
    nanos end; /* of the last interval, or the last key */
    uint32_t count;
    uint32_t shape; /* an enum row_shape */
};

/* Besides, it tells enough to rank a group and to pass it over without reading any of its lanes. */
struct group_entry {
    place roots;       /* `lane_count` of them */
    struct range keys; /* holds all rows, if there are any */
    nanos busy;        /* the total of a CPU's or a thread's running */
    uint32_t lane_count;
    uint32_t rows; /* of all lanes, or UINT32_MAX if they are more */
};

#define EMPTY_GROUP ((struct group_entry){.keys = {NANOS_MAX, NANOS_MIN}})
