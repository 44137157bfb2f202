/* Depths and children of slices, remembered so that a deep stack costs no more for each slice than
 * a shallow one. */
#pragma once

#include "base/map.h"
#include "query/slices.h"

struct sql;

/* A zeroed one is empty. */
struct ancestry_cache {
    struct map pages;        /* where the depths of a run of ids are */
    ARRAY(uint16_t) depths;  /* each plus 1; 0 where it is not known yet */
    ARRAY(size_t) path;      /* of the places in `depths` that a lookup fills */
    struct map deepest_gaps; /* by track: the last lane in which a slice has no caller just above */
};

void ancestry_cache_finish(struct ancestry_cache *cache);

/* How many slices enclose it. */
int64_t sql_slice_depth(struct sql *sql, struct slice slice);
/* No child of the slice has a higher id. */
int64_t sql_last_child_id(struct sql *sql, const struct slice *parent);
