/* What makes a thread runnable, and who did it. */
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/interrupts.h"
#include "ingest/trackers/scheduling/open_states.h"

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
static ALWAYS_INLINE struct open_state *woken_state(struct ingest *ingest,
                                                    const struct event *event, thread_id *thread)
{
    if (event_integer(event, WOKEN_TID) == 0)
        return NULL;
    *thread = threads_get_named(ingest, event, event_integer(event, WOKEN_TID), WOKEN_NAME);
    gaps_see_thread(ingest, *thread, NO_ID, event->buffer);
    return thread_state(ingest, *thread);
}

/* Whether the event sends its thread to a CPU that the recording seems to leave out. */
static bool sends_to_untraced_cpu(const struct ingest *ingest, const struct event *event)
{
    int64_t cpu = ingest->scheduling->missed_switches ? event_integer(event, WOKEN_CPU) : NO_NUMBER;
    return cpu >= 0 && ((uint64_t)cpu >= ingest->catalog->cpus.count ||
                        ingest->catalog->cpus.items[cpu].first == NO_TIME);
}

static void make_runnable(struct ingest *ingest, const struct event *event, thread_id thread)
{
    if (may_run_unseen(ingest->scheduling, scheduled(ingest, thread)))
        abandon_state(ingest, thread);
    struct open_state *state = end_state(ingest, scheduled(ingest, thread), event->ts, EDGES_KNOWN);
    begin_state(state, LANE_RUNNABLE, ingest->scheduling->runnable, event);
    state->wakeup = wakeup_by(ingest, event);
    state->is_for_untraced_cpu = sends_to_untraced_cpu(ingest, event);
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
    thread_id thread = sends_to_untraced_cpu(ingest, event)
                           ? threads_find(ingest, event_integer(event, WOKEN_TID))
                           : NO_ID;
    if (thread != NO_ID && thread_state(ingest, thread)->lane == LANE_RUNNABLE)
        thread_state(ingest, thread)->is_for_untraced_cpu = true;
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

static const struct rule rules[] = {
    {"ftrace:wakeup",
     on_tracer_wakeup,
     EVENT_ROLE_WAKEUP,
     NEEDS_NOTHING,
     1,
     {"next_pid", "next_comm"}},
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

const struct tracker wakeups_tracker = {.rules = rules};
