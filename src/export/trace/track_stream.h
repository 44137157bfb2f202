/* The slices and values that a filter keeps in a range, from all tracks, in time order. On each
 * track, beginnings and ends nest. */
#pragma once

#include "query/filter/matcher.h"

enum track_step_kind {
    SLICE_BEGINS,
    SLICE_ENDS,
    VALUE_CHANGES
};

struct track_step {
    enum track_step_kind kind;
    nanos ts;
    struct slice slice; /* of a value, only the track is set */
    bool never_ends;    /* it is still open where its file stops, and no end follows */
    double value;
};

enum track_choice {
    NO_TRACKS,
    EVERY_TRACK,
    DIRECT_RECORDS,  /* what ttv cannot work out again from the events */
    WHAT_EVENTS_OMIT /* that, and what Perfetto cannot */
};

struct track_stream {
    struct matcher *matcher;
    enum track_choice choice;
    ARRAY(struct track_walk *) heap; /* by the time of each one's next step */
};

/* The matcher is borrowed. */
void track_stream_init(struct track_stream *stream, struct matcher *matcher,
                       enum track_choice choice);
void track_stream_finish(struct track_stream *stream);

/* Whether it has the track's rows, and if so whether it lacks the slices that events imply. */
bool track_stream_takes(const struct track_stream *stream, track_id track);
bool track_stream_omits_implied(const struct track_stream *stream, track_id track);

/* NULL at the end. It is valid until the stream advances. */
const struct track_step *track_stream_peek(const struct track_stream *stream);
void track_stream_advance(struct track_stream *stream);
