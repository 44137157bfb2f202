#include "analysis/threads.h"

#include "query/owners.h"

enum {
    COLUMN_TID = 1
};

/* The last is for a trace of several machines. */
static const struct column columns[] = {
    {"utid", DISPLAY_PLAIN},    {"tid", DISPLAY_PLAIN},        {"pid", DISPLAY_PLAIN},
    {"start_ts", DISPLAY_TIME}, {"end_ts", DISPLAY_TIME},      {"name", DISPLAY_PLAIN},
    {"names", DISPLAY_PLAIN},   {"cpu_dur", DISPLAY_DURATION}, {"machine", DISPLAY_PLAIN},
};

/* An idle thread has no states, only its CPU's runs. */
static nanos time_on_cpu(struct matcher *matcher, thread_id id)
{
    const struct trace *trace = matcher->judge.trace;
    cpu_index idle_cpu = trace->threads.items[id].idle_cpu;
    nanos total = 0;
    each_part(part, &trace->threads, id) {
        struct item_lane runs = {ITEM_STATE, part, LANE_RUNNING};
        if (idle_cpu != NO_ID)
            runs = (struct item_lane){
                ITEM_RUN, cpu_part_of(trace, idle_cpu, trace->threads.items[part].file), LANE_IDLE};
        total = nanos_add(total, matcher_time_in(matcher, runs));
    }
    return thread_has_scheduling(trace, id) ? total : NO_TIME;
}

bool list_threads(struct scope scope, struct table *table, struct error *error)
{
    const struct trace *trace = scope.trace;
    struct buffer names = {0};
    struct matcher matcher;
    matcher_init(&matcher, scope, MATCH_FILTER, NULL);
    struct kept_owners kept = kept_owners_find(&matcher);
    table_init(table, columns, COUNT_OF(columns) - (trace->machines.count < 2));
    for (thread_id id = 0; id < trace->threads.count; id++) {
        const struct trace_thread *thread = &trace->threads.items[id];
        if (!kept.threads[id])
            continue;
        names.size = 0;
        for (uint32_t i = 0; i < thread->name_count; i++) {
            buffer_add_string(&names, i ? " > " : "");
            buffer_add(&names, thread->history[i].name);
        }
        nanos on_cpu = time_on_cpu(&matcher, id);
        TABLE_ADD(table, integer_value(id), integer_value(thread->tid),
                  known_value(thread_pid(trace, id)), known_value(thread->start),
                  known_value(thread->end), name_value(thread->name),
                  name_value(buffer_text(&names)), known_value(on_cpu),
                  text_value(file_machine_name(thread->file)));
    }
    buffer_finish(&names);
    kept_owners_finish(&kept);
    table_sort(table, COLUMN_TID, false);
    bool failed = matcher_failed(&matcher, error);
    matcher_finish(&matcher);
    if (failed)
        table_finish(table);
    return !failed;
}
