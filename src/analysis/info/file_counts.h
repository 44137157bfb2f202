/* How much of each file a scope keeps. */
#pragma once

#include "base/job.h"
#include "query/scope.h"

struct event_counts {
    int64_t count;
    nanos first, last; /* NO_TIME if there are none */
};

struct cpu_counts {
    bool kept;
    struct event_counts events;
    nanos busy;
    int64_t gaps;
};

struct file_counts {
    struct event_counts events;
    int64_t threads; /* without the idle one that each CPU has */
    int64_t lost_events, gaps, uncounted_gaps;
    ARRAY(struct cpu_counts) cpus;
    ARRAY(int64_t) types;
};

struct trace_counts {
    ARRAY(struct file_counts) files;
};

/* A whole trace is counted from its index's catalog, at once. Fails if the filter does, or when
 * cancelled; finish the counts either way. `progress` may be NULL. */
bool trace_counts_compute(struct scope scope, struct progress *progress,
                          struct trace_counts *counts, struct error *error);
void trace_counts_finish(struct trace_counts *counts);
