#include "sql/ancestry.h"

#include "sql/table.h"

enum {
    PAGE_IDS = 256,
    FEW_LANES = 64 /* that are quicker to search than to rule out */
};

void ancestry_cache_finish(struct ancestry_cache *cache)
{
    map_finish(&cache->pages);
    array_finish(&cache->depths);
    array_finish(&cache->path);
    map_finish(&cache->deepest_gaps);
}

static size_t place_of_depth(struct ancestry_cache *cache, int64_t id)
{
    uint32_t page = map_get(&cache->pages, (uint64_t)id / PAGE_IDS);
    if (page == NO_ID) {
        page = (uint32_t)(cache->depths.count / PAGE_IDS);
        map_put(&cache->pages, (uint64_t)id / PAGE_IDS, page);
        array_cover(&cache->depths, cache->depths.count + PAGE_IDS - 1);
    }
    return (size_t)page * PAGE_IDS + (size_t)id % PAGE_IDS;
}

int64_t sql_slice_depth(struct sql *sql, struct slice slice)
{
    struct ancestry_cache *cache = &sql->ancestry;
    uint16_t known;
    do {
        size_t slot = place_of_depth(cache, sql_slice_id(sql, &slice));
        known = cache->depths.items[slot];
        if (!known)
            array_push(&cache->path, slot);
    } while (!known && slice_parent(sql->trace, &slice, &slice));
    while (cache->path.count)
        cache->depths.items[cache->path.items[--cache->path.count]] = ++known;
    return known - 1;
}

static bool lacks_a_caller(const struct trace *trace, track_id track, lane_number lane)
{
    struct lane_cursor calls = {.lane = track_lane(trace, track, lane)},
                       callers = {.lane = track_lane(trace, track, lane - 1)};
    uint32_t begun = 0;
    for (uint32_t i = 0; i < calls.lane.count; i++) {
        union row call = lane_cursor_row(&calls, i);
        while (begun < callers.lane.count &&
               lane_value(&callers, begun, COLUMN_KEY) <= call.interval.start)
            begun++;
        if (begun == 0)
            return true;
        union row caller = lane_cursor_row(&callers, begun - 1);
        if (interval_range(&caller.interval).end < interval_range(&call.interval).end)
            return true;
    }
    return false;
}

/* Below it, every slice's parent is in the lane just above its own. */
static lane_number deepest_gap(struct sql *sql, track_id track)
{
    lane_number lane = map_get(&sql->ancestry.deepest_gaps, track);
    if (lane != NO_ID)
        return lane;
    lane = sql->trace->tracks.items[track].depths - 1;
    while (lane > 0 && !lacks_a_caller(sql->trace, track, lane))
        lane--;
    map_put(&sql->ancestry.deepest_gaps, track, lane);
    return lane;
}

int64_t sql_last_child_id(struct sql *sql, const struct slice *parent)
{
    lane_number lanes = sql->trace->tracks.items[parent->track].depths;
    if (lanes > FEW_LANES)
        lanes = MAX(parent->lane + 1, deepest_gap(sql, parent->track)) + 1;
    return sql_slice_id(sql, &(struct slice){.track = parent->track, .lane = lanes}) - 1;
}
