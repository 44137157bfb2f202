/* The runs and thread states that are open, and how they end. The trackers of switches and of
 * wake-ups both work on them. */
#pragma once

#include "ingest/trackers/threads.h"

/* The lane of a thread whose state is unknown, or which is dead. */
#define NO_LANE LANE_TICKS

/* A thread's time on a CPU. It makes a row for each of the two, which therefore agree. */
struct cpu_run {
    thread_id thread; /* NO_ID if unknown */
    nanos since;      /* without a thread, since when that is so */
    nanos seen;       /* when it last logged there, unless it is still the last logger */
    nanos moved_at;   /* when it got another CPU without having left this one; else NO_TIME */
    int64_t priority;
    uint8_t buffer;
};

struct on_cpu {
    struct cpu_run run;
    thread_id former;   /* that left at the last switch */
    bool switched;      /* it has had a switch */
    bool lacks_switch;  /* since its last one */
    bool is_noted;      /* the missing switch has been reported */
    uint64_t name_hash; /* of the thread when it was switched in */
};

struct wakeup {
    event_id event;
    thread_id waker;
    enum waker_context context; /* WAKER_NONE if there was no wake-up */
};

struct open_state {
    nanos since;
    lane_number lane;
    string_id name;
    cpu_id cpu;
    enum edge_flags edges;
    /* While it is runnable, what made it so. Otherwise a waking that came before it had left the
     * CPU: if it then sleeps and no other comes, it was runnable from the switch on. */
    struct wakeup wakeup;
    bool is_for_untraced_cpu; /* woken for a CPU that the recording leaves out */
    bool is_queued;           /* its sched_wakeup has come */
    uint8_t buffer;
};

struct scheduled_thread {
    struct open_state state;
    group_id lanes;
    cpu_id moved_from; /* whose run still waits for its switch out; else NO_ID */
    uint32_t whole_runs, missed_switches;
    uint32_t unseen_runs; /* of which both switches are missing */
    /* For a recording of only some threads. A skipped one has left a CPU without a switch, so it is
     * not among them. A chosen one has a recorded switch with a skipped one, so it is. */
    bool is_skipped, is_chosen;
    bool is_idle;
};

/* What a value of prev_state means. */
struct exit_state {
    string_id name;
    lane_number lane;
};

struct scheduling {
    ARRAY(struct on_cpu) cpus;
    ARRAY(struct scheduled_thread) threads;
    struct map known_states; /* by type and value */
    ARRAY(struct exit_state) exit_states;
    string_id running, runnable;
    uint64_t whole_runs, missed_switches;
    event_id last_switch;
    bool has_unchosen_switch; /* between two skipped threads, so nobody was chosen */
    bool has_whole_switches;  /* so perf's switch_in and switch_out add nothing */
};

static ALWAYS_INLINE struct on_cpu *cpu_state(const struct ingest *ingest, cpu_id cpu)
{
    return &ingest->scheduling->cpus.items[cpu];
}

static ALWAYS_INLINE struct last_logger *last_logger_of(const struct ingest *ingest, cpu_id cpu)
{
    return &ingest->last_loggers.items[cpu];
}

static ALWAYS_INLINE struct scheduled_thread *scheduled(const struct ingest *ingest,
                                                        thread_id thread)
{
    return &ingest->scheduling->threads.items[thread];
}

static ALWAYS_INLINE struct open_state *thread_state(struct ingest *ingest, thread_id thread)
{
    return &scheduled(ingest, thread)->state;
}

static inline bool is_idle(const struct ingest *ingest, thread_id thread)
{
    return scheduled(ingest, thread)->is_idle;
}

/* Whether the state is a CPU's run, and is written as that. */
static inline bool is_on_cpu(const struct open_state *state)
{
    return state->lane == LANE_RUNNING && state->cpu != NO_ID;
}

static inline bool is_asleep(const struct open_state *state)
{
    return state->lane == LANE_SLEEPING || state->lane == LANE_BLOCKED;
}

static inline void begin_state(struct open_state *state, lane_number lane, string_id name,
                               const struct event *event)
{
    state->lane = lane;
    state->name = name;
    state->buffer = event->buffer;
}

static inline void apply_early_waking(struct ingest *ingest, struct open_state *state)
{
    if (is_asleep(state) && state->wakeup.context != WAKER_NONE) {
        state->lane = LANE_RUNNABLE;
        state->name = ingest->scheduling->runnable;
    }
}

static inline nanos last_seen(const struct ingest *ingest, cpu_id cpu)
{
    const struct cpu_run *run = &cpu_state(ingest, cpu)->run;
    const struct last_logger *last_logger = last_logger_of(ingest, cpu);
    return last_logger->thread == run->thread ? last_logger->seen : run->seen;
}

/* Whether all that has been seen since its switch agrees that the run goes on. */
static inline bool last_logger_agrees(const struct ingest *ingest, cpu_id cpu)
{
    return last_logger_of(ingest, cpu)->thread == cpu_state(ingest, cpu)->run.thread;
}

static ALWAYS_INLINE void write_state(struct ingest *ingest, const struct scheduled_thread *thread,
                                      nanos end, enum edge_flags edges)
{
    const struct open_state *state = &thread->state;
    if (state->lane == NO_LANE)
        return;
    bool woken = state->lane == LANE_RUNNABLE && state->wakeup.context != WAKER_NONE;
    *writer_postpone(ingest->writer, thread->lanes, state->lane) = (struct state_row){
        .start = state->since,
        .state = state->name,
        .dur = range_length((struct range){state->since, end}),
        .edges = state->edges | edges,
        .cpu = id_column(state->cpu),
        .waker = id_column(woken ? state->wakeup.waker : NO_ID),
        .waker_context = woken ? state->wakeup.context : WAKER_NONE,
        .wake_event = id_column(woken ? state->wakeup.event : NO_ID),
    };
}

static ALWAYS_INLINE void write_run(struct ingest *ingest, cpu_id cpu, const struct cpu_run *run,
                                    nanos end, string_id end_state, enum edge_flags edges)
{
    const struct scheduled_thread *thread = scheduled(ingest, run->thread);
    nanos dur = range_length((struct range){run->since, end});
    union row row = {.sched = {run->since, run->thread, dur, edges, end_state, run->priority}};
    writer_append(ingest->writer, ingest->catalog->cpus.items[cpu].lanes,
                  thread->is_idle ? LANE_IDLE : LANE_BUSY, SHAPE_SCHED, row.values);
    if (!thread->is_idle)
        *writer_postpone(ingest->writer, thread->lanes, LANE_RUNNING) =
            (struct state_row){run->since, ingest->scheduling->running,
                               dur,        edges,
                               cpu,        id_column(NO_ID),
                               WAKER_NONE, id_column(NO_ID)};
}

/* Leaves the state unknown from `time` on, or from its start if that is later. */
static ALWAYS_INLINE void clear_state(struct open_state *state, nanos time)
{
    *state = (struct open_state){
        .since = MAX(state->since, time), .lane = NO_LANE, .cpu = NO_ID, .buffer = state->buffer};
}

/* Writes the thread's state, and clears it. */
static ALWAYS_INLINE struct open_state *
end_state(struct ingest *ingest, struct scheduled_thread *thread, nanos time, enum edge_flags edges)
{
    if (!is_on_cpu(&thread->state))
        write_state(ingest, thread, time, edges);
    clear_state(&thread->state, time);
    return &thread->state;
}

/* Ends the CPU's run, and leaves unknown who has the CPU. */
void end_run(struct ingest *ingest, cpu_id cpu, nanos time, string_id letters,
             enum edge_flags edges);
void change_last_logger(struct ingest *ingest, cpu_id cpu, thread_id thread);
/* The switch that ended the CPU's run, if it has one, is missing. */
void abandon_run(struct ingest *ingest, cpu_id cpu);
/* A thread's runs are written in order, so one that it has moved from cannot wait any longer. */
void finish_migration(struct ingest *ingest, thread_id thread);

/* As abandon_run, after finish_migration for its thread. */
void abandon_runs(struct ingest *ingest, cpu_id cpu);
/* The thread is on a CPU that it was not seen to get. Nothing says when its state ended. */
void abandon_state(struct ingest *ingest, thread_id thread);

/* A recording may leave out some threads or CPUs on purpose, as with trace-cmd record -P. The rest
 * of this file infers that from the switches that have been missing so far. */

void count_missed_switch(struct ingest *ingest, thread_id thread);
/* From a recorded switch. */
void note_traced_threads(struct ingest *ingest, thread_id prev, thread_id next);

/* A recording that misses more than one switch in this many leaves some out by design. */
#define RARELY 10
/* So many missed switches make a pattern. */
#define SEVERAL 4

/* As with trace-cmd record -P, each switch is to or from a chosen thread. */
static ALWAYS_INLINE bool is_selective(const struct scheduling *scheduling)
{
    return scheduling->missed_switches >= SEVERAL && !scheduling->has_unchosen_switch &&
           scheduling->missed_switches * RARELY > scheduling->whole_runs;
}

/* Whether a wait or a sleep of the thread may hide a whole run, which leaves no sign. */
static ALWAYS_INLINE bool may_run_unseen(const struct scheduling *all,
                                         const struct scheduled_thread *own)
{
    return own->state.is_for_untraced_cpu || (is_selective(all) && !own->is_chosen) ||
           (own->unseen_runs > 1 && (uint64_t)own->unseen_runs * RARELY > own->whole_runs);
}

/* Whether its run may hide those of others, which came and went unseen. */
static ALWAYS_INLINE bool may_hide_runs(const struct scheduling *all,
                                        const struct scheduled_thread *own)
{
    return own->is_idle && is_selective(all) && own->missed_switches >= 2 * SEVERAL;
}

/* Whether the recording can be relied on to have the thread's next switch, going by its past. */
bool is_followed(struct ingest *ingest, thread_id thread);
