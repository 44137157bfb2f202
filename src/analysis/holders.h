/* Who had a CPU during a range of time. */
#pragma once

#include "query/trace.h"

struct holder {
    thread_id thread; /* may be the CPU's idle thread */
    nanos since;      /* when it first ran in the range */
    nanos held;
    int64_t priority; /* on that first run */
};

/* A zeroed one is empty, and one can be measured into again and again. */
struct holders {
    ARRAY(struct holder) list; /* the longest first; of equals, the earliest */
    struct range range;        /* what was measured */
    ARRAY(uint32_t) slots;     /* by thread: where it is in the list, if it is there */
};

#define ALL_RUNS UINT32_MAX

/* Stops short of the range's end rather than read more than `max_runs` runs of busy threads. */
void holders_measure(struct holders *holders, const struct trace *trace, cpu_index cpu,
                     struct range range, uint32_t max_runs);
void holders_finish(struct holders *holders);
