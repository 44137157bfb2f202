/* Turns what perf says of threads into records, for perf.data and for perf script's text alike. It
 * must be told in time order. Forks, names and exits reach the trackers as the kernel's own events
 * would, but are not listed. */
#pragma once

#include "loaders/common/samples.h"

struct moment {
    nanos ts;
    int64_t pid, tid; /* NO_NUMBER if unknown */
    cpu_id cpu;
};

enum {
    TASK_NAME_SIZE = 64
};

struct task {
    char name[TASK_NAME_SIZE];
    bool has_exited;
};

struct thread_records {
    struct sink *sink;
    struct event_builder events;
    struct sample_builder samples;
    bool has_newtask; /* the kernel's own event tells of births */

    ARRAY(struct task) tasks;
    struct map task_of;           /* by tid */
    struct map stand_ins;         /* by a thread's name */
    ARRAY(struct moment) running; /* by CPU, the last switch to a thread */

    ARRAY(struct record) records;
    struct buffer data;
    size_t settled;   /* how many records there were after the last listed event */
    nanos last_event; /* NO_TIME before the first */
};

void thread_records_init(struct thread_records *thread_records, struct sink *sink);
void thread_records_finish(struct thread_records *thread_records);

static inline struct record record_at(enum record_kind kind, struct moment moment)
{
    return (struct record){.ts = moment.ts,
                           .tid = moment.tid,
                           .pid = moment.pid,
                           .cpu = moment.cpu,
                           .kind = (uint8_t)kind};
}

/* A listed event or a sample. Its data is copied. */
void emit_record(struct thread_records *thread_records, const struct record *record);
/* The event, and its sample from the frames that `samples` has been given. */
void emit_sample(struct thread_records *thread_records, struct record event,
                 struct sample_facts facts);

void emit_fork(struct thread_records *thread_records, struct moment parent, int64_t pid,
               int64_t tid);
void emit_name(struct thread_records *thread_records, struct moment thread, struct text name);
/* The name that perf script prints beside an event, which is mostly no news. */
void emit_sighting(struct thread_records *thread_records, struct moment thread, struct text name);
/* Whether an event would be on no row: tid 0 is the idle thread of its CPU. */
static inline bool has_no_row(int64_t pid, int64_t tid, cpu_id cpu)
{
    return cpu == NO_ID && (tid == 0 || (tid == NO_NUMBER && pid == NO_NUMBER));
}

/* For samples without tids: those of one name share a number that no real thread has. */
int64_t thread_records_stand_in(struct thread_records *thread_records, struct text name);
void emit_exit(struct thread_records *thread_records, struct moment thread);

enum switch_kind {
    SWITCH_IN,
    SWITCH_OUT,
    SWITCH_PREEMPTED
};

void emit_switch(struct thread_records *thread_records, struct moment thread,
                 enum switch_kind kind);
/* From `since` until the moment. */
void emit_loss(struct thread_records *thread_records, struct moment moment, nanos since,
               int64_t count);

/* Whether there are records, and they need wait for nothing. */
bool thread_records_is_ready(const struct thread_records *thread_records, size_t wanted);
/* The records so far, valid until the next is told. With `is_last`, nothing more will be. */
struct run thread_records_take(struct thread_records *thread_records, bool is_last);
/* The same, but they are put to the sink. */
void thread_records_put(struct thread_records *thread_records, bool is_last);
