#include "store/catalog.h"

void catalog_copy(struct catalog *to, const struct catalog *from)
{
    to->overview = from->overview;
    array_copy(&to->threads, &from->threads);
    array_copy(&to->names, &from->names);
    array_copy(&to->processes, &from->processes);
    array_copy(&to->tracks, &from->tracks);
    array_copy(&to->series, &from->series);
    array_copy(&to->cpus, &from->cpus);
    array_copy(&to->types, &from->types);
    array_copy(&to->problems, &from->problems);
    array_copy(&to->facts, &from->facts);
    array_copy(&to->clocks, &from->clocks);
    array_copy(&to->buffers, &from->buffers);
}

void catalog_finish(struct catalog *catalog)
{
    array_finish(&catalog->threads);
    array_finish(&catalog->names);
    array_finish(&catalog->processes);
    array_finish(&catalog->tracks);
    array_finish(&catalog->series);
    array_finish(&catalog->cpus);
    array_finish(&catalog->types);
    array_finish(&catalog->problems);
    array_finish(&catalog->facts);
    array_finish(&catalog->clocks);
    array_finish(&catalog->buffers);
}

enum row_shape group_lane_shape(enum group_kind kind, lane_number lane)
{
    static const enum row_shape of_store[] = {
        [LANE_EVENTS] = SHAPE_EVENT,   [LANE_STRINGS] = SHAPE_STRING, [LANE_EXTENTS] = SHAPE_EXTENT,
        [LANE_SAMPLES] = SHAPE_SAMPLE, [LANE_FLOWS] = SHAPE_FLOW,     [LANE_COPIES] = SHAPE_COPY,
        [LANE_ENDINGS] = SHAPE_ENDING,
    };
    switch (kind) {
    case GROUP_STORE:
        return of_store[lane];
    case GROUP_SLICES:
        return SHAPE_SLICE;
    case GROUP_COUNTER:
        return SHAPE_COUNTER;
    case GROUP_SPANS:
        return SHAPE_SPAN;
    case GROUP_SERIES:
        return lane == LANE_DURATIONS ? SHAPE_COUNTER : SHAPE_SPAN_PLACE;
    case GROUP_CPU:
    case GROUP_THREAD:
        break;
    }
    if (lane < OWNER_LANES)
        return lane == LANE_GAPS ? SHAPE_GAP : SHAPE_EVENT_ID;
    return kind == GROUP_CPU ? SHAPE_SCHED : SHAPE_STATE;
}
