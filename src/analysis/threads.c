#include "analysis/threads.h"

#include "store/measure.h"

enum {
    COLUMN_TID = 1
};

static const struct column columns[] = {
    {"utid", DISPLAY_PLAIN},    {"tid", DISPLAY_PLAIN},        {"pid", DISPLAY_PLAIN},
    {"start_ts", DISPLAY_TIME}, {"end_ts", DISPLAY_TIME},      {"name", DISPLAY_PLAIN},
    {"names", DISPLAY_PLAIN},   {"cpu_dur", DISPLAY_DURATION},
};

bool list_threads(struct scope scope, struct table *table, struct error *error)
{
    const struct trace *trace = scope.trace;
    bool *kept = scope_threads(scope, error);
    if (!kept)
        return false;
    struct buffer names = {0};
    table_init(table, columns, COUNT_OF(columns));
    for (thread_id id = 0; id < trace->threads.count; id++) {
        const struct trace_thread *thread = &trace->threads.items[id];
        if (!kept[id])
            continue;
        names.size = 0;
        for (uint32_t i = 0; i < thread->name_count; i++) {
            buffer_add_string(&names, i ? " > " : "");
            buffer_add(&names, file_string(thread->file, thread->names[i].name));
        }
        struct lane running = thread_running_lane(trace, id);
        nanos on_cpu = thread_has_scheduling(trace, id)
                           ? lane_measure(&running, scope.range).covered
                           : NO_TIME;
        TABLE_ADD(table, integer_value(id), integer_value(thread->tid),
                  known_value(thread_pid(trace, id)), known_value(thread->start),
                  known_value(thread->end), name_value(thread->name),
                  name_value(buffer_text(&names)), known_value(on_cpu));
    }
    buffer_finish(&names);
    table_sort(table, COLUMN_TID, false);
    free(kept);
    return true;
}
