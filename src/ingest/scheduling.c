#include "ingest/scheduling.h"

#include "ingest/gaps.h"
#include "ingest/interrupts.h"
#include "ingest/problems.h"
#include "ingest/threads.h"

/* The lane of a thread whose state is unknown, or which is dead. */
#define NO_LANE LANE_TICKS
/* LTTng takes this much off the kernel's priorities. */
#define LTTNG_PRIORITY_BASE 100

struct on_cpu {
    thread_id thread; /* NO_ID if unknown */
    nanos since;
    int64_t priority;
    bool switched; /* ever */
    uint8_t buffer;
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
    uint8_t buffer;
};

/* What a value of prev_state means. */
struct exit_state {
    string_id name;
    lane_number lane;
};

struct scheduling {
    ARRAY(struct on_cpu) cpus;
    ARRAY(struct open_state) threads;
    struct map known_states; /* by type and value */
    ARRAY(struct exit_state) exit_states;
    string_id running, runnable;
    bool has_whole_switches; /* which say all that their halves do */
};

static NEVER_INLINE void add_cpus(struct scheduling *scheduling, cpu_id last)
{
    while (scheduling->cpus.count <= last)
        array_push(&scheduling->cpus, (struct on_cpu){.thread = NO_ID, .since = NO_TIME});
}

static ALWAYS_INLINE struct on_cpu *cpu_state(struct ingest *ingest, cpu_id cpu)
{
    if (cpu >= ingest->scheduling->cpus.count)
        add_cpus(ingest->scheduling, cpu);
    return &ingest->scheduling->cpus.items[cpu];
}

thread_id scheduling_on_cpu(struct ingest *ingest, cpu_id cpu, nanos *since)
{
    *since = cpu_state(ingest, cpu)->since;
    return cpu_state(ingest, cpu)->thread;
}

static NEVER_INLINE void add_threads(struct scheduling *scheduling, thread_id last)
{
    while (scheduling->threads.count <= last)
        array_push(&scheduling->threads, (struct open_state){.since = NO_TIME, .lane = NO_LANE});
}

static ALWAYS_INLINE struct open_state *thread_state(struct ingest *ingest, thread_id thread)
{
    if (thread >= ingest->scheduling->threads.count)
        add_threads(ingest->scheduling, thread);
    return &ingest->scheduling->threads.items[thread];
}

static bool is_idle(const struct ingest *ingest, thread_id thread)
{
    return thread_of(ingest, thread)->idle_cpu != NO_ID;
}

static ALWAYS_INLINE void write_run(struct ingest *ingest, cpu_id cpu, struct on_cpu run, nanos end,
                                    string_id end_state, enum edge_flags edges)
{
    union row row = {.sched = {run.since, run.thread, range_length((struct range){run.since, end}),
                               edges, end_state, run.priority}};
    writer_append(ingest->writer, ingest->catalog->cpus.items[cpu].lanes,
                  is_idle(ingest, run.thread) ? LANE_IDLE : LANE_BUSY, SHAPE_SCHED, row.values);
}

/* Ends the CPU's run at a time when it is known to have still been going on. */
static void cut_run(struct ingest *ingest, cpu_id cpu, nanos time)
{
    struct on_cpu *run = cpu_state(ingest, cpu);
    if (run->thread != NO_ID)
        write_run(ingest, cpu, *run, time, 0, END_UNKNOWN);
    run->thread = NO_ID;
    run->since = MAX(run->since, time);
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

/* Ends the thread's state at `time`, or at its start if that is later, and leaves it unknown. */
static struct open_state *end_state(struct ingest *ingest, thread_id thread, nanos time,
                                    enum edge_flags edges)
{
    struct open_state *state = thread_state(ingest, thread);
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
    if (!print_label(event->type, event->fields[PREV_STATE], event->payload,
                     (struct kernel_tables){0}, &letters) ||
        !letters.size)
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
    uint64_t key = (uint64_t)event->type_id << 32 | (uint32_t)event_integer(event, PREV_STATE);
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
static nanos running_since(const struct ingest *ingest, const struct event *event, thread_id thread)
{
    if (event->cpu == NO_ID)
        return event->ts;
    const struct actor *actor = &ingest->threads->actors.items[event->cpu];
    return actor->thread == thread
               ? MAX(actor->since, gaps_cpu_known_since(ingest, event->cpu, event->buffer))
               : event->ts;
}

static void leave_cpu(struct ingest *ingest, const struct event *event, thread_id thread,
                      struct exit_state exit)
{
    struct on_cpu *run = cpu_state(ingest, event->cpu);
    if (run->thread == thread) {
        write_run(ingest, event->cpu, *run, event->ts, exit.name, EDGES_KNOWN);
        return;
    }
    if (run->thread != NO_ID)
        problems_note(ingest, "missing_switch",
                      "a thread left a CPU that another was last seen to get");
    cut_run(ingest, event->cpu, run->since);
    struct on_cpu unseen = {.thread = thread,
                            .since = MAX(run->since, running_since(ingest, event, thread)),
                            .priority = priority_of(event, PREV_PRIORITY)};
    write_run(ingest, event->cpu, unseen, event->ts, exit.name, START_UNKNOWN);
}

static void stop_running(struct ingest *ingest, const struct event *event, thread_id thread,
                         struct exit_state exit)
{
    struct open_state *state = thread_state(ingest, thread);
    /* CPUs disagree slightly on time, so it may seem to have arrived on its next one already. */
    if (state->lane == LANE_RUNNING && state->cpu != event->cpu && state->cpu != NO_ID &&
        cpu_state(ingest, state->cpu)->thread == thread)
        return;
    if (state->lane != LANE_RUNNING) {
        end_state(ingest, thread, state->since, END_UNKNOWN);
        begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
        state->since = MAX(state->since, running_since(ingest, event, thread));
        state->cpu = event->cpu;
        state->edges = START_UNKNOWN;
    }
    struct wakeup early = state->wakeup;
    begin_state(end_state(ingest, thread, event->ts, EDGES_KNOWN), exit.lane, exit.name, event);
    if (is_asleep(state))
        state->wakeup = early;
    if (exit.lane == NO_LANE)
        threads_end_life(ingest, thread, LIFE_DEAD);
}

static void start_running(struct ingest *ingest, const struct event *event, thread_id thread)
{
    struct open_state *state = thread_state(ingest, thread);
    apply_early_waking(ingest, state);
    if (state->lane == LANE_RUNNABLE)
        state->cpu = event->cpu;
    end_state(ingest, thread, event->ts, state->lane == LANE_RUNNING ? END_UNKNOWN : EDGES_KNOWN);
    begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
    state->cpu = event->cpu;
}

/* The copy of a switch in another buffer can differ in prev_state, which is read each time. */
static bool has_happened(struct ingest *ingest, const struct event *event)
{
    const struct on_cpu *run = cpu_state(ingest, event->cpu);
    return run->thread != NO_ID && run->buffer != event->buffer &&
           thread_of(ingest, run->thread)->tid == event_integer(event, NEXT_TID);
}

/* By the time of a thread's last switch, its tid may already be another's. NO_ID if neither the
 * event nor an earlier one tells. */
static thread_id leaving_thread(struct ingest *ingest, const struct event *event)
{
    int64_t tid = event_integer(event, PREV_TID);
    thread_id running = cpu_state(ingest, event->cpu)->thread;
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
    if (has_happened(ingest, event))
        return EVENT_USED;
    thread_id prev = leaving_thread(ingest, event);
    thread_id next = threads_mention_in_field(ingest, event_integer(event, NEXT_TID),
                                              event_bytes(event, NEXT_NAME), event->cpu);
    struct exit_state exit = exit_state_of(ingest, event);
    ingest->scheduling->has_whole_switches = true;
    ingest->catalog->overview.has_scheduling = true;
    if (prev != NO_ID)
        gaps_sight(ingest, prev, event->cpu, event->buffer);
    gaps_sight(ingest, next, event->cpu, event->buffer);

    if (prev != NO_ID)
        leave_cpu(ingest, event, prev, exit);
    *cpu_state(ingest, event->cpu) =
        (struct on_cpu){next, event->ts,     priority_of(event, NEXT_PRIORITY),
                        true, event->buffer, life_of(ingest, next)->name_hash};
    if (prev != NO_ID && !is_idle(ingest, prev))
        stop_running(ingest, event, prev, exit);
    if (!is_idle(ingest, next))
        start_running(ingest, event, next);
    return EVENT_USED;
}

/* perf logs a switch in halves, each by its own thread. It may see only some threads, and may not
 * say on which CPU. */
static enum event_use on_switch_out(struct ingest *ingest, const struct event *event)
{
    if (ingest->scheduling->has_whole_switches || !event->fields[PREV_STATE])
        return EVENT_USED;
    struct exit_state exit = exit_state_of(ingest, event);
    ingest->catalog->overview.has_scheduling = true;
    if (event->cpu != NO_ID) {
        leave_cpu(ingest, event, event->thread, exit);
        *cpu_state(ingest, event->cpu) =
            (struct on_cpu){.thread = NO_ID, .since = event->ts, .switched = true};
    }
    if (!is_idle(ingest, event->thread))
        stop_running(ingest, event, event->thread, exit);
    return EVENT_USED;
}

static enum event_use on_switch_in(struct ingest *ingest, const struct event *event)
{
    if (ingest->scheduling->has_whole_switches)
        return EVENT_USED;
    ingest->catalog->overview.has_scheduling = true;
    if (event->cpu != NO_ID) {
        cut_run(ingest, event->cpu, event->ts);
        *cpu_state(ingest, event->cpu) =
            (struct on_cpu){event->thread, event->ts, NO_PRIORITY, true, event->buffer, 0};
    }
    if (!is_idle(ingest, event->thread))
        start_running(ingest, event, event->thread);
    return EVENT_USED;
}

enum {
    WOKEN_TID,
    WOKEN_NAME
};

/* Inside an interrupt, the thread that logs a wake-up merely happened to be there. */
static ALWAYS_INLINE struct wakeup wakeup_by(struct ingest *ingest, const struct event *event)
{
    /* It is logged with irqs off, so it has no flags only where none were recorded. */
    uint16_t flags =
        event->flags || event->cpu == NO_ID
            ? event->flags
            : interrupts_open_since(ingest, event->cpu, cpu_state(ingest, event->cpu)->since);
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

static void make_runnable(struct ingest *ingest, const struct event *event, thread_id thread)
{
    struct open_state *state = end_state(ingest, thread, event->ts, EDGES_KNOWN);
    begin_state(state, LANE_RUNNABLE, ingest->scheduling->runnable, event);
    state->wakeup = wakeup_by(ingest, event);
}

static enum event_use on_waking(struct ingest *ingest, const struct event *event)
{
    thread_id thread;
    struct open_state *state = woken_state(ingest, event, &thread);
    if (state && state->lane == LANE_RUNNING)
        state->wakeup = wakeup_by(ingest, event);
    else if (state && state->lane != LANE_RUNNABLE)
        make_runnable(ingest, event, thread);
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
    if (thread_state(ingest, loss.thread)->buffer == loss.buffer)
        end_state(ingest, loss.thread, loss.since, END_UNKNOWN);
}

static void lose_cpu(struct ingest *ingest, cpu_id cpu, uint8_t buffer, nanos since)
{
    if (cpu_state(ingest, cpu)->buffer == buffer)
        cut_run(ingest, cpu, since);
}

static void replace_thread(struct ingest *ingest, thread_id old, thread_id new,
                           const struct event *event)
{
    if (event->cpu == NO_ID || cpu_state(ingest, event->cpu)->thread != old)
        return;
    struct on_cpu *run = cpu_state(ingest, event->cpu);
    nanos since = MAX(run->since, thread_of(ingest, new)->start);
    write_run(ingest, event->cpu, *run, since, 0, EDGES_KNOWN);
    run->thread = new;
    run->since = since;
    end_state(ingest, old, since, EDGES_KNOWN);
    struct open_state *state = end_state(ingest, new, since, END_UNKNOWN);
    begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
    state->cpu = event->cpu;
}

/* On a CPU that never switched, the one thread that logged there ran throughout. */
static void write_unswitched(struct ingest *ingest, cpu_id cpu)
{
    const struct actor *actor = &ingest->threads->actors.items[cpu];
    struct range logged = {ingest->catalog->cpus.items[cpu].first,
                           ingest->catalog->cpus.items[cpu].last};
    if (actor->thread == NO_ID || actor->since > logged.start ||
        !ingest->catalog->overview.has_scheduling)
        return;
    struct on_cpu run = {.thread = actor->thread, .since = logged.start, .priority = NO_PRIORITY};
    write_run(ingest, cpu, run, logged.end, 0, START_UNKNOWN | END_UNKNOWN);
    struct open_state state = {.since = logged.start,
                               .lane = LANE_RUNNING,
                               .name = ingest->scheduling->running,
                               .cpu = cpu};
    writer_catch_up(ingest->writer);
    bool seen_elsewhere =
        thread_state(ingest, actor->thread)->since != NO_TIME ||
        writer_lane_rows(ingest->writer, thread_of(ingest, actor->thread)->lanes, LANE_RUNNING);
    if (!is_idle(ingest, actor->thread) && !seen_elsewhere)
        write_state(ingest, actor->thread, &state, logged.end, START_UNKNOWN | END_UNKNOWN);
}

static void write_open(struct ingest *ingest)
{
    for (cpu_id cpu = 0; cpu < ingest->catalog->cpus.count; cpu++) {
        struct on_cpu run = *cpu_state(ingest, cpu);
        if (run.thread != NO_ID)
            write_run(ingest, cpu, run, gaps_thread_known_until(ingest, run.thread, run.buffer), 0,
                      END_UNKNOWN);
        else if (!run.switched)
            write_unswitched(ingest, cpu);
    }
    for (thread_id thread = 0; thread < ingest->scheduling->threads.count; thread++) {
        const struct open_state *state = thread_state(ingest, thread);
        if (state->lane != NO_LANE)
            write_state(ingest, thread, state,
                        gaps_thread_known_until(ingest, thread, state->buffer), END_UNKNOWN);
    }
}

static void init(struct ingest *ingest)
{
    ingest->scheduling = NEW(struct scheduling);
    ingest->scheduling->running = writer_string(ingest->writer, TEXT("Running"));
    ingest->scheduling->runnable = writer_string(ingest->writer, TEXT("R"));
}

static void finish(struct ingest *ingest)
{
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
    {"perf:switch_out",
     on_switch_out,
     EVENT_ROLE_SWITCH_OUT,
     NEEDS_THREAD,
     0,
     {[PREV_STATE] = "state"}},
    {"perf:switch_in", on_switch_in, EVENT_ROLE_SWITCH_IN, NEEDS_THREAD, 0, {0}},
    {"*:sched_waking", on_waking, EVENT_ROLE_WAKEUP, NEEDS_NOTHING, 1, {"pid", "comm"}},
    {"*:sched_wakeup", on_wakeup, EVENT_ROLE_WAKEUP, NEEDS_NOTHING, 1, {"pid", "comm"}},
    {"*:sched_wakeup_new", on_wakeup_new, EVENT_ROLE_WAKEUP, NEEDS_NOTHING, 1, {"pid", "comm"}},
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
