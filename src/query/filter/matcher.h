/* The one place that decides which rows a scope keeps: every table, view and exporter reads its
 * lanes through a lane_matcher. The filter is applied to whole threads and lanes first, then to
 * blocks by their summaries, and to single rows only where those leave it open. Each thread needs a
 * matcher of its own. */
#pragma once

#include "base/job.h"
#include "query/filter/eval.h"
#include "query/scope.h"

struct life_entry {
    machine_index machine;
    int64_t tid;
    nanos start;
    thread_id thread;
};

/* What is known of one type of event. */
struct type_plan {
    enum truth truth;
    /* A search finds each thing once, so a slice that is a hit stands for its events. A call shares
     * neither a name nor a field with its records. */
    bool yields_to_slice;
    const struct field *named[2]; /* tids of other threads that it is about */
};

struct matcher {
    struct event_reader events;
    struct eval eval; /* without a filter, its `filter` is NULL and everything matches */
    struct range range;
    struct progress *progress;
    struct type_plan **types; /* by file, then type */
    ARRAY(struct life_entry) lives;
    uint8_t *threads; /* 1 + the truth of each, once it is known */
    bool skips;       /* a test turns this off, to show that it changes nothing */
};

/* All are borrowed; `progress` may be NULL. A matcher must not move. */
void matcher_init(struct matcher *matcher, struct scope scope, enum match_mode mode,
                  struct progress *progress);
void matcher_finish(struct matcher *matcher);
/* Once true, results are incomplete and must not be shown. */
bool matcher_failed(const struct matcher *matcher, struct error *error);
/* Whether it has failed or was cancelled. It first waits while its progress is paused. */
bool matcher_is_stopped(const struct matcher *matcher);
/* As matcher_finish(), but false with an error if it was stopped. */
bool matcher_end(struct matcher *matcher, struct error *error);

/* What the filter makes of all their rows, at any time. */
enum truth matcher_file(struct matcher *matcher, const struct trace_file *file);
enum truth matcher_process(struct matcher *matcher, process_id process);
enum truth matcher_thread(struct matcher *matcher, thread_id thread);
enum truth matcher_unknown_thread(struct matcher *matcher, const struct trace_file *file);
enum truth matcher_cpu(struct matcher *matcher, cpu_index cpu);

/* The life that a tid stands for at the time `start`, or NO_ID. */
thread_id matcher_life_at(struct matcher *matcher, struct life_entry wanted);

/* The time within the range that the matching rows of a lane of intervals cover. */
nanos matcher_time_in(struct matcher *matcher, struct item_lane id);

/* One lane, and what a row of it needs if it is to match. */
struct lane_matcher {
    struct matcher *matcher;
    struct lane_cursor cursor;
    struct subject subject;
    struct row_span in_range; /* no other row matches */
    enum truth truth;         /* of all those */
    struct row_needs needs;
    struct row_span block; /* that was last found worth reading */
};

void lane_matcher_init(struct lane_matcher *lane, struct matcher *matcher, struct item_lane id);
/* Lets lane_matcher_next() also pass over the blocks that hold none of these. */
void lane_matcher_need_tags(struct lane_matcher *lane, struct tag_set tags);
/* A sample matches as its event does, and a flow if both its slices do. */
bool lane_matcher_test(struct lane_matcher *lane, uint32_t index);
/* Takes the first match off one end of `rows`. False when there is none, or on cancellation. */
bool lane_matcher_next(struct lane_matcher *lane, struct row_span *rows, enum direction direction,
                       uint32_t *index);
