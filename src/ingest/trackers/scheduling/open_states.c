#include "ingest/trackers/scheduling/open_states.h"

#include "ingest/trackers/gaps.h"

static void add_thread(struct ingest *ingest, const struct thread *thread)
{
    array_push(&ingest->scheduling->threads,
               (struct scheduled_thread){{.since = NO_TIME, .lane = NO_LANE, .cpu = NO_ID},
                                         .lanes = thread->lanes,
                                         .moved_from = NO_ID,
                                         .is_idle = thread->idle_cpu != NO_ID});
}

void count_missed_switch(struct ingest *ingest, thread_id thread)
{
    scheduled(ingest, thread)->missed_switches++;
    ingest->scheduling->missed_switches++;
}

void note_traced_threads(struct ingest *ingest, thread_id prev, thread_id next)
{
    bool skips_prev = scheduled(ingest, prev)->is_skipped;
    bool skips_next = scheduled(ingest, next)->is_skipped;
    ingest->scheduling->has_unchosen_switch |= skips_prev && skips_next;
    scheduled(ingest, prev)->is_chosen |= skips_next;
    scheduled(ingest, next)->is_chosen |= skips_prev;
}

bool is_followed(struct ingest *ingest, thread_id thread)
{
    const struct scheduling *all = ingest->scheduling;
    const struct scheduled_thread *own = scheduled(ingest, thread);
    if (may_run_unseen(all, own))
        return false;
    if (own->whole_runs || own->missed_switches || is_asleep(&own->state))
        return (uint64_t)own->missed_switches * RARELY <= own->whole_runs;
    return ingest->catalog->overview.has_scheduling &&
           all->missed_switches * RARELY <= all->whole_runs;
}

void end_run(struct ingest *ingest, cpu_id cpu, nanos time, string_id letters,
             enum edge_flags edges)
{
    struct cpu_run *run = &cpu_state(ingest, cpu)->run;
    write_run(ingest, cpu, run, time, letters, edges);
    if (run->moved_at == NO_TIME)
        end_state(ingest, scheduled(ingest, run->thread), time, edges);
    else
        scheduled(ingest, run->thread)->moved_from = NO_ID;
    run->thread = NO_ID;
    run->since = MAX(run->since, time);
}

void change_last_logger(struct ingest *ingest, cpu_id cpu, thread_id thread)
{
    cpu_state(ingest, cpu)->run.seen = last_seen(ingest, cpu);
    *last_logger_of(ingest, cpu) = (struct last_logger){thread, ingest->now, ingest->now};
}

void abandon_run(struct ingest *ingest, cpu_id cpu)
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
    if (last_logger_of(ingest, cpu)->thread == thread)
        change_last_logger(ingest, cpu, NO_ID);
}

void finish_migration(struct ingest *ingest, thread_id thread)
{
    if (scheduled(ingest, thread)->moved_from != NO_ID)
        abandon_run(ingest, scheduled(ingest, thread)->moved_from);
}

void abandon_runs(struct ingest *ingest, cpu_id cpu)
{
    if (cpu_state(ingest, cpu)->run.thread != NO_ID)
        finish_migration(ingest, cpu_state(ingest, cpu)->run.thread);
    abandon_run(ingest, cpu);
}

void abandon_state(struct ingest *ingest, thread_id thread)
{
    finish_migration(ingest, thread);
    struct open_state *state = thread_state(ingest, thread);
    if (is_on_cpu(state))
        abandon_run(ingest, state->cpu);
    else
        end_state(ingest, scheduled(ingest, thread), state->since, END_UNKNOWN);
}

static void lose_thread(struct ingest *ingest, struct loss loss)
{
    const struct open_state *state = thread_state(ingest, loss.thread);
    if (state->buffer != loss.buffer || is_on_cpu(state))
        return;
    finish_migration(ingest, loss.thread);
    end_state(ingest, scheduled(ingest, loss.thread), loss.since, END_UNKNOWN);
}

/* How long the CPU's run is known to go on, if no switch has ended it by `limit`. */
static nanos run_known_until(struct ingest *ingest, cpu_id cpu, nanos limit)
{
    return last_logger_agrees(ingest, cpu) &&
                   is_followed(ingest, cpu_state(ingest, cpu)->run.thread)
               ? limit
               : last_seen(ingest, cpu);
}

static void lose_cpu(struct ingest *ingest, cpu_id cpu, uint8_t buffer, nanos since)
{
    struct on_cpu *on = cpu_state(ingest, cpu);
    if (on->run.buffer != buffer)
        return;
    if (on->run.thread != NO_ID && on->run.moved_at == NO_TIME)
        finish_migration(ingest, on->run.thread);
    if (on->run.thread != NO_ID)
        end_run(ingest, cpu, run_known_until(ingest, cpu, since), 0, END_UNKNOWN);
    on->run.since = MAX(on->run.since, since);
    on->former = NO_ID;
    on->lacks_switch = on->is_noted = false;
    change_last_logger(ingest, cpu, NO_ID);
}

static void replace_thread(struct ingest *ingest, thread_id old, thread_id new,
                           const struct event *event)
{
    struct cpu_run *run = event->cpu == NO_ID ? NULL : &cpu_state(ingest, event->cpu)->run;
    if (!run || run->thread != old || run->moved_at != NO_TIME || old == new)
        return;
    finish_migration(ingest, old);
    abandon_state(ingest, new);
    struct open_state *state = thread_state(ingest, new);
    end_run(ingest, event->cpu, MAX(state->since, thread_of(ingest, new)->start), 0, EDGES_KNOWN);
    run->thread = new;
    state->since = run->since;
    begin_state(state, LANE_RUNNING, ingest->scheduling->running, event);
    state->cpu = event->cpu;
    change_last_logger(ingest, event->cpu, new);
}

/* On a CPU that never switched, the one thread that logged there ran throughout. */
static void write_unswitched(struct ingest *ingest, cpu_id cpu)
{
    const struct last_logger *last_logger = last_logger_of(ingest, cpu);
    thread_id thread = last_logger->thread;
    if (thread == NO_ID || last_logger->since > ingest->catalog->cpus.items[cpu].first)
        return;
    const struct open_state *state = thread_state(ingest, thread);
    if (state->lane != NO_LANE || state->since > last_logger->since || !is_followed(ingest, thread))
        return;
    writer_catch_up(ingest->writer);
    if (writer_lane_end(ingest->writer, thread_of(ingest, thread)->lanes, LANE_RUNNING) <=
        last_logger->since)
        write_run(ingest, cpu,
                  &(struct cpu_run){thread, last_logger->since, .priority = NO_PRIORITY},
                  last_logger->seen, 0, START_UNKNOWN | END_UNKNOWN);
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
    return cpu != NO_ID && last_logger_of(ingest, cpu)->thread == thread &&
           last_logger_of(ingest, cpu)->seen > thread_state(ingest, thread)->since;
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
        write_state(ingest, scheduled(ingest, thread),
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
    array_finish(&ingest->last_loggers);
    array_finish(&ingest->scheduling->cpus);
    array_finish(&ingest->scheduling->threads);
    array_finish(&ingest->scheduling->exit_states);
    map_finish(&ingest->scheduling->known_states);
    free(ingest->scheduling);
}

const struct tracker open_states_tracker = {
    .init = init,
    .finish = finish,
    .add_thread = add_thread,
    .lose_thread = lose_thread,
    .lose_cpu = lose_cpu,
    .replace_thread = replace_thread,
    .write_open = write_open,
};
