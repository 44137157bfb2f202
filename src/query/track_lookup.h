/* Slices that overlap lie side by side, so one owner may have tens of thousands of tracks with a
 * few slices each. This tells on which of them to look for an event's slice. */
#pragma once

#include "query/trace/trace.h"

enum {
    MOST_SCANNED_TRACKS = 64 /* a shorter list needs no lookup */
};

struct track_lookup {
    struct map begun, ended;  /* the short tracks, by their slices' events and by their ends */
    ARRAY(track_id) unlisted; /* the others, which must all be searched */
};

/* Zero it to begin. */
struct track_lookups {
    struct map slots; /* by the address of the list */
    ARRAY(struct track_lookup) list;
};

void track_lookups_finish(struct track_lookups *lookups);
/* For one of the trace's own lists, or for all its tracks if the list has no items. It is made on
 * first use, and valid until the next call. */
const struct track_lookup *track_lookup_of(struct track_lookups *lookups, const struct trace *trace,
                                           struct id_list tracks);

/* Both give NO_ID if there is none. TRACK_TYPES stands for any track with ready-made slices. */
track_id track_begun_by(const struct track_lookup *lookup, const struct trace_file *file,
                        event_id event);
track_id track_ended_at(const struct track_lookup *lookup, const struct trace_file *file,
                        enum track_type type, nanos time);
