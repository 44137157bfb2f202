/* From an event to the slice that it begins or ends. */
#pragma once

#include "query/slices.h"

enum call_step {
    CALL_NONE,
    CALL_ENTRY,
    CALL_EXIT
};

/* What a function-graph record says. */
struct call_record {
    enum call_step step;
    uint64_t function; /* its address, or the hash of its name if the record spells that out */
    int64_t depth;
    nanos dur; /* of an exit; NO_TIME if it has none */
};

enum call_step call_step_of_type(const struct trace_file *file, int64_t type);
struct call_record event_call_record(struct event_reader *reader, const struct trace_event *event);

/* Whether such events can begin or end slices. */
static inline bool type_makes_slices(const struct type_entry *type)
{
    return type->begins_direct_slices || type->ends_direct_slices ||
           role_makes_slices(type->meaning.role);
}

bool event_find_slice(struct event_reader *reader, const struct trace_event *event,
                      struct slice *slice);
