/* Follows the flows that a recorder drew between slices, such as from a GPU kernel's launch. */
#pragma once

#include "query/slices.h"

/* Goes through a track's slices that touch a time, by lane and then by index. Set the first three.
 */
struct slices_at {
    const struct trace *trace;
    track_id track;
    nanos ts;
    lane_number lanes_opened;
    struct lane_cursor cursor;
    struct row_span unread;
};

bool slices_at_next(struct slices_at *slices, struct slice *slice);

/* The slice that a flow at this time means, if it says no more. */
bool flow_enclosing_slice(const struct trace *trace, track_id track, nanos ts, struct slice *slice);

/* The slice at which one of the file's flows arrives, or backward, the one that it leaves. */
bool flow_end_slice(const struct trace *trace, const struct trace_file *file, struct flow_row flow,
                    enum direction end, struct slice *slice);

/* Backward, where the slice's first incoming flow began; forward, where its first outgoing one
 * ends, if that is among the next million flows. */
bool flow_follow(const struct trace *trace, const struct slice *from, enum direction direction,
                 struct slice *found);
