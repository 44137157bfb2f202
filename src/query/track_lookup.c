#include "query/track_lookup.h"

enum {
    MOST_LISTED_SLICES = 128 /* of one track, so that memory follows the tracks */
};

void track_lookups_finish(struct track_lookups *lookups)
{
    array_each(lookup, &lookups->list) {
        map_finish(&lookup->begun);
        map_finish(&lookup->ended);
        array_finish(&lookup->unlisted);
    }
    array_finish(&lookups->list);
    map_finish(&lookups->slots);
}

static uint64_t end_key(const struct trace_file *file, enum track_type type, nanos time)
{
    return map_key((uint64_t)file->index * (TRACK_TYPES + 1) + type, (uint64_t)time);
}

static void add_slice(struct track_lookup *lookup, const struct trace_track *track, track_id id,
                      struct slice_row slice)
{
    if (slice.event >= 0)
        map_put(&lookup->begun, (uint64_t)(track->file->first_event + slice.event), id);
    uint64_t key = end_key(track->file, track->type, nanos_add(slice.start, slice.dur));
    if (slice.edges != EDGES_KNOWN || map_get(&lookup->ended, key) != NO_ID)
        return;
    map_put(&lookup->ended, key, id);
    if (track->direct_records)
        map_put(&lookup->ended,
                end_key(track->file, TRACK_TYPES, nanos_add(slice.start, slice.dur)), id);
}

/* A call's records lie a little beside its times, so its end does not find it. */
static void add_track(struct track_lookup *lookup, const struct trace *trace, track_id id)
{
    const struct trace_track *track = &trace->tracks.items[id];
    if (track->type == TRACK_COUNTER || (track->type == TRACK_SPAN && !track->direct_records))
        return;
    size_t count = 0;
    for (lane_number depth = 0; depth < track->depths; depth++)
        count += track_lane(trace, id, depth).count;
    if (count > MOST_LISTED_SLICES || track->type == TRACK_FUNCGRAPH) {
        array_push(&lookup->unlisted, id);
        return;
    }
    for (lane_number depth = 0; depth < track->depths; depth++) {
        struct lane_cursor slices = {.lane = track_lane(trace, id, depth)};
        for (uint32_t i = 0; i < slices.lane.count; i++)
            add_slice(lookup, track, id, lane_cursor_row(&slices, i).slice);
    }
}

const struct track_lookup *track_lookup_of(struct track_lookups *lookups, const struct trace *trace,
                                           struct id_list tracks)
{
    uint32_t slot = map_get(&lookups->slots, (uintptr_t)tracks.items);
    if (slot != NO_ID)
        return &lookups->list.items[slot];
    map_put(&lookups->slots, (uintptr_t)tracks.items, (uint32_t)lookups->list.count);
    array_push(&lookups->list, (struct track_lookup){0});
    for (size_t i = 0; i < (tracks.items ? tracks.count : trace->tracks.count); i++)
        add_track(array_last(&lookups->list), trace, tracks.items ? tracks.items[i] : (track_id)i);
    return array_last(&lookups->list);
}

track_id track_begun_by(const struct track_lookup *lookup, const struct trace_file *file,
                        event_id event)
{
    return map_get(&lookup->begun, (uint64_t)file->first_event + event);
}

track_id track_ended_at(const struct track_lookup *lookup, const struct trace_file *file,
                        enum track_type type, nanos time)
{
    return map_get(&lookup->ended, end_key(file, type, time));
}
