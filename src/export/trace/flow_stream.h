/* The flows that a scope keeps, with their slices. */
#pragma once

#include "query/filter/matcher.h"

struct flow_end {
    struct slice slice;
    nanos ts;
};

struct kept_flow {
    struct flow_end out, in;
    bool has_slices; /* else only their tracks are set */
};

/* Zero all but the matcher, which is borrowed. */
struct flow_stream {
    struct matcher *matcher;

    file_index files_opened;
    struct lane_matcher lane;
    struct row_span unread;
};

bool flow_stream_next(struct flow_stream *stream, struct kept_flow *flow);
/* Which of the kept slices at its time it is, as FLOW_BY_RANK counts them. */
uint32_t flow_end_rank(struct matcher *matcher, const struct flow_end *end);
