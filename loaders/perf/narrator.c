#include "loaders/perf/narrator.h"

#include <linux/sched.h>
#include <stdio.h>

#include "loaders/stated_records.h"

enum {
    MAX_TASKS = 1 << 19,
    MAX_WAITING = 1 << 14,
    MAX_WAITING_DATA = 1 << 20
};

void narrator_init(struct narrator *narrator, struct sink *sink)
{
    *narrator = (struct narrator){
        .sink = sink, .events = {.sink = sink}, .samples = {.sink = sink}, .last_event = NO_TIME};
}

void narrator_finish(struct narrator *narrator)
{
    event_builder_finish(&narrator->events);
    sample_builder_finish(&narrator->samples);
    array_finish(&narrator->tasks);
    map_finish(&narrator->task_of);
    map_finish(&narrator->stand_ins);
    array_finish(&narrator->running);
    array_finish(&narrator->records);
    buffer_finish(&narrator->data);
}

static void add(struct narrator *narrator, const struct record *record)
{
    array_push(&narrator->records, *record);
    buffer_add(&narrator->data, bytes_as_text(record->data));
}

void narrate_record(struct narrator *narrator, const struct record *record)
{
    add(narrator, record);
    narrator->settled = narrator->records.count;
    narrator->last_event = record->ts;
}

void narrate_sample(struct narrator *narrator, struct record event, struct sample_facts facts)
{
    struct record sample = sample_end(&narrator->samples, facts, &event);
    narrate_record(narrator, &event);
    narrate_record(narrator, &sample);
}

/* Valid until the next call. Past the limit, all are forgotten. */
static struct task *task_for(struct narrator *narrator, int64_t tid)
{
    uint32_t index = map_get(&narrator->task_of, (uint64_t)tid);
    if (index != NO_ID)
        return &narrator->tasks.items[index];
    if (narrator->tasks.count == MAX_TASKS) {
        narrator->tasks.count = 0;
        map_finish(&narrator->task_of);
    }
    map_put(&narrator->task_of, (uint64_t)tid, (uint32_t)narrator->tasks.count);
    array_push(&narrator->tasks, (struct task){0});
    return array_last(&narrator->tasks);
}

/* What happens before the first event holds from the start. */
static bool has_begun(const struct narrator *narrator)
{
    return narrator->last_event != NO_TIME;
}

static void state_thread(struct narrator *narrator, struct moment thread, struct text name)
{
    nanos ts = has_begun(narrator) ? MAX(thread.ts, narrator->last_event) : NO_TIME;
    struct record record = thread_record(ts, thread.pid, thread.tid, name);
    add(narrator, &record);
}

static void end_bookkeeping(struct narrator *narrator, struct moment moment, struct text name)
{
    struct record record = record_at(RECORD_EVENT, moment);
    record.ts = MAX(moment.ts, narrator->last_event);
    record.cpu = NO_ID;
    event_builder_end(&narrator->events, "perf", name, NULL, &record);
    record.event.is_bookkeeping = true;
    add(narrator, &record);
}

void narrate_fork(struct narrator *narrator, struct moment parent, int64_t pid, int64_t tid)
{
    if (tid <= 0)
        return;
    struct task child = *task_for(narrator, parent.tid);
    child.has_exited = false;
    if (has_begun(narrator) && parent.ts != NO_TIME) {
        *task_for(narrator, tid) = child;
        if (narrator->has_newtask)
            return;
        event_builder_integer(&narrator->events, TEXT("pid"), tid);
        event_builder_text(&narrator->events, TEXT("comm"), text_from(child.name));
        event_builder_integer(&narrator->events, TEXT("clone_flags"),
                              pid == tid ? 0 : CLONE_THREAD);
        end_bookkeeping(narrator, parent, TEXT("task_newtask"));
        return;
    }
    /* perf makes up a fork for each thread that it finds, and then tells its name. */
    *task_for(narrator, tid) = (struct task){0};
    state_thread(narrator, (struct moment){parent.ts, pid, tid, NO_ID}, TEXT(""));
    struct record process = process_record(array_last(&narrator->records)->ts, pid, 0);
    process.process.parent_pid = parent.pid;
    if (pid == tid && parent.pid > 0)
        add(narrator, &process);
    if (parent.ts != NO_TIME)
        narrate_name(narrator, (struct moment){parent.ts, pid, tid, NO_ID}, text_from(child.name));
}

void narrate_name(struct narrator *narrator, struct moment thread, struct text name)
{
    if (thread.tid <= 0)
        return;
    struct task *task = task_for(narrator, thread.tid);
    name.size = MIN(name.size, TASK_NAME_SIZE - 1);
    bool is_first = !task->name[0];
    *task = (struct task){0};
    snprintf(task->name, sizeof task->name, "%.*s", TEXT_ARGS(name));
    if (is_first || !has_begun(narrator)) {
        state_thread(narrator, thread, name);
        return;
    }
    event_builder_text(&narrator->events, TEXT("newcomm"), name);
    end_bookkeeping(narrator, thread, TEXT("task_rename"));
}

void narrate_sighting(struct narrator *narrator, struct moment thread, struct text name)
{
    int64_t tid;
    bool is_placeholder = text_starts_with(name, ":") && text_to_integer(text_skip(name, 1), &tid);
    name.size = MIN(name.size, TASK_NAME_SIZE - 1);
    if (name.size && !is_placeholder && !text_is(name, task_for(narrator, thread.tid)->name))
        narrate_name(narrator, thread, name);
}

int64_t narrator_stand_in(struct narrator *narrator, struct text name)
{
    uint32_t index = map_get(&narrator->stand_ins, text_hash(name));
    if (index != NO_ID)
        return -2 - (int64_t)index;
    index = (uint32_t)narrator->stand_ins.count;
    if (index == 0)
        report_note(
            narrator->sink, "unknown_thread",
            "samples have no thread, so those of one name share a row, with a negative tid");
    map_put(&narrator->stand_ins, text_hash(name), index);
    int64_t tid = -2 - (int64_t)index;
    narrator->sink->suggest_name(narrator->sink, tid,
                                 name.size && !text_is(name, ":-1") ? name : TEXT("(unknown)"));
    return tid;
}

void narrate_exit(struct narrator *narrator, struct moment thread)
{
    if (thread.tid <= 0 || !has_begun(narrator))
        return;
    task_for(narrator, thread.tid)->has_exited = true;
    event_builder_integer(&narrator->events, TEXT("pid"), thread.tid);
    end_bookkeeping(narrator, thread, TEXT("sched_process_exit"));
}

/* perf does not say whether a sleep is interruptible. */
enum left_state {
    LEFT_RUNNABLE,
    LEFT_SLEEPING,
    LEFT_DEAD
};

static const struct field_label left_states[] = {
    {LEFT_RUNNABLE, LEFT_RUNNABLE, "R"},
    {LEFT_SLEEPING, LEFT_SLEEPING, "S"},
    {LEFT_DEAD, LEFT_DEAD, "X"},
};
static const struct field_labels left_labels = {left_states, COUNT_OF(left_states), false};

void narrate_switch(struct narrator *narrator, struct moment thread, enum switch_kind kind)
{
    /* By its last switch a thread has lost its ids. */
    while (thread.cpu != NO_ID && narrator->running.count <= thread.cpu)
        array_push(&narrator->running, (struct moment){NO_TIME, NO_NUMBER, NO_NUMBER, NO_ID});
    if (thread.cpu != NO_ID && kind == SWITCH_IN) {
        narrator->running.items[thread.cpu] = thread;
    } else if (thread.cpu != NO_ID && thread.tid == NO_NUMBER) {
        thread.pid = narrator->running.items[thread.cpu].pid;
        thread.tid = narrator->running.items[thread.cpu].tid;
    }
    if (kind != SWITCH_IN)
        event_builder_labelled(&narrator->events, TEXT("state"),
                               kind == SWITCH_PREEMPTED                     ? LEFT_RUNNABLE
                               : task_for(narrator, thread.tid)->has_exited ? LEFT_DEAD
                                                                            : LEFT_SLEEPING,
                               &left_labels);
    struct record record = record_at(RECORD_EVENT, thread);
    event_builder_end(&narrator->events, "perf",
                      kind == SWITCH_IN ? TEXT("switch_in") : TEXT("switch_out"), NULL, &record);
    narrate_record(narrator, &record);
}

void narrate_loss(struct narrator *narrator, struct moment moment, nanos since, int64_t count)
{
    struct record record = blank_record(RECORD_GAP, since);
    record.cpu = moment.cpu;
    record.gap.end = MAX(moment.ts, since);
    record.gap.count = count;
    add(narrator, &record);
}

bool narrator_is_ready(const struct narrator *narrator, size_t wanted)
{
    return (narrator->settled == narrator->records.count && narrator->settled >= wanted) ||
           narrator->records.count >= MAX_WAITING || narrator->data.size >= MAX_WAITING_DATA;
}

struct run narrator_take(struct narrator *narrator, bool is_last)
{
    struct run run = {.records = narrator->records.items, .count = narrator->records.count};
    const uint8_t *data = buffer_bytes(&narrator->data).data;
    for (size_t i = 0; i < run.count; i++) {
        struct record *record = &narrator->records.items[i];
        record->data.data = data;
        data += record->data.size;
        if (is_last && i >= narrator->settled) /* only events stretch the trace */
            record->ts = MIN(record->ts, narrator->last_event);
    }
    narrator->records.count = narrator->data.size = narrator->settled = 0;
    return run;
}

void narrator_put(struct narrator *narrator, bool is_last)
{
    struct run run = narrator_take(narrator, is_last);
    for (size_t i = 0; i < run.count; i++)
        narrator->sink->put(narrator->sink, &run.records[i], 1);
}
