#include "export/chrome/trace_events.h"

#include <inttypes.h>

#include "export/trace/thread_facts.h"

void trace_event_open(struct trace_events *events, const char *phase, struct text name,
                      struct pid_tid who, nanos ts)
{
    struct json_text *json = &events->json;
    buffer_add_string(&json->out, events->any ? ",\n" : "\n");
    events->any = true;
    json_open(json, NULL);
    json_string(json, "ph", text_from(phase));
    json_string(json, "name", name);
    json_integer(json, "pid", who.pid);
    json_integer(json, "tid", who.tid);
    if (ts != NO_TIME)
        json_microseconds(json, "ts", ts);
}

void trace_event_close(struct trace_events *events)
{
    json_close(&events->json);
    export_put(events->replay.export, &events->json.out);
}

static void end_with_name(struct trace_events *events, struct text name)
{
    json_open(&events->json, "args");
    json_string(&events->json, "name", name);
    json_close(&events->json);
    trace_event_close(events);
}

static void write_name(struct trace_events *events, const char *what, struct pid_tid who,
                       struct text name)
{
    if (name.size == 0)
        return;
    trace_event_open(events, "M", text_from(what), who, NO_TIME);
    end_with_name(events, name);
}

/* Other readers skip it. With it, ttv puts the track back where it was. */
static void describe_track(struct trace_events *events, track_id id, struct pid_tid spot)
{
    struct buffer hint = {0};
    track_hint_write(written_track_hint(&events->replay.numbering, id), &hint);
    trace_event_open(events, "M", TEXT("ttv_track"), spot, NO_TIME);
    json_string(&events->json, "cat", buffer_text(&hint));
    end_with_name(events, events->replay.trace->tracks.items[id].name);
    buffer_finish(&hint);
}

static void name_pseudo_thread(struct trace_events *events, track_id id, struct pid_tid spot)
{
    const struct trace *trace = events->replay.trace;
    const struct trace_track *track = &trace->tracks.items[id];
    struct buffer name = {0};
    if (track->thread != NO_ID)
        buffer_printf(&name, "%.*s %" PRId64 " ",
                      TEXT_ARGS(trace->threads.items[track->thread].name),
                      written_tid(&events->replay.numbering, track->thread));
    else if (track->cpu != NO_ID)
        buffer_printf(&name, "CPU %u ", track->cpu);
    buffer_add(&name, track->name);
    write_name(events, "thread_name", spot, buffer_text(&name));
    buffer_finish(&name);
}

struct pid_tid place_track(struct trace_events *events, track_id id)
{
    struct pid_tid *spot = &events->places[id];
    if (events->placed[id])
        return *spot;
    events->placed[id] = true;
    struct numbering *numbering = &events->replay.numbering;
    const struct trace_track *track = &numbering->trace->tracks.items[id];
    written_id pid = written_track_pid(numbering, track);
    bool is_own = is_task(numbering->trace, track->thread) && track_is_main(numbering->trace, id);
    bool opens_spare = pid == NO_NUMBER && !events->spare_pid;
    if (opens_spare)
        events->spare_pid = numbering_fresh_id(numbering);
    spot->pid = pid == NO_NUMBER ? events->spare_pid : pid;
    spot->tid = is_own ? written_tid(numbering, track->thread) : numbering_fresh_id(numbering);

    if (!track_is_threads_own(numbering->trace, id))
        describe_track(events, id, *spot);
    if (!is_own && track->type != TRACK_COUNTER)
        name_pseudo_thread(events, id, *spot);
    if (opens_spare)
        write_name(events, "process_name", *spot, TEXT("System"));
    return *spot;
}

void name_threads(struct trace_events *events)
{
    const struct trace *trace = events->replay.trace;
    const struct numbering *numbering = &events->replay.numbering;
    struct thread_facts facts = thread_facts_of(&events->replay);
    bool *named = NEW_ARRAY(bool, trace->processes.count);
    array_each(fact, &facts.list) {
        process_id process = trace->threads.items[fact->thread].process;
        struct pid_tid who = {written_thread_pid(numbering, fact->thread),
                              written_tid(numbering, fact->thread)};
        bool is_last = fact == array_last(&facts.list) || fact[1].thread != fact->thread;
        if (!is_last || (fact->adds_nothing && !trace->threads.items[fact->thread].tracks.count))
            continue;
        write_name(events, "thread_name", who, fact->name);
        if (process != NO_ID && !named[process]) {
            named[process] = true;
            write_name(events, "process_name", who, trace->processes.items[process].name);
        }
    }
    free(named);
    array_finish(&facts.list);
}
