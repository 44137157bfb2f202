/* The threads of a trace. A thread is one life of a tid; each has a history of names, and may be
 * known to belong to a process. */
#pragma once

#include "ingest/tracker.h"

enum {
    KERNEL_NAME_LENGTH = 15
};

/* A list of threads may be this much older than the time that it is given. */
#define LIST_LAG SECOND

enum life_phase {
    LIFE_UNBORN, /* forked, and not yet woken or seen to run */
    LIFE_ALIVE,
    LIFE_EXITING, /* past sched_process_exit, but it runs on until its last switch */
    LIFE_DEAD,
};

enum name_source {
    NAME_INHERITED, /* from the parent, at birth */
    NAME_SEEN,      /* in passing, as in sched_switch */
    NAME_STATED,    /* by a list of threads, which takes a while to make */
    NAME_SET,       /* by the event that changes it */
};

/* From a task_rename without a tid, by which a thread renamed itself or a sibling. The name that
 * it has in its next event tells which. */
struct unconfirmed_name {
    uint64_t hash; /* 0 if there is none */
    nanos ts;
    string_id name;
    bool is_likely; /* to be its own, which is assumed if no event tells */
    bool may_be_cut;
};

struct thread_life {
    uint64_t name_hash, former_name_hash; /* 0 if it has no name */
    uint64_t cut_name_hash;               /* of as much of the name as the kernel keeps */
    uint64_t comm_hash;  /* of a field that held the present name; 0 if none has been seen */
    nanos renamed_at;    /* by NAME_SET; NO_TIME if never */
    int64_t claimed_pid; /* what its markers say; NO_NUMBER if it wrote none */
    struct unconfirmed_name unconfirmed;
    thread_id last_clone;    /* the latest thread that it started in its own process, or NO_ID */
    type_id fork_event_type; /* the type of the last event that told of its birth */
    uint8_t phase;           /* an enum life_phase */
    bool name_may_be_cut;    /* it fills the kernel's room */
    bool is_compat;          /* it makes 32-bit system calls on a 64-bit kernel */
    bool is_in_execve;       /* past sched_process_exec, and not yet back from the system call */
    bool awaits_wakeup; /* born, and its sched_wakeup_new may still come, even after it has run */
};

/* A CPU's current thread, going by the tid of its last record. */
struct cpu_current {
    int64_t tid;
    thread_id thread; /* NO_ID before the CPU's first event */
    thread_id idle;
};

/* A thread that was found by its pid and tid together. */
struct pair_thread {
    int64_t pid, tid;
    thread_id thread;
    bool is_set;
};

struct suggested_name {
    int64_t tid;
    string_id name;
};

struct threads {
    ARRAY(struct thread_life) lives; /* by thread_id */
    ARRAY(struct cpu_current) cpus;  /* by cpu_id */
    struct map by_tid;               /* the latest life */
    struct map by_pid;               /* the latest process */
    ARRAY(struct suggested_name) suggestions;
    struct pair_thread last_pair;
};

static inline struct thread *thread_of(const struct ingest *ingest, thread_id thread)
{
    return &ingest->catalog->threads.items[thread];
}

static inline struct thread_life *life_of(const struct ingest *ingest, thread_id thread)
{
    return &ingest->threads->lives.items[thread];
}

void threads_add_cpu(struct ingest *ingest, cpu_id cpu);
/* Adds a thread that threads_find() does not return yet. `idle_cpu` may be NO_ID. */
thread_id threads_add(struct ingest *ingest, int64_t tid, cpu_id idle_cpu);

/* The thread that logged the last record on this one's CPU, if that is all there is to know of who
 * logged this one. Otherwise NO_ID. */
static inline thread_id threads_cached_current(const struct ingest *ingest,
                                               const struct record *record)
{
    if (record->cpu >= ingest->threads->cpus.count)
        return NO_ID;
    const struct cpu_current *current = &ingest->threads->cpus.items[record->cpu];
    return current->tid == record->tid && record->tid != NO_NUMBER && record->pid == NO_NUMBER
               ? current->thread
               : NO_ID;
}

/* A switch says who logs next, which saves looking that up. */
static inline void threads_expect_current(struct ingest *ingest, cpu_id cpu, int64_t tid,
                                          thread_id thread)
{
    struct cpu_current *current = &ingest->threads->cpus.items[cpu];
    /* One that is exiting logs a little more, under a tid that may be another's by now. */
    if (ingest->identity == IDENTITY_KERNEL && life_of(ingest, thread)->phase == LIFE_ALIVE &&
        (current->thread == NO_ID || life_of(ingest, current->thread)->phase == LIFE_ALIVE)) {
        current->tid = tid;
        current->thread = thread;
    }
}

/* The thread that logged a record, or NO_ID. */
thread_id threads_current(struct ingest *ingest, const struct record *record);
/* The latest life of a tid, or NO_ID. */
static inline thread_id threads_find(const struct ingest *ingest, int64_t tid)
{
    return map_get(&ingest->threads->by_tid, (uint64_t)tid);
}

/* The thread with a tid that an event names, added if it is new. It takes the name, if not empty.
 */
thread_id threads_get(struct ingest *ingest, int64_t tid, struct text name, cpu_id cpu);
thread_id threads_get_named_slowly(struct ingest *ingest, const struct event *event, int64_t tid,
                                   size_t comm);

/* The same, with the name that the event has in the field `comm` of its rule. */
static ALWAYS_INLINE thread_id threads_get_named(struct ingest *ingest, const struct event *event,
                                                 int64_t tid, size_t comm)
{
    thread_id thread = tid == 0 ? NO_ID : threads_find(ingest, tid);
    const struct thread_life *life = thread == NO_ID ? NULL : life_of(ingest, thread);
    uint64_t hash = event_comm_hash(event, comm);
    return life && life->phase == LIFE_ALIVE && (hash == life->comm_hash || !hash)
               ? thread
               : threads_get_named_slowly(ingest, event, tid, comm);
}

/* Starts a new life now, and ends the tid's old one if that is still open. */
thread_id threads_begin_life(struct ingest *ingest, int64_t tid);
void threads_end_life(struct ingest *ingest, thread_id thread, enum life_phase phase);
/* Whether it ended so long ago that no more is expected of it. */
bool threads_is_gone(const struct ingest *ingest, thread_id thread);
/* What any CPU logs next under this thread's tid is by the tid's latest life. Accepts NO_ID. */
void threads_forget_current(struct ingest *ingest, thread_id thread);

void threads_name(struct ingest *ingest, thread_id thread, struct text name,
                  enum name_source source);
/* The thread renamed itself or a sibling, and the event does not say which. False if it was, or may
 * well have been, a sibling. */
bool threads_rename_unconfirmed(struct ingest *ingest, thread_id thread, struct text from,
                                struct text to);
/* Its latest such rename was of itself. */
void threads_confirm_rename(struct ingest *ingest, thread_id thread);
void threads_suggest_name(struct ingest *ingest, int64_t tid, struct text name);
/* Gives the suggested names to threads that have none, and the likely ones of those in doubt,
 * without remembering that it did. */
void threads_add_suggested_names(struct ingest *ingest);
