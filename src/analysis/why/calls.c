/* The kernel call that a thread was in, from its slices or from a recorded stack. */
#include "analysis/why/explainer.h"

enum {
    MAX_FRAMES = 64,
    NAMED_FUNCTIONS = 6,
    EVENTS_NEAR_SWITCH = 4
};

/* The innermost first. */
struct functions {
    struct text names[NAMED_FUNCTIONS];
    size_t count;
};

static bool innermost_slice(const struct trace *trace, thread_id thread, enum track_type type,
                            nanos time, struct slice *found)
{
    struct id_list tracks = trace->threads.items[thread].tracks;
    for (size_t i = 0; i < tracks.count; i++)
        if (trace->tracks.items[tracks.items[i]].type == type &&
            slice_innermost_at(trace, tracks.items[i], time, found))
            return true;
    return false;
}

void say_call(struct explainer *explainer, thread_id thread, nanos time)
{
    struct slice call;
    if (thread != NO_ID &&
        (innermost_slice(explainer->trace, thread, TRACK_SYSCALL, time, &call) ||
         innermost_slice(explainer->trace, thread, TRACK_WORKQUEUE, time, &call)))
        say(explainer, " in %.*s", TEXT_ARGS(slice_name(explainer->trace, &call)));
}

/* Every sleep ends in schedule(), so that and what it calls say nothing. */
static void add_caller(struct functions *functions, struct text name)
{
    if (text_is(name, "schedule") || text_is(name, "__schedule"))
        functions->count = 0;
    else if (functions->count < NAMED_FUNCTIONS)
        functions->names[functions->count++] = name;
}

static struct functions functions_in_graph(const struct trace *trace, const struct item *sleep)
{
    struct functions functions = {0};
    struct slice call;
    bool found = innermost_slice(trace, sleep->lane.owner, TRACK_FUNCGRAPH,
                                 sleep->range.start + range_length(sleep->range) / 2, &call);
    for (int depth = 0; found && depth < MAX_FRAMES; depth++) {
        struct slice callee = call;
        add_caller(&functions, slice_name(trace, &callee));
        found = slice_parent(trace, &callee, &call);
    }
    return functions;
}

static struct functions functions_in_stack(struct event_reader *reader,
                                           const struct trace_event *event)
{
    struct functions functions = {0};
    uint64_t frames[MAX_FRAMES];
    const struct event_type *type = event_reader_type(reader, event->file, event->row.type);
    size_t count =
        type ? event_stack_frames(type, event_payload(reader, event), frames, MAX_FRAMES) : 0;
    for (size_t i = 0; i < count; i++) {
        struct symbol symbol;
        if (symbols_find(event_reader_tables(reader, event).symbols, frames[i], &symbol))
            add_caller(&functions, symbol.name);
    }
    struct text names = type ? event_stack_names(type, event_payload(reader, event)) : TEXT("");
    while (names.size)
        add_caller(&functions, text_split(&names, ';'));
    return functions;
}

/* The stack of a switch is logged straight after it, still in the name of the thread that left. */
static struct functions functions_at_switch(struct event_reader *reader, const struct item *sleep)
{
    const struct trace_thread *thread = &reader->trace->threads.items[sleep->lane.owner];
    struct owned_events events;
    owned_events_init(&events, thread->file, thread->lanes,
                      file_events_in(thread->file, sleep->range).first, FORWARD);
    event_id id;
    for (int i = 0; i < EVENTS_NEAR_SWITCH && owned_events_next(&events, &id); i++) {
        struct trace_event event = event_read(reader, thread->file, id);
        if (event.ts <= sleep->range.end &&
            file_type_role(thread->file, event.row.type) == EVENT_ROLE_KERNEL_STACK)
            return functions_in_stack(reader, &event);
    }
    return (struct functions){0};
}

void tell_calls(struct explainer *explainer, const struct item *sleep)
{
    struct functions functions = functions_at_switch(explainer->reader, sleep);
    if (functions.count == 0)
        functions = functions_in_graph(explainer->trace, sleep);
    explainer->lacks[LACKS_STACKS] = functions.count == 0;
    if (functions.count == 0)
        return;
    for (size_t i = 0; i < functions.count; i++)
        say(explainer, "%s%.*s",
            i == 0   ? "It blocked in "
            : i == 1 ? ", called from "
                     : " ‹ ",
            TEXT_ARGS(functions.names[i]));
    end_sentence(explainer,
                 (struct topic){"call", sleep->range.start, NO_TIME, sleep->lane.owner, NO_ID});
}
