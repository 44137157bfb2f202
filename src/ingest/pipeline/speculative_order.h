/* Lets the trackers start on records that are put, before the source has been read, on the guess
 * that it is nearly in order. If that holds, they get the order that a full sort would give, and
 * nothing is spilled to disk. If not, the caller must begin again without guessing. */
#pragma once

#include "ingest/pipeline/unordered.h"

/* Zero all but `is_wanted`. */
struct speculative_order {
    bool is_wanted, has_begun, was_wrong;
    nanos released;      /* once it has begun, no record up to this time may be put */
    uint64_t step_bytes; /* what had been put at the last step, and the newest time among that */
    nanos step_time;
};

/* Whether records up to `released` should now be passed on. Those of the last step stay behind. */
static inline bool speculative_order_advance(struct speculative_order *start,
                                             const struct unordered *unordered)
{
    enum {
        STEP = 1 << 20
    };
    if (!start->is_wanted || start->was_wrong || unordered->bytes - start->step_bytes < STEP)
        return false;
    start->has_begun = start->step_bytes > 0;
    start->released = nanos_sub(start->step_time, 1);
    start->step_bytes = unordered->bytes;
    start->step_time = unordered->newest;
    return start->has_begun;
}
