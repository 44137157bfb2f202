#include "ingest/trackers/scheduling/scheduling.h"

#include "ingest/pipeline/problems.h"
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/scheduling/open_states.h"

/* LTTng takes this much off the kernel's priorities. */
#define LTTNG_PRIORITY_BASE 100
/* How far two CPUs may disagree on the time. */
#define CLOCK_SKEW (100 * MICROSECOND)
/* A thread goes on logging for a moment after its switch, until the next one has the registers. */
#define SWITCH_TAIL (100 * MICROSECOND)

void scheduling_add_cpu(struct ingest *ingest)
{
    array_push(
        &ingest->scheduling->cpus,
        (struct on_cpu){{NO_ID, NO_TIME, NO_TIME, NO_TIME, NO_PRIORITY, 0}, .former = NO_ID});
    array_push(&ingest->last_loggers, (struct last_logger){NO_ID, NO_TIME, NO_TIME});
}

thread_id scheduling_on_cpu(struct ingest *ingest, cpu_id cpu, nanos *since)
{
    *since = cpu_state(ingest, cpu)->run.since;
    return cpu_state(ingest, cpu)->run.thread;
}

/* It is reported only once the CPU logs again, because recorders stop one CPU after another. */
static NEVER_INLINE void note_missing_switch(struct ingest *ingest, struct on_cpu *on)
{
    if (!on->is_noted)
        problems_note(ingest, "missing_switch",
                      "context switches are missing, so the time around them is unknown");
    on->is_noted = true;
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

static ALWAYS_INLINE struct exit_state exit_state_of(struct ingest *ingest,
                                                     const struct event *event)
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

static ALWAYS_INLINE int64_t priority_of(const struct event *event, size_t field)
{
    int64_t priority = event_integer(event, field);
    if (priority == NO_NUMBER)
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
    const struct last_logger *last_logger = last_logger_of(ingest, event->cpu);
    struct open_state *state = thread_state(ingest, thread);
    bool was_elsewhere = on->switched && state->since > last_logger->since;
    nanos since = last_logger->thread == thread && !was_elsewhere ? last_logger->since : event->ts;
    since = MAX(since, gaps_cpu_known_since(ingest, event->cpu, event->buffer));
    since = MAX(since, MAX(on->run.since, state->since));
    on->run = (struct cpu_run){
        thread, since, event->ts, NO_TIME, priority_of(event, PREV_PRIORITY), event->buffer};
    state->lane = LANE_RUNNING;
    state->cpu = event->cpu;
}

/* False if the thread has since been seen to get another CPU, whose clock is a little behind. */
static bool leave_cpu(struct ingest *ingest, const struct event *event, thread_id thread,
                      string_id letters)
{
    const struct cpu_run *run = &cpu_state(ingest, event->cpu)->run;
    if (run->thread == thread && may_hide_runs(ingest->scheduling, scheduled(ingest, thread))) {
        end_run(ingest, event->cpu, run->since, 0, END_UNKNOWN);
        last_logger_of(ingest, event->cpu)->thread = NO_ID;
    }
    if (run->thread == thread && run->moved_at == NO_TIME) {
        finish_migration(ingest, thread);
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
    finish_migration(ingest, thread);
    if (state->lane != LANE_RUNNING || is_on_cpu(state)) {
        abandon_state(ingest, thread);
        begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
        state->since = MAX(state->since, event->ts);
        state->edges = START_UNKNOWN;
    }
    end_state(ingest, scheduled(ingest, thread), event->ts, EDGES_KNOWN);
}

/* The thread has left its CPU. `early` is a waking that came before that. */
static ALWAYS_INLINE void begin_exit_state(struct open_state *state, struct exit_state exit,
                                           struct wakeup early, const struct event *event)
{
    begin_state(state, exit.lane, exit.name, event);
    if (is_asleep(state))
        state->wakeup = early;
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
    begin_exit_state(state, exit, early, event);
    if (exit.lane == NO_LANE)
        threads_end_life(ingest, thread, LIFE_DEAD);
}

/* Whether its switch out is missing, or only late, shows at the next thing that its CPU logs. */
static NEVER_INLINE void move_while_running(struct ingest *ingest, thread_id thread)
{
    finish_migration(ingest, thread);
    const struct open_state *state = thread_state(ingest, thread);
    if (!is_on_cpu(state)) {
        count_missed_switch(ingest, thread);
        abandon_state(ingest, thread);
        return;
    }
    scheduled(ingest, thread)->moved_from = state->cpu;
    cpu_state(ingest, state->cpu)->run.moved_at = ingest->now;
    if (last_logger_agrees(ingest, state->cpu))
        change_last_logger(ingest, state->cpu, NO_ID);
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
    *last_logger_of(ingest, event->cpu) = (struct last_logger){thread, event->ts, event->ts};
}

static ALWAYS_INLINE void begin_running(struct ingest *ingest, const struct event *event,
                                        struct scheduled_thread *thread)
{
    struct open_state *state = &thread->state;
    apply_early_waking(ingest, state);
    if (state->lane == LANE_RUNNABLE)
        state->cpu = event->cpu;
    end_state(ingest, thread, event->ts, EDGES_KNOWN);
    begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
    state->cpu = event->cpu;
}

static void start_running(struct ingest *ingest, const struct event *event, thread_id former,
                          thread_id thread)
{
    if (event->cpu != NO_ID && cpu_state(ingest, event->cpu)->run.thread != NO_ID)
        abandon_runs(ingest, event->cpu);
    if (thread_state(ingest, thread)->lane == LANE_RUNNING)
        move_while_running(ingest, thread);
    else if (may_run_unseen(ingest->scheduling, scheduled(ingest, thread)))
        abandon_state(ingest, thread);
    begin_running(ingest, event, scheduled(ingest, thread));
    if (event->cpu != NO_ID)
        give_cpu(ingest, event, former, thread);
}

/* The fast path of stop_running() and start_running(): a live thread ends a whole run, and no
 * switch of either thread seems to be missing. */
static ALWAYS_INLINE bool take_usual_switch(struct ingest *ingest, const struct event *event,
                                            thread_id prev, thread_id next)
{
    struct scheduling *all = ingest->scheduling;
    const struct cpu_run *run = &cpu_state(ingest, event->cpu)->run;
    struct scheduled_thread *leaving = scheduled(ingest, prev), *coming = scheduled(ingest, next);
    if (run->thread != prev || run->moved_at != NO_TIME || leaving->moved_from != NO_ID ||
        coming->state.lane == LANE_RUNNING || may_hide_runs(all, leaving) ||
        may_run_unseen(all, coming))
        return false;
    struct exit_state exit = exit_state_of(ingest, event);
    if (exit.lane == NO_LANE)
        return false;
    struct wakeup early = leaving->state.wakeup;
    write_run(ingest, event->cpu, run, event->ts, exit.name, EDGES_KNOWN);
    clear_state(&leaving->state, event->ts);
    if (!leaving->is_idle)
        begin_exit_state(&leaving->state, exit, early, event);
    leaving->whole_runs++;
    all->whole_runs++;
    if (all->missed_switches)
        note_traced_threads(ingest, prev, next);
    begin_running(ingest, event, coming);
    give_cpu(ingest, event, prev, next);
    return true;
}

static NEVER_INLINE void take_any_switch(struct ingest *ingest, const struct event *event,
                                         thread_id prev, thread_id next)
{
    if (prev != NO_ID)
        stop_running(ingest, event, prev);
    if (prev != NO_ID && ingest->scheduling->missed_switches)
        note_traced_threads(ingest, prev, next);
    start_running(ingest, event, prev, next);
}

/* Whether the record proves that the thread has its CPU, against what the switches say. */
static bool proves_running(const struct ingest *ingest, const struct record *record,
                           thread_id thread)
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
    const struct thread_life *life = life_of(ingest, thread);
    return life->phase < LIFE_EXITING &&
           (on->run.thread == NO_ID || life->fork_event_type != NO_ID ||
            thread_of(ingest, thread)->start < on->run.since);
}

/* Interrupts stay off through a switch. */
static bool is_in_tail(const struct ingest *ingest, const struct record *record)
{
    nanos switched_at = cpu_state(ingest, record->cpu)->run.since;
    return nanos_sub(ingest->now, switched_at) < SWITCH_TAIL ||
           ((record->flags & FLAG_IRQS_OFF) && last_seen(ingest, record->cpu) <= switched_at);
}

void scheduling_change_last_logger(struct ingest *ingest, const struct record *record,
                                   thread_id thread)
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
    if (on->run.thread != thread && proves_running(ingest, record, thread)) {
        abandon_runs(ingest, record->cpu);
        abandon_state(ingest, thread);
        thread_state(ingest, thread)->since = ingest->now;
    }
    if (on->lacks_switch)
        note_missing_switch(ingest, on);
    change_last_logger(ingest, record->cpu, thread);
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
    const struct thread_life *life = is_running ? life_of(ingest, running) : NULL;
    uint64_t comm = event_comm_hash(event, PREV_NAME);
    /* Ignore the name that it had when it was switched in: some formats repeat it after a rename.
     */
    if (!life ||
        (tid != 0 && comm && comm != life->comm_hash &&
         text_hash(event_string(event, PREV_NAME)) != cpu_state(ingest, event->cpu)->name_hash))
        return threads_get_named(ingest, event, tid, PREV_NAME);
    return life->phase == LIFE_ALIVE ? running : threads_get(ingest, tid, TEXT(""), event->cpu);
}

static enum event_use on_switch(struct ingest *ingest, const struct event *event)
{
    ingest->scheduling->last_switch = event->id;
    if (has_happened(ingest, event))
        return EVENT_USED;
    thread_id prev = leaving_thread(ingest, event);
    int64_t next_tid = event_integer(event, NEXT_TID);
    thread_id next = threads_get_named(ingest, event, next_tid, NEXT_NAME);
    ingest->scheduling->has_whole_switches = true;
    ingest->catalog->overview.has_scheduling = true;
    if (prev != NO_ID && prev != event->thread)
        gaps_see_thread(ingest, prev, event->cpu, event->buffer);
    gaps_see_thread(ingest, next, event->cpu, event->buffer);

    if (prev == NO_ID || !take_usual_switch(ingest, event, prev, next))
        take_any_switch(ingest, event, prev, next);
    threads_expect_current(ingest, event->cpu, next_tid, next);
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
     {"next_pid", "prev_state", "prev_pid", "prev_comm", "next_comm", "prev_prio", "next_prio"}},
    {"perf:switch_out",
     on_switch_out,
     EVENT_ROLE_SWITCH_OUT,
     NEEDS_THREAD,
     0,
     {[PREV_STATE] = "state"}},
    {"perf:switch_in", on_switch_in, EVENT_ROLE_SWITCH_IN, NEEDS_THREAD, 0, {0}},
    {0},
};

const struct tracker scheduling_tracker = {.rules = rules};
