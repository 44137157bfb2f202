#include "loaders/perf/thread_records.h"

#include <linux/sched.h>
#include <stdio.h>

#include "loaders/common/metadata_records.h"

enum {
    MAX_TASKS = 1 << 19,
    MAX_WAITING = 1 << 14,
    MAX_WAITING_DATA = 1 << 20
};

void thread_records_init(struct thread_records *thread_records, struct sink *sink)
{
    *thread_records = (struct thread_records){
        .sink = sink, .events = {.sink = sink}, .samples = {.sink = sink}, .last_event = NO_TIME};
}

void thread_records_finish(struct thread_records *thread_records)
{
    event_builder_finish(&thread_records->events);
    sample_builder_finish(&thread_records->samples);
    array_finish(&thread_records->tasks);
    map_finish(&thread_records->task_of);
    map_finish(&thread_records->stand_ins);
    array_finish(&thread_records->running);
    array_finish(&thread_records->records);
    buffer_finish(&thread_records->data);
}

static void add(struct thread_records *thread_records, const struct record *record)
{
    array_push(&thread_records->records, *record);
    buffer_add(&thread_records->data, bytes_as_text(record->data));
}

void emit_record(struct thread_records *thread_records, const struct record *record)
{
    add(thread_records, record);
    thread_records->settled = thread_records->records.count;
    thread_records->last_event = record->ts;
}

void emit_sample(struct thread_records *thread_records, struct record event,
                 struct sample_facts facts)
{
    struct record sample = sample_end(&thread_records->samples, facts, &event);
    emit_record(thread_records, &event);
    emit_record(thread_records, &sample);
}

/* Valid until the next call. Past the limit, all are forgotten. */
static struct task *task_for(struct thread_records *thread_records, int64_t tid)
{
    uint32_t index = map_get(&thread_records->task_of, (uint64_t)tid);
    if (index != NO_ID)
        return &thread_records->tasks.items[index];
    if (thread_records->tasks.count == MAX_TASKS) {
        thread_records->tasks.count = 0;
        map_finish(&thread_records->task_of);
    }
    map_put(&thread_records->task_of, (uint64_t)tid, (uint32_t)thread_records->tasks.count);
    array_push(&thread_records->tasks, (struct task){0});
    return array_last(&thread_records->tasks);
}

/* What happens before the first event holds from the start. */
static bool has_begun(const struct thread_records *thread_records)
{
    return thread_records->last_event != NO_TIME;
}

static void state_thread(struct thread_records *thread_records, struct moment thread,
                         struct text name)
{
    nanos ts = has_begun(thread_records) ? MAX(thread.ts, thread_records->last_event) : NO_TIME;
    struct record record = thread_record(ts, thread.pid, thread.tid, name);
    add(thread_records, &record);
}

static void end_bookkeeping(struct thread_records *thread_records, struct moment moment,
                            struct text name)
{
    struct record record = record_at(RECORD_EVENT, moment);
    record.ts = MAX(moment.ts, thread_records->last_event);
    record.cpu = NO_ID;
    event_builder_end(&thread_records->events, "perf", name, NULL, &record);
    record.event.is_bookkeeping = true;
    add(thread_records, &record);
}

void emit_fork(struct thread_records *thread_records, struct moment parent, int64_t pid,
               int64_t tid)
{
    if (tid <= 0)
        return;
    struct task child = *task_for(thread_records, parent.tid);
    child.has_exited = false;
    if (has_begun(thread_records) && parent.ts != NO_TIME) {
        *task_for(thread_records, tid) = child;
        if (thread_records->has_newtask)
            return;
        event_builder_integer(&thread_records->events, TEXT("pid"), tid);
        event_builder_text(&thread_records->events, TEXT("comm"), text_from(child.name));
        event_builder_integer(&thread_records->events, TEXT("clone_flags"),
                              pid == tid ? 0 : CLONE_THREAD);
        end_bookkeeping(thread_records, parent, TEXT("task_newtask"));
        return;
    }
    /* perf makes up a fork for each thread that it finds, and then tells its name. */
    *task_for(thread_records, tid) = (struct task){0};
    state_thread(thread_records, (struct moment){parent.ts, pid, tid, NO_ID}, TEXT(""));
    struct record process = process_record(array_last(&thread_records->records)->ts, pid, 0);
    process.process.parent_pid = parent.pid;
    if (pid == tid && parent.pid > 0)
        add(thread_records, &process);
    if (parent.ts != NO_TIME)
        emit_name(thread_records, (struct moment){parent.ts, pid, tid, NO_ID},
                  text_from(child.name));
}

void emit_name(struct thread_records *thread_records, struct moment thread, struct text name)
{
    if (thread.tid <= 0)
        return;
    struct task *task = task_for(thread_records, thread.tid);
    name.size = MIN(name.size, TASK_NAME_SIZE - 1);
    bool is_first = !task->name[0];
    *task = (struct task){0};
    snprintf(task->name, sizeof task->name, "%.*s", TEXT_ARGS(name));
    if (is_first || !has_begun(thread_records)) {
        state_thread(thread_records, thread, name);
        return;
    }
    event_builder_text(&thread_records->events, TEXT("newcomm"), name);
    end_bookkeeping(thread_records, thread, TEXT("task_rename"));
}

void emit_sighting(struct thread_records *thread_records, struct moment thread, struct text name)
{
    int64_t tid;
    bool is_placeholder = text_starts_with(name, ":") && text_to_integer(text_skip(name, 1), &tid);
    name.size = MIN(name.size, TASK_NAME_SIZE - 1);
    if (name.size && !is_placeholder && !text_is(name, task_for(thread_records, thread.tid)->name))
        emit_name(thread_records, thread, name);
}

int64_t thread_records_stand_in(struct thread_records *thread_records, struct text name)
{
    uint32_t index = map_get(&thread_records->stand_ins, text_hash(name));
    if (index != NO_ID)
        return -2 - (int64_t)index;
    index = (uint32_t)thread_records->stand_ins.count;
    if (index == 0)
        report_note(
            thread_records->sink, "unknown_thread",
            "samples have no thread, so those of one name share a row, with a negative tid");
    map_put(&thread_records->stand_ins, text_hash(name), index);
    int64_t tid = -2 - (int64_t)index;
    thread_records->sink->suggest_name(
        thread_records->sink, tid, name.size && !text_is(name, ":-1") ? name : TEXT("(unknown)"));
    return tid;
}

void emit_exit(struct thread_records *thread_records, struct moment thread)
{
    if (thread.tid <= 0 || !has_begun(thread_records))
        return;
    task_for(thread_records, thread.tid)->has_exited = true;
    event_builder_integer(&thread_records->events, TEXT("pid"), thread.tid);
    end_bookkeeping(thread_records, thread, TEXT("sched_process_exit"));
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

void emit_switch(struct thread_records *thread_records, struct moment thread, enum switch_kind kind)
{
    /* By its last switch a thread has lost its ids. */
    while (thread.cpu != NO_ID && thread_records->running.count <= thread.cpu)
        array_push(&thread_records->running, (struct moment){NO_TIME, NO_NUMBER, NO_NUMBER, NO_ID});
    if (thread.cpu != NO_ID && kind == SWITCH_IN) {
        thread_records->running.items[thread.cpu] = thread;
    } else if (thread.cpu != NO_ID && thread.tid == NO_NUMBER) {
        thread.pid = thread_records->running.items[thread.cpu].pid;
        thread.tid = thread_records->running.items[thread.cpu].tid;
    }
    if (kind != SWITCH_IN)
        event_builder_labelled(&thread_records->events, TEXT("state"),
                               kind == SWITCH_PREEMPTED                           ? LEFT_RUNNABLE
                               : task_for(thread_records, thread.tid)->has_exited ? LEFT_DEAD
                                                                                  : LEFT_SLEEPING,
                               &left_labels);
    struct record record = record_at(RECORD_EVENT, thread);
    event_builder_end(&thread_records->events, "perf",
                      kind == SWITCH_IN ? TEXT("switch_in") : TEXT("switch_out"), NULL, &record);
    emit_record(thread_records, &record);
}

void emit_loss(struct thread_records *thread_records, struct moment moment, nanos since,
               int64_t count)
{
    struct record record = blank_record(RECORD_GAP, since);
    record.cpu = moment.cpu;
    record.gap.end = MAX(moment.ts, since);
    record.gap.count = count;
    add(thread_records, &record);
}

bool thread_records_is_ready(const struct thread_records *thread_records, size_t wanted)
{
    return (thread_records->settled == thread_records->records.count &&
            thread_records->settled >= wanted) ||
           thread_records->records.count >= MAX_WAITING ||
           thread_records->data.size >= MAX_WAITING_DATA;
}

struct run thread_records_take(struct thread_records *thread_records, bool is_last)
{
    struct run run = {.records = thread_records->records.items,
                      .count = thread_records->records.count};
    const uint8_t *data = buffer_bytes(&thread_records->data).data;
    for (size_t i = 0; i < run.count; i++) {
        struct record *record = &thread_records->records.items[i];
        record->data.data = data;
        data += record->data.size;
        if (is_last && i >= thread_records->settled) /* only events stretch the trace */
            record->ts = MIN(record->ts, thread_records->last_event);
    }
    thread_records->records.count = thread_records->data.size = thread_records->settled = 0;
    return run;
}

void thread_records_put(struct thread_records *thread_records, bool is_last)
{
    struct run run = thread_records_take(thread_records, is_last);
    for (size_t i = 0; i < run.count; i++)
        thread_records->sink->put(thread_records->sink, &run.records[i], 1);
}
