#include "ingest/scheduling.h"

#include "ingest/gaps.h"
#include "ingest/interrupts.h"
#include "ingest/problems.h"
#include "ingest/threads.h"

/* The lane of a thread whose state is unknown, or which is dead. */
#define NO_LANE LANE_TICKS
/* LTTng takes this much off the kernel's priorities. */
#define LTTNG_PRIORITY_BASE 100

/* How far two CPUs may disagree on the time. */
#define CLOCK_SKEW (100 * MICROSECOND)
/* A thread goes on logging for a moment after its switch, until the next one has the registers. */
#define SWITCH_TAIL (100 * MICROSECOND)
/* A recording that misses more than one switch in this many leaves some out by design. */
#define RARELY 10
/* So many missed switches make a pattern. */
#define SEVERAL 4

/* A thread's time on a CPU. It makes a row for each of the two, which therefore agree. */
struct cpu_run {
    thread_id thread; /* NO_ID if unknown */
    nanos since;      /* without a thread, since when that is so */
    nanos seen;       /* when it last logged there, unless it is still the witness */
    nanos moved_at;   /* when it got another CPU without having left this one; else NO_TIME */
    int64_t priority;
    uint8_t buffer;
};

struct on_cpu {
    struct cpu_run run;
    thread_id former;   /* that left at the last switch */
    bool switched;      /* ever */
    bool lacks_switch;  /* since its last one */
    bool is_noted;      /* that lack */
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
    bool is_out_of_sight; /* woken for a CPU that the recording leaves out */
    bool is_queued;       /* its sched_wakeup has come */
    uint8_t buffer;
};

struct scheduled_thread {
    struct open_state state;
    cpu_id moved_from; /* whose run still waits for its switch out; else NO_ID */
    uint32_t whole_runs, missed_switches;
    uint32_t unseen_runs; /* of which both switches are missing */
    /* If the recording follows only some threads, then not this one, as it has left a CPU unseen;
     * and surely this one, as it has been seen to switch with such a thread. */
    bool is_skipped, is_chosen;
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
    bool has_whole_switches;  /* which say all that their halves do */
};

void scheduling_add_cpu(struct ingest *ingest)
{
    array_push(
        &ingest->scheduling->cpus,
        (struct on_cpu){{NO_ID, NO_TIME, NO_TIME, NO_TIME, NO_PRIORITY, 0}, .former = NO_ID});
    array_push(&ingest->witnesses, (struct witness){NO_ID, NO_TIME, NO_TIME});
}

static ALWAYS_INLINE struct on_cpu *cpu_state(const struct ingest *ingest, cpu_id cpu)
{
    return &ingest->scheduling->cpus.items[cpu];
}

static ALWAYS_INLINE struct witness *witness_of(const struct ingest *ingest, cpu_id cpu)
{
    return &ingest->witnesses.items[cpu];
}

thread_id scheduling_on_cpu(struct ingest *ingest, cpu_id cpu, nanos *since)
{
    *since = cpu_state(ingest, cpu)->run.since;
    return cpu_state(ingest, cpu)->run.thread;
}

static NEVER_INLINE void add_threads(struct scheduling *scheduling, thread_id last)
{
    while (scheduling->threads.count <= last)
        array_push(&scheduling->threads,
                   (struct scheduled_thread){{.since = NO_TIME, .lane = NO_LANE, .cpu = NO_ID},
                                             .moved_from = NO_ID});
}

static ALWAYS_INLINE struct scheduled_thread *scheduled(struct ingest *ingest, thread_id thread)
{
    if (thread >= ingest->scheduling->threads.count)
        add_threads(ingest->scheduling, (thread_id)ingest->catalog->threads.count - 1);
    return &ingest->scheduling->threads.items[thread];
}

static ALWAYS_INLINE struct open_state *thread_state(struct ingest *ingest, thread_id thread)
{
    return &scheduled(ingest, thread)->state;
}

static bool is_idle(const struct ingest *ingest, thread_id thread)
{
    return thread_of(ingest, thread)->idle_cpu != NO_ID;
}

static void write_state(struct ingest *ingest, thread_id thread, const struct open_state *state,
                        nanos end, enum edge_flags edges)
{
    if (state->lane == NO_LANE)
        return;
    bool woken = state->lane == LANE_RUNNABLE && state->wakeup.context != WAKER_NONE;
    *writer_postpone(ingest->writer, thread_of(ingest, thread)->lanes, state->lane) =
        (struct state_row){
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
    nanos dur = range_length((struct range){run->since, end});
    union row row = {.sched = {run->since, run->thread, dur, edges, end_state, run->priority}};
    bool idle = is_idle(ingest, run->thread);
    writer_append(ingest->writer, ingest->catalog->cpus.items[cpu].lanes,
                  idle ? LANE_IDLE : LANE_BUSY, SHAPE_SCHED, row.values);
    if (!idle)
        *writer_postpone(ingest->writer, thread_of(ingest, run->thread)->lanes, LANE_RUNNING) =
            (struct state_row){run->since, ingest->scheduling->running,
                               dur,        edges,
                               cpu,        id_column(NO_ID),
                               WAKER_NONE, id_column(NO_ID)};
}

/* Whether the state is a CPU's run, and is written as that. */
static bool is_on_cpu(const struct open_state *state)
{
    return state->lane == LANE_RUNNING && state->cpu != NO_ID;
}

/* Ends the thread's state at `time`, or at its start if that is later, and leaves it unknown. */
static struct open_state *end_state(struct ingest *ingest, thread_id thread, nanos time,
                                    enum edge_flags edges)
{
    struct open_state *state = thread_state(ingest, thread);
    if (!is_on_cpu(state))
        write_state(ingest, thread, state, time, edges);
    *state = (struct open_state){
        .since = MAX(state->since, time), .lane = NO_LANE, .cpu = NO_ID, .buffer = state->buffer};
    return state;
}

static void begin_state(struct open_state *state, lane_number lane, string_id name,
                        const struct event *event)
{
    state->lane = lane;
    state->name = name;
    state->buffer = event->buffer;
}

/* Ends the CPU's run, and leaves unknown who has the CPU. */
static ALWAYS_INLINE void end_run(struct ingest *ingest, cpu_id cpu, nanos time, string_id letters,
                                  enum edge_flags edges)
{
    struct cpu_run *run = &cpu_state(ingest, cpu)->run;
    write_run(ingest, cpu, run, time, letters, edges);
    if (run->moved_at == NO_TIME)
        end_state(ingest, run->thread, time, edges);
    else
        scheduled(ingest, run->thread)->moved_from = NO_ID;
    run->thread = NO_ID;
    run->since = MAX(run->since, time);
}

static nanos last_seen(const struct ingest *ingest, cpu_id cpu)
{
    const struct cpu_run *run = &cpu_state(ingest, cpu)->run;
    const struct witness *witness = witness_of(ingest, cpu);
    return witness->thread == run->thread ? witness->seen : run->seen;
}

/* Whether all that has been seen since its switch agrees that the run goes on. */
static bool is_undisputed(const struct ingest *ingest, cpu_id cpu)
{
    return witness_of(ingest, cpu)->thread == cpu_state(ingest, cpu)->run.thread;
}

static void change_witness(struct ingest *ingest, cpu_id cpu, thread_id thread)
{
    cpu_state(ingest, cpu)->run.seen = last_seen(ingest, cpu);
    *witness_of(ingest, cpu) = (struct witness){thread, ingest->now, ingest->now};
}

static void count_missed_switch(struct ingest *ingest, thread_id thread)
{
    scheduled(ingest, thread)->missed_switches++;
    ingest->scheduling->missed_switches++;
}

/* Only a CPU that goes on logging has a problem: recorders stop one CPU after another. */
static NEVER_INLINE void note_missing_switch(struct ingest *ingest, struct on_cpu *on)
{
    if (!on->is_noted)
        problems_note(ingest, "missing_switch",
                      "context switches are missing, so the time around them is unknown");
    on->is_noted = true;
}

/* The switch that ended the CPU's run, if it has one, is missing. */
static void abandon_run(struct ingest *ingest, cpu_id cpu)
{
    struct on_cpu *on = cpu_state(ingest, cpu);
    thread_id thread = on->run.thread;
    if (thread == NO_ID)
        return;
    /* perf stops following a thread as it exits. */
    on->lacks_switch =
        ingest->scheduling->has_whole_switches || life_of(ingest, thread)->phase < LIFE_EXITING;
    if (on->lacks_switch)
        count_missed_switch(ingest, thread);
    scheduled(ingest, thread)->is_skipped |= on->lacks_switch;
    end_run(ingest, cpu, last_seen(ingest, cpu), 0, END_UNKNOWN);
    if (witness_of(ingest, cpu)->thread == thread)
        change_witness(ingest, cpu, NO_ID);
}

/* A thread's runs are written in order, so one that it has moved from cannot wait any longer. */
static ALWAYS_INLINE void settle_move(struct ingest *ingest, thread_id thread)
{
    if (scheduled(ingest, thread)->moved_from != NO_ID)
        abandon_run(ingest, scheduled(ingest, thread)->moved_from);
}

static void abandon_runs(struct ingest *ingest, cpu_id cpu)
{
    if (cpu_state(ingest, cpu)->run.thread != NO_ID)
        settle_move(ingest, cpu_state(ingest, cpu)->run.thread);
    abandon_run(ingest, cpu);
}

/* The thread is on a CPU that it was not seen to get. Nothing says when its state ended. */
static void abandon_state(struct ingest *ingest, thread_id thread)
{
    settle_move(ingest, thread);
    struct open_state *state = thread_state(ingest, thread);
    if (is_on_cpu(state))
        abandon_run(ingest, state->cpu);
    else
        end_state(ingest, thread, state->since, END_UNKNOWN);
}

/* As with trace-cmd record -P, each switch is to or from a chosen thread. */
static bool is_selective(const struct scheduling *scheduling)
{
    return scheduling->missed_switches >= SEVERAL && !scheduling->has_unchosen_switch &&
           scheduling->missed_switches * RARELY > scheduling->whole_runs;
}

static void learn_choice(struct ingest *ingest, thread_id prev, thread_id next)
{
    bool skips_prev = scheduled(ingest, prev)->is_skipped;
    bool skips_next = scheduled(ingest, next)->is_skipped;
    ingest->scheduling->has_unchosen_switch |= skips_prev && skips_next;
    scheduled(ingest, prev)->is_chosen |= skips_next;
    scheduled(ingest, next)->is_chosen |= skips_prev;
}

/* Whether a wait or a sleep of the thread may hide a whole run, which leaves no sign. */
static ALWAYS_INLINE bool may_run_unseen(struct ingest *ingest, thread_id thread)
{
    const struct scheduled_thread *own = scheduled(ingest, thread);
    return own->state.is_out_of_sight || (is_selective(ingest->scheduling) && !own->is_chosen) ||
           (own->unseen_runs > 1 && (uint64_t)own->unseen_runs * RARELY > own->whole_runs);
}

/* Whether the run may hide those of others, which came and went unseen. */
static bool may_hide_runs(struct ingest *ingest, thread_id thread)
{
    return is_selective(ingest->scheduling) && is_idle(ingest, thread) &&
           scheduled(ingest, thread)->missed_switches >= 2 * SEVERAL;
}

static bool is_asleep(const struct open_state *state)
{
    return state->lane == LANE_SLEEPING || state->lane == LANE_BLOCKED;
}

static void apply_early_waking(struct ingest *ingest, struct open_state *state)
{
    if (is_asleep(state) && state->wakeup.context != WAKER_NONE) {
        state->lane = LANE_RUNNABLE;
        state->name = ingest->scheduling->runnable;
    }
}

enum {
    NEXT_TID,
    PREV_STATE,
    PREV_TID,
    PREV_NAME,
    NEXT_NAME,
    PREV_PRIORITY,
    NEXT_PRIORITY,
    LTTNG_TID /* which no other recorder has */
};

/* The bits differ between kernels, so the letters come from the event's own print format. */
static NEVER_INLINE struct exit_state learn_exit_state(struct ingest *ingest,
                                                       const struct event *event)
{
    struct buffer letters = {0};
    int64_t bits = event_integer(event, PREV_STATE);
    if (bits == NO_NUMBER)
        buffer_add(&letters, event_string(event, PREV_STATE));
    else if (!print_label(event->type, event->fields[PREV_STATE], event->payload,
                          (struct kernel_tables){0}, &letters))
        letters.size = 0;
    if (!letters.size)
        buffer_add_string(&letters, bits == 0 ? "R" : bits == 1 ? "S" : bits == 2 ? "D" : "?");
    const char *name = buffer_string(&letters);
    struct exit_state state = {writer_string(ingest->writer, buffer_text(&letters)), LANE_SLEEPING};
    if (name[0] == 'R' || strchr(name, '+'))
        state.lane = LANE_RUNNABLE;
    else if (strchr("XZx", name[0]))
        state.lane = NO_LANE;
    else if (name[0] == 'D' && !strchr(name, 'N')) /* D|N is how older kernels print I */
        state.lane = LANE_BLOCKED;
    buffer_finish(&letters);
    return state;
}

static struct exit_state exit_state_of(struct ingest *ingest, const struct event *event)
{
    struct scheduling *scheduling = ingest->scheduling;
    int64_t bits = event_integer(event, PREV_STATE);
    uint64_t value =
        bits == NO_NUMBER ? text_hash(event_string(event, PREV_STATE)) : (uint64_t)bits;
    uint64_t key = (uint64_t)event->type_id << 32 | (uint32_t)value;
    uint32_t known = map_get(&scheduling->known_states, key);
    if (known == NO_ID) {
        known = (uint32_t)scheduling->exit_states.count;
        map_put(&scheduling->known_states, key, known);
        array_push(&scheduling->exit_states, learn_exit_state(ingest, event));
    }
    return scheduling->exit_states.items[known];
}

static int64_t priority_of(const struct event *event, size_t field)
{
    int64_t priority;
    if (!field_read_integer(event->fields[field], event->payload, &priority))
        return NO_PRIORITY;
    return event->fields[LTTNG_TID] ? nanos_add(priority, LTTNG_PRIORITY_BASE) : priority;
}

/* A thread whose switch in was not seen has been running at least since it has been logging. */
static NEVER_INLINE void begin_unseen_run(struct ingest *ingest, const struct event *event,
                                          thread_id thread)
{
    struct on_cpu *on = cpu_state(ingest, event->cpu);
    abandon_runs(ingest, event->cpu);
    abandon_state(ingest, thread);
    scheduled(ingest, thread)->missed_switches += on->lacks_switch;
    const struct witness *witness = witness_of(ingest, event->cpu);
    struct open_state *state = thread_state(ingest, thread);
    bool was_elsewhere = on->lacks_switch && state->since > witness->since;
    nanos since = witness->thread == thread && !was_elsewhere ? witness->since : event->ts;
    since = MAX(since, gaps_cpu_known_since(ingest, event->cpu, event->buffer));
    since = MAX(since, MAX(on->run.since, state->since));
    on->run = (struct cpu_run){
        thread, since, event->ts, NO_TIME, priority_of(event, PREV_PRIORITY), event->buffer};
    state->lane = LANE_RUNNING;
    state->cpu = event->cpu;
}

/* False if the thread has since been seen to get another CPU, whose clock is a little behind. */
static ALWAYS_INLINE bool leave_cpu(struct ingest *ingest, const struct event *event,
                                    thread_id thread, string_id letters)
{
    const struct cpu_run *run = &cpu_state(ingest, event->cpu)->run;
    if (run->thread == thread && may_hide_runs(ingest, thread)) {
        end_run(ingest, event->cpu, run->since, 0, END_UNKNOWN);
        witness_of(ingest, event->cpu)->thread = NO_ID;
    }
    if (run->thread == thread && run->moved_at == NO_TIME) {
        settle_move(ingest, thread);
        end_run(ingest, event->cpu, event->ts, letters, EDGES_KNOWN);
        scheduled(ingest, thread)->whole_runs++;
        ingest->scheduling->whole_runs++;
    } else if (run->thread == thread && nanos_sub(event->ts, run->moved_at) < CLOCK_SKEW) {
        end_run(ingest, event->cpu, run->moved_at, letters, END_UNKNOWN);
        return false;
    } else {
        begin_unseen_run(ingest, event, thread);
        end_run(ingest, event->cpu, event->ts, letters, START_UNKNOWN);
    }
    return true;
}

static void leave_unknown_cpu(struct ingest *ingest, const struct event *event, thread_id thread)
{
    struct open_state *state = thread_state(ingest, thread);
    settle_move(ingest, thread);
    if (state->lane != LANE_RUNNING || is_on_cpu(state)) {
        abandon_state(ingest, thread);
        begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
        state->since = MAX(state->since, event->ts);
        state->edges = START_UNKNOWN;
    }
    end_state(ingest, thread, event->ts, EDGES_KNOWN);
}

static void stop_running(struct ingest *ingest, const struct event *event, thread_id thread)
{
    struct exit_state exit = exit_state_of(ingest, event);
    struct open_state *state = thread_state(ingest, thread);
    struct wakeup early = state->lane == LANE_RUNNING ? state->wakeup : (struct wakeup){0};
    if (event->cpu == NO_ID)
        leave_unknown_cpu(ingest, event, thread);
    else if (!leave_cpu(ingest, event, thread, exit.name) || is_idle(ingest, thread))
        return;
    state = thread_state(ingest, thread);
    begin_state(state, exit.lane, exit.name, event);
    if (is_asleep(state))
        state->wakeup = early;
    if (exit.lane == NO_LANE)
        threads_end_life(ingest, thread, LIFE_DEAD);
}

/* Whether its switch out is missing, or only late, shows at the next thing that its CPU logs. */
static NEVER_INLINE void move_while_running(struct ingest *ingest, thread_id thread)
{
    settle_move(ingest, thread);
    const struct open_state *state = thread_state(ingest, thread);
    if (!is_on_cpu(state)) {
        count_missed_switch(ingest, thread);
        abandon_state(ingest, thread);
        return;
    }
    scheduled(ingest, thread)->moved_from = state->cpu;
    cpu_state(ingest, state->cpu)->run.moved_at = ingest->now;
    if (is_undisputed(ingest, state->cpu))
        change_witness(ingest, state->cpu, NO_ID);
}

/* `thread` has the CPU from now on, or nobody that is known. */
static ALWAYS_INLINE void give_cpu(struct ingest *ingest, const struct event *event,
                                   thread_id former, thread_id thread)
{
    struct on_cpu *on = cpu_state(ingest, event->cpu);
    if (on->lacks_switch)
        note_missing_switch(ingest, on);
    *on = (struct on_cpu){
        {thread, event->ts, event->ts, NO_TIME, priority_of(event, NEXT_PRIORITY), event->buffer},
        .former = former,
        .switched = true,
        .name_hash = thread == NO_ID ? 0 : life_of(ingest, thread)->name_hash};
    *witness_of(ingest, event->cpu) = (struct witness){thread, event->ts, event->ts};
}

static void start_running(struct ingest *ingest, const struct event *event, thread_id former,
                          thread_id thread)
{
    if (event->cpu != NO_ID && cpu_state(ingest, event->cpu)->run.thread != NO_ID)
        abandon_runs(ingest, event->cpu);
    if (thread_state(ingest, thread)->lane == LANE_RUNNING)
        move_while_running(ingest, thread);
    else if (may_run_unseen(ingest, thread))
        abandon_state(ingest, thread);
    struct open_state *state = thread_state(ingest, thread);
    apply_early_waking(ingest, state);
    if (state->lane == LANE_RUNNABLE)
        state->cpu = event->cpu;
    end_state(ingest, thread, event->ts, EDGES_KNOWN);
    begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
    state->cpu = event->cpu;
    if (event->cpu != NO_ID)
        give_cpu(ingest, event, former, thread);
}

/* Whether the record proves that the thread has its CPU, against what the switches say. */
static bool is_proof(const struct ingest *ingest, const struct record *record, thread_id thread)
{
    const struct on_cpu *on = cpu_state(ingest, record->cpu);
    /* A sample may have a container's tid, and a program may move while it writes an event. */
    if (record->event.is_sampled || record->event.is_drawn || ingest->lacks_context ||
        ingest->has_made_up_times || thread_of(ingest, thread)->tid < 0)
        return false;
    if (on->switched && record->buffer != on->run.buffer) /* whose clock may be another */
        return false;
    if (thread == on->former && last_seen(ingest, record->cpu) <= on->run.since)
        return false;
    /* One that calls exec logs under the tid of its dead leader before it says so. */
    const struct life *life = life_of(ingest, thread);
    return life->phase < LIFE_EXITING && (on->run.thread == NO_ID || life->announced_by != NO_ID ||
                                          thread_of(ingest, thread)->start < on->run.since);
}

/* Interrupts stay off through a switch. */
static bool is_in_tail(const struct ingest *ingest, const struct record *record)
{
    nanos switched_at = cpu_state(ingest, record->cpu)->run.since;
    return nanos_sub(ingest->now, switched_at) < SWITCH_TAIL ||
           ((record->flags & FLAG_IRQS_OFF) && last_seen(ingest, record->cpu) <= switched_at);
}

void scheduling_change_witness(struct ingest *ingest, const struct record *record, thread_id thread)
{
    if (ingest->scheduling->last_switch == ingest->last_event || record->ts < ingest->now)
        return;
    struct on_cpu *on = cpu_state(ingest, record->cpu);
    bool has_moved = on->run.thread == thread && on->run.moved_at != NO_TIME;
    if (has_moved && nanos_sub(ingest->now, on->run.moved_at) < CLOCK_SKEW)
        return;
    if (thread == on->former && thread != on->run.thread && is_in_tail(ingest, record))
        return;
    if (has_moved)
        abandon_run(ingest, record->cpu);
    if (on->run.thread != thread && is_proof(ingest, record, thread)) {
        abandon_runs(ingest, record->cpu);
        abandon_state(ingest, thread);
        thread_state(ingest, thread)->since = ingest->now;
    }
    if (on->lacks_switch)
        note_missing_switch(ingest, on);
    change_witness(ingest, record->cpu, thread);
}

/* The copy of a switch in another buffer can differ in prev_state, which is read each time. */
static bool has_happened(struct ingest *ingest, const struct event *event)
{
    const struct cpu_run *run = &cpu_state(ingest, event->cpu)->run;
    return run->thread != NO_ID && run->buffer != event->buffer &&
           thread_of(ingest, run->thread)->tid == event_integer(event, NEXT_TID);
}

/* By the time of a thread's last switch, its tid may already be another's. NO_ID if neither the
 * event nor an earlier one tells. */
static thread_id leaving_thread(struct ingest *ingest, const struct event *event)
{
    int64_t tid = event_integer(event, PREV_TID);
    thread_id running = cpu_state(ingest, event->cpu)->run.thread;
    bool is_running = running != NO_ID && thread_of(ingest, running)->tid == tid;
    if (tid == NO_NUMBER || (is_running && life_of(ingest, running)->phase == LIFE_EXITING))
        return running;
    /* The name that it came with is no news, and may be stale: some formats only repeat it. */
    struct bytes name = event_bytes(event, PREV_NAME);
    if (is_running &&
        (tid == 0 || life_is_spelt(life_of(ingest, running), name) ||
         text_hash(bytes_as_string(name)) == cpu_state(ingest, event->cpu)->name_hash))
        name.size = 0;
    return threads_mention_in_field(ingest, tid, name, event->cpu);
}

static enum event_use on_switch(struct ingest *ingest, const struct event *event)
{
    ingest->scheduling->last_switch = event->id;
    if (has_happened(ingest, event))
        return EVENT_USED;
    thread_id prev = leaving_thread(ingest, event);
    thread_id next = threads_mention_in_field(ingest, event_integer(event, NEXT_TID),
                                              event_bytes(event, NEXT_NAME), event->cpu);
    ingest->scheduling->has_whole_switches = true;
    ingest->catalog->overview.has_scheduling = true;
    if (prev != NO_ID)
        gaps_sight(ingest, prev, event->cpu, event->buffer);
    gaps_sight(ingest, next, event->cpu, event->buffer);

    if (prev != NO_ID)
        stop_running(ingest, event, prev);
    if (prev != NO_ID && ingest->scheduling->missed_switches)
        learn_choice(ingest, prev, next);
    start_running(ingest, event, prev, next);
    return EVENT_USED;
}

/* A wake-up tracer ends with the switch that it waited for, after any sched_switch for the same. */
static enum event_use on_tracer_switch(struct ingest *ingest, const struct event *event)
{
    thread_id running = cpu_state(ingest, event->cpu)->run.thread;
    if (running == NO_ID || thread_of(ingest, running)->tid != event_integer(event, NEXT_TID))
        on_switch(ingest, event);
    return EVENT_TICK;
}

/* perf logs a switch in halves, each by its own thread. It may see only some threads, and may not
 * say on which CPU. */
static enum event_use on_switch_out(struct ingest *ingest, const struct event *event)
{
    ingest->scheduling->last_switch = event->id;
    if (ingest->scheduling->has_whole_switches || !event->fields[PREV_STATE])
        return EVENT_USED;
    ingest->catalog->overview.has_scheduling = true;
    stop_running(ingest, event, event->thread);
    if (event->cpu != NO_ID)
        give_cpu(ingest, event, event->thread, NO_ID);
    return EVENT_USED;
}

/* Whether a whole switch has said the same. A recording of one process has them only where that
 * leaves a CPU. In a container, the half has another tid than the whole. */
static bool repeats_switch(struct ingest *ingest, const struct event *event)
{
    if (event->cpu == NO_ID || is_idle(ingest, event->thread))
        return true;
    const struct cpu_run *run = &cpu_state(ingest, event->cpu)->run;
    return (run->thread == event->thread && run->moved_at == NO_TIME) ||
           (thread_state(ingest, event->thread)->since == NO_TIME &&
            nanos_sub(event->ts, run->since) < SWITCH_TAIL);
}

static enum event_use on_switch_in(struct ingest *ingest, const struct event *event)
{
    ingest->scheduling->last_switch = event->id;
    if (ingest->scheduling->has_whole_switches && repeats_switch(ingest, event))
        return EVENT_USED;
    ingest->catalog->overview.has_scheduling = true;
    start_running(ingest, event, NO_ID, event->thread);
    return EVENT_USED;
}

enum {
    WOKEN_TID,
    WOKEN_NAME,
    WOKEN_CPU,
    WOKEN_SUCCESS /* in old kernels, 0 if it was awake */
};

/* Inside an interrupt, the thread that logs a wake-up merely happened to be there. */
static ALWAYS_INLINE struct wakeup wakeup_by(struct ingest *ingest, const struct event *event)
{
    /* It is logged with irqs off, so it has no flags only where none were recorded. */
    uint16_t flags =
        event->flags || event->cpu == NO_ID
            ? event->flags
            : interrupts_open_since(ingest, event->cpu, cpu_state(ingest, event->cpu)->run.since);
    if (flags & (FLAG_HARDIRQ | FLAG_NMI))
        return (struct wakeup){event->id, NO_ID, WAKER_IRQ};
    if (flags & FLAG_SOFTIRQ)
        return (struct wakeup){event->id, NO_ID, WAKER_SOFTIRQ};
    return (struct wakeup){event->id, event->thread, WAKER_TASK};
}

/* The state of the thread that the event wakes, or NULL. */
static struct open_state *woken_state(struct ingest *ingest, const struct event *event,
                                      thread_id *thread)
{
    if (event_integer(event, WOKEN_TID) == 0)
        return NULL;
    *thread = threads_mention_in_field(ingest, event_integer(event, WOKEN_TID),
                                       event_bytes(event, WOKEN_NAME), event->cpu);
    gaps_sight(ingest, *thread, NO_ID, event->buffer);
    return thread_state(ingest, *thread);
}

/* Whether the event sends its thread to a CPU that the recording seems to leave out. */
static bool sends_out_of_sight(const struct ingest *ingest, const struct event *event)
{
    int64_t cpu = ingest->scheduling->missed_switches ? event_integer(event, WOKEN_CPU) : NO_NUMBER;
    return cpu >= 0 && ((uint64_t)cpu >= ingest->catalog->cpus.count ||
                        ingest->catalog->cpus.items[cpu].first == NO_TIME);
}

static void make_runnable(struct ingest *ingest, const struct event *event, thread_id thread)
{
    if (may_run_unseen(ingest, thread))
        abandon_state(ingest, thread);
    struct open_state *state = end_state(ingest, thread, event->ts, EDGES_KNOWN);
    begin_state(state, LANE_RUNNABLE, ingest->scheduling->runnable, event);
    state->wakeup = wakeup_by(ingest, event);
    state->is_out_of_sight = sends_out_of_sight(ingest, event);
}

/* A thread is woken once for each sleep, so it has run and slept unseen. */
static void wake_again(struct ingest *ingest, const struct event *event, thread_id thread)
{
    if (thread_state(ingest, thread)->since >= ingest->gaps->latest_end) {
        count_missed_switch(ingest, thread);
        scheduled(ingest, thread)->unseen_runs++;
    }
    abandon_state(ingest, thread);
    make_runnable(ingest, event, thread);
}

static enum event_use on_waking(struct ingest *ingest, const struct event *event)
{
    thread_id thread;
    struct open_state *state = woken_state(ingest, event, &thread);
    if (!state)
        return EVENT_TICK;
    if (state->lane == LANE_RUNNING)
        state->wakeup = wakeup_by(ingest, event);
    else if (state->lane != LANE_RUNNABLE)
        make_runnable(ingest, event, thread);
    else if (state->wakeup.context != WAKER_NONE && state->buffer == event->buffer)
        wake_again(ingest, event, thread);
    return EVENT_TICK;
}

/* The end of a wake-up. It counts as its start only where sched_waking was not recorded. */
static enum event_use on_wakeup(struct ingest *ingest, const struct event *event)
{
    thread_id thread;
    struct open_state *state = woken_state(ingest, event, &thread);
    if (!state)
        return EVENT_TICK;
    apply_early_waking(ingest, state);
    if (state->lane == LANE_RUNNING)
        state->wakeup.context = WAKER_NONE; /* it will not sleep after all */
    else if (state->lane != LANE_RUNNABLE)
        make_runnable(ingest, event, thread);
    else if (state->is_queued && state->buffer == event->buffer &&
             event_integer(event, WOKEN_SUCCESS) != 0)
        wake_again(ingest, event, thread);
    state->is_queued = state->lane == LANE_RUNNABLE && state->wakeup.context != WAKER_NONE;
    return EVENT_TICK;
}

/* A wake-up tracer begins with this, beside any events for the same wake-up. */
static enum event_use on_tracer_wakeup(struct ingest *ingest, const struct event *event)
{
    thread_id thread;
    const struct open_state *state = woken_state(ingest, event, &thread);
    if (state && state->lane != LANE_RUNNING && state->lane != LANE_RUNNABLE)
        make_runnable(ingest, event, thread);
    return EVENT_TICK;
}

static enum event_use on_migration(struct ingest *ingest, const struct event *event)
{
    thread_id thread = sends_out_of_sight(ingest, event)
                           ? threads_find(ingest, event_integer(event, WOKEN_TID))
                           : NO_ID;
    if (thread != NO_ID && thread_state(ingest, thread)->lane == LANE_RUNNABLE)
        thread_state(ingest, thread)->is_out_of_sight = true;
    return EVENT_TICK;
}

/* Where forks are not recorded, this is the only sign that a tid has been reused. */
static enum event_use on_wakeup_new(struct ingest *ingest, const struct event *event)
{
    int64_t tid = event_integer(event, WOKEN_TID);
    thread_id thread = threads_find(ingest, tid);
    if (thread != NO_ID && life_of(ingest, thread)->awaits_wakeup)
        life_of(ingest, thread)->awaits_wakeup = false;
    else if (tid != 0)
        threads_name(ingest, threads_begin_life(ingest, tid), event_string(event, WOKEN_NAME),
                     NAME_INHERITED);
    return on_waking(ingest, event);
}

static void lose_thread(struct ingest *ingest, struct loss loss)
{
    const struct open_state *state = thread_state(ingest, loss.thread);
    if (state->buffer != loss.buffer || is_on_cpu(state))
        return;
    settle_move(ingest, loss.thread);
    end_state(ingest, loss.thread, loss.since, END_UNKNOWN);
}

/* Whether the recording can be relied on to have the thread's next switch, going by its past. */
static bool is_followed(struct ingest *ingest, thread_id thread)
{
    const struct scheduling *all = ingest->scheduling;
    const struct scheduled_thread *own = scheduled(ingest, thread);
    if (may_run_unseen(ingest, thread))
        return false;
    if (own->whole_runs || own->missed_switches || is_asleep(&own->state))
        return (uint64_t)own->missed_switches * RARELY <= own->whole_runs;
    return ingest->catalog->overview.has_scheduling &&
           all->missed_switches * RARELY <= all->whole_runs;
}

/* How long the CPU's run is known to go on, if no switch has ended it by `limit`. */
static nanos run_known_until(struct ingest *ingest, cpu_id cpu, nanos limit)
{
    return is_undisputed(ingest, cpu) && is_followed(ingest, cpu_state(ingest, cpu)->run.thread)
               ? limit
               : last_seen(ingest, cpu);
}

static void lose_cpu(struct ingest *ingest, cpu_id cpu, uint8_t buffer, nanos since)
{
    struct on_cpu *on = cpu_state(ingest, cpu);
    if (on->run.buffer != buffer)
        return;
    if (on->run.thread != NO_ID && on->run.moved_at == NO_TIME)
        settle_move(ingest, on->run.thread);
    if (on->run.thread != NO_ID)
        end_run(ingest, cpu, run_known_until(ingest, cpu, since), 0, END_UNKNOWN);
    on->run.since = MAX(on->run.since, since);
    on->former = NO_ID;
    on->lacks_switch = on->is_noted = false;
    change_witness(ingest, cpu, NO_ID);
}

static void replace_thread(struct ingest *ingest, thread_id old, thread_id new,
                           const struct event *event)
{
    struct cpu_run *run = event->cpu == NO_ID ? NULL : &cpu_state(ingest, event->cpu)->run;
    if (!run || run->thread != old || run->moved_at != NO_TIME || old == new)
        return;
    settle_move(ingest, old);
    abandon_state(ingest, new);
    struct open_state *state = thread_state(ingest, new);
    end_run(ingest, event->cpu, MAX(state->since, thread_of(ingest, new)->start), 0, EDGES_KNOWN);
    run->thread = new;
    state->since = run->since;
    begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
    state->cpu = event->cpu;
    change_witness(ingest, event->cpu, new);
}

/* On a CPU that never switched, the one thread that logged there ran throughout. */
static void write_unswitched(struct ingest *ingest, cpu_id cpu)
{
    const struct witness *witness = witness_of(ingest, cpu);
    thread_id thread = witness->thread;
    if (thread == NO_ID || witness->since > ingest->catalog->cpus.items[cpu].first)
        return;
    const struct open_state *state = thread_state(ingest, thread);
    if (state->lane != NO_LANE || state->since > witness->since || !is_followed(ingest, thread))
        return;
    writer_catch_up(ingest->writer);
    if (writer_lane_end(ingest->writer, thread_of(ingest, thread)->lanes, LANE_RUNNING) <=
        witness->since)
        write_run(ingest, cpu, &(struct cpu_run){thread, witness->since, .priority = NO_PRIORITY},
                  witness->seen, 0, START_UNKNOWN | END_UNKNOWN);
}

static void write_open_runs(struct ingest *ingest, bool moved)
{
    for (cpu_id cpu = 0; cpu < ingest->catalog->cpus.count; cpu++) {
        const struct cpu_run *run = &cpu_state(ingest, cpu)->run;
        if (run->thread == NO_ID || (run->moved_at != NO_TIME) != moved)
            continue;
        nanos limit = gaps_thread_known_until(ingest, run->thread, run->buffer);
        write_run(ingest, cpu, run, run_known_until(ingest, cpu, limit), 0, END_UNKNOWN);
    }
}

/* Whether the thread has been logging on a CPU since its state began. */
static bool has_outlived_state(struct ingest *ingest, thread_id thread, uint8_t buffer)
{
    cpu_id cpu = gaps_last_cpu(ingest, thread, buffer);
    return cpu != NO_ID && witness_of(ingest, cpu)->thread == thread &&
           witness_of(ingest, cpu)->seen > thread_state(ingest, thread)->since;
}

static void write_open(struct ingest *ingest)
{
    write_open_runs(ingest, true);
    write_open_runs(ingest, false);
    for (thread_id thread = 0; thread < ingest->scheduling->threads.count; thread++) {
        const struct open_state *state = thread_state(ingest, thread);
        if (state->lane == NO_LANE || is_on_cpu(state))
            continue;
        bool goes_on =
            is_followed(ingest, thread) && !has_outlived_state(ingest, thread, state->buffer);
        write_state(ingest, thread, state,
                    goes_on ? gaps_thread_known_until(ingest, thread, state->buffer) : state->since,
                    END_UNKNOWN);
    }
    for (cpu_id cpu = 0; cpu < ingest->catalog->cpus.count; cpu++)
        if (!cpu_state(ingest, cpu)->switched)
            write_unswitched(ingest, cpu);
}

static void init(struct ingest *ingest)
{
    ingest->scheduling = NEW(struct scheduling);
    ingest->scheduling->last_switch = NO_ID;
    ingest->scheduling->running = writer_string(ingest->writer, TEXT("Running"));
    ingest->scheduling->runnable = writer_string(ingest->writer, TEXT("R"));
}

static void finish(struct ingest *ingest)
{
    array_finish(&ingest->witnesses);
    array_finish(&ingest->scheduling->cpus);
    array_finish(&ingest->scheduling->threads);
    array_finish(&ingest->scheduling->exit_states);
    map_finish(&ingest->scheduling->known_states);
    free(ingest->scheduling);
}

static const struct rule rules[] = {
    {"*:sched_switch",
     on_switch,
     EVENT_ROLE_SWITCH,
     NEEDS_CPU,
     2,
     {"next_pid", "prev_state", "prev_pid", "prev_comm", "next_comm", "prev_prio", "next_prio",
      "prev_tid"}},
    {"ftrace:context_switch",
     on_tracer_switch,
     EVENT_ROLE_SWITCH,
     NEEDS_CPU,
     1,
     {"next_pid", "prev_state", "prev_pid", NULL, "next_comm", "prev_prio", "next_prio"}},
    {"ftrace:wakeup",
     on_tracer_wakeup,
     EVENT_ROLE_WAKEUP,
     NEEDS_NOTHING,
     1,
     {"next_pid", "next_comm"}},
    {"perf:switch_out",
     on_switch_out,
     EVENT_ROLE_SWITCH_OUT,
     NEEDS_THREAD,
     0,
     {[PREV_STATE] = "state"}},
    {"perf:switch_in", on_switch_in, EVENT_ROLE_SWITCH_IN, NEEDS_THREAD, 0, {0}},
    {"*:sched_migrate_task",
     on_migration,
     EVENT_ROLE_ABOUT_THREAD,
     NEEDS_NOTHING,
     1,
     {"pid", [WOKEN_CPU] = "dest_cpu"}},
    {"*:sched_waking",
     on_waking,
     EVENT_ROLE_WAKEUP,
     NEEDS_NOTHING,
     1,
     {"pid", "comm", "target_cpu"}},
    {"*:sched_wakeup",
     on_wakeup,
     EVENT_ROLE_WAKEUP,
     NEEDS_NOTHING,
     1,
     {"pid", "comm", "target_cpu", "success"}},
    {"*:sched_wakeup_new",
     on_wakeup_new,
     EVENT_ROLE_WAKEUP,
     NEEDS_NOTHING,
     1,
     {"pid", "comm", "target_cpu"}},
    {0},
};

const struct tracker scheduling_tracker = {
    .rules = rules,
    .init = init,
    .finish = finish,
    .lose_thread = lose_thread,
    .lose_cpu = lose_cpu,
    .replace_thread = replace_thread,
    .write_open = write_open,
};
