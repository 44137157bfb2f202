#include "ui/views/timeline/row_order.h"

#include "query/trace/file_facts.h"

/* So few threads are all in sight, and read best in the order of their birth. */
enum {
    MOST_THREADS_BY_BIRTH = 8
};

static int64_t activity_of(struct group_summary group_summary)
{
    return nanos_add(group_summary.busy, group_summary.events);
}

static int busiest_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->activity != b->activity ? COMPARE(b->activity, a->activity) : COMPARE(a->id, b->id);
}

static int busiest_thread_group_first(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    return a->activity != b->activity ? COMPARE(b->activity, a->activity)
                                      : COMPARE(a->first, b->first);
}

static struct presence presence_of(const struct trace *trace, thread_id id)
{
    struct presence presence = {{NANOS_MAX, NANOS_MIN}, 0};
    each_part(part, &trace->threads, id) {
        struct group_summary group_summary =
            file_group_summary(trace->threads.items[part].file, trace->threads.items[part].lanes);
        presence.lifetime = range_hull(presence.lifetime, group_summary.bounds);
        presence.activity = nanos_add(presence.activity, activity_of(group_summary));
    }
    struct id_list tracks = trace->threads.items[id].tracks;
    for (size_t i = 0; i < tracks.count; i++) {
        const struct trace_track *track = &trace->tracks.items[tracks.items[i]];
        presence.lifetime =
            range_hull(presence.lifetime, file_group_summary(track->file, track->lanes).bounds);
    }
    return presence;
}

/* A thread's name is often a part of its process's, or the other way round. */
static bool has_own_name(const struct trace *trace, const struct trace_process *process)
{
    struct text thread = trace->threads.items[process->threads.items[0]].name;
    return process->name.size && !text_contains(thread, process->name) &&
           !(thread.size && text_contains(process->name, thread));
}

bool process_has_row(const struct trace *trace, process_id id)
{
    const struct trace_process *process = id == NO_ID ? NULL : &trace->processes.items[id];
    return process && (process->threads.count > 1 || process->tracks.count > 0 ||
                       (process->threads.count == 1 && has_own_name(trace, process)));
}

static void add_thread_group(struct row_order *row_order, process_id process,
                             struct id_list threads)
{
    struct thread_group thread_group = {process, row_order->members.count, threads.count, 0};
    for (size_t i = 0; i < threads.count; i++) {
        struct ranked member = {threads.items[i], row_order->threads[threads.items[i]].activity};
        array_push(&row_order->members, member);
        thread_group.activity = nanos_add(thread_group.activity, member.activity);
    }
    if (thread_group.count > MOST_THREADS_BY_BIRTH)
        qsort(&row_order->members.items[thread_group.first], thread_group.count,
              sizeof(struct ranked), busiest_first);
    array_push(&row_order->thread_groups, thread_group);
}

static thread_id busiest_of(const struct row_order *row_order,
                            const struct thread_group *thread_group)
{
    const struct ranked *best = NULL;
    for (size_t i = thread_group->first; i < thread_group->first + thread_group->count; i++)
        best = !best || row_order->members.items[i].activity > best->activity
                   ? &row_order->members.items[i]
                   : best;
    return best ? best->id : NO_ID;
}

void row_order_build(struct row_order *row_order, const struct trace *trace)
{
    row_order_finish(row_order);
    row_order->threads = NEW_ARRAY(struct presence, trace->threads.count);
    for (thread_id id = 0; id < trace->threads.count; id++)
        row_order->threads[id] = presence_of(trace, id);
    for (process_id id = 0; id < trace->processes.count; id++)
        if (process_has_row(trace, id))
            add_thread_group(row_order, id, trace->processes.items[id].threads);
    for (thread_id id = 0; id < trace->threads.count; id++)
        if (trace->threads.items[id].idle_cpu == NO_ID &&
            !process_has_row(trace, trace->threads.items[id].process))
            add_thread_group(row_order, NO_ID, (struct id_list){&id, 1});
    for (cpu_index id = 0; id < trace->cpus.count; id++) {
        const struct trace_cpu *cpu = &trace->cpus.items[id];
        array_push(&row_order->cpus,
                   (struct ranked){id, activity_of(file_group_summary(cpu->file, cpu->lanes))});
    }
    array_sort(&row_order->thread_groups, busiest_thread_group_first);
    array_sort(&row_order->cpus, busiest_first);
    row_order->all_featured =
        !trace_has_scheduling(trace) && row_order->members.count <= MOST_THREADS_BY_BIRTH;
    row_order->busiest = row_order->thread_groups.count
                             ? busiest_of(row_order, row_order->thread_groups.items)
                             : NO_ID;
}

void row_order_finish(struct row_order *row_order)
{
    array_finish(&row_order->thread_groups);
    array_finish(&row_order->members);
    array_finish(&row_order->cpus);
    free(row_order->threads);
    row_order->threads = NULL;
}
