#include "query/calls.h"

enum call_step call_step_of_type(const struct trace_file *file, int64_t type)
{
    enum event_role role = file_type_role(file, type);
    return role == EVENT_ROLE_CALL_ENTRY  ? CALL_ENTRY
           : role == EVENT_ROLE_CALL_EXIT ? CALL_EXIT
                                          : CALL_NONE;
}

struct call_record event_call_record(struct event_reader *reader, const struct trace_event *event)
{
    const struct event_type *type = event_reader_type(reader, event->file, event->row.type);
    struct call_record call = {type ? call_step_of_type(event->file, event->row.type) : CALL_NONE,
                               .dur = NO_TIME};
    if (call.step == CALL_NONE)
        return call;
    struct bytes payload = event_payload(reader, event);
    const struct field *func = event_type_field(type, TEXT("func"));
    int64_t function, start, end;
    if (!field_read_integer(func, payload, &function))
        function = (int64_t)text_hash(field_string(func, payload));
    if (!func || !field_read_integer(event_type_field(type, TEXT("depth")), payload, &call.depth) ||
        call.depth < 0 || call.depth >= MAX_DEPTH)
        call.step = CALL_NONE;
    call.function = (uint64_t)function;
    if (call.step == CALL_EXIT &&
        field_read_integer(event_type_field(type, TEXT("calltime")), payload, &start) &&
        field_read_integer(event_type_field(type, TEXT("rettime")), payload, &end))
        call.dur = nanos_sub(end, start);
    return call;
}

/* A call's times are the kernel's own, so its records lie a little beside them. */
static bool belongs(const struct trace_event *event, struct call_record call,
                    const struct slice *slice)
{
    if (slice->row.event == event->id)
        return true;
    if (call.step == CALL_ENTRY || slice->row.edges || slice->row.event > event->id)
        return false;
    return slice_range(slice).end == event->row.ts ||
           (call.step == CALL_EXIT && slice->row.dur == call.dur);
}

static bool find_in_lane(const struct trace *trace, const struct trace_event *event,
                         struct call_record call, struct slice *slice)
{
    struct lane_cursor cursor = {.lane = track_lane(trace, slice->track, slice->lane)};
    uint32_t next = lane_first_reaching(&cursor.lane, event->row.ts);
    const uint32_t nearby[] = {call.step == CALL_ENTRY ? next : next - 1,
                               call.step == CALL_ENTRY ? next - 1 : next, next + 1};
    for (size_t i = 0; i < COUNT_OF(nearby); i++) {
        slice->index = nearby[i];
        slice->row = lane_cursor_row(&cursor, slice->index).slice;
        if (slice->index < cursor.lane.count && belongs(event, call, slice))
            return true;
    }
    return false;
}

static bool find_in_tracks(struct event_reader *reader, const struct trace_event *event,
                           struct id_list tracks, enum track_type type, struct slice *slice)
{
    for (size_t i = 0; i < tracks.count; i++) {
        const struct trace_track *track = &reader->trace->tracks.items[tracks.items[i]];
        if (track->type != type || track->file != event->file)
            continue;
        struct call_record call = event_call_record(reader, event);
        slice->track = tracks.items[i];
        /* A call is nearly always in the lane of its depth. */
        for (lane_number tried = 0; tried < track->depths; tried++) {
            slice->lane = (lane_number)(((uint64_t)call.depth + tried) % track->depths);
            if (find_in_lane(reader->trace, event, call, slice))
                return true;
        }
    }
    return false;
}

/* A loader may have put it on any track. It is the one that the event began, else one on the
 * event's thread that it ends. */
static bool find_ready_made(struct event_reader *reader, const struct trace_event *event,
                            struct slice *slice)
{
    const struct trace *trace = reader->trace;
    for (slice->track = 0; slice->track < trace->tracks.count; slice->track++) {
        const struct trace_track *track = &trace->tracks.items[slice->track];
        for (slice->lane = 0; track->file == event->file && track->type != TRACK_COUNTER &&
                              slice->lane < track->depths;
             slice->lane++)
            if (find_in_lane(trace, event, (struct call_record){CALL_ENTRY, .dur = NO_TIME}, slice))
                return true;
    }
    return event->thread != NO_ID &&
           find_in_tracks(reader, event, trace->threads.items[event->thread].tracks, TRACK_MARKER,
                          slice);
}

static bool find_among_all(struct event_reader *reader, const struct trace_event *event,
                           enum track_type type, struct slice *slice)
{
    for (track_id id = 0; id < reader->trace->tracks.count; id++)
        if (reader->trace->tracks.items[id].thread == NO_ID &&
            find_in_tracks(reader, event, (struct id_list){&id, 1}, type, slice))
            return true;
    return false;
}

bool event_find_slice(struct event_reader *reader, const struct trace_event *event,
                      struct slice *slice)
{
    const struct trace *trace = reader->trace;
    const struct type_entry *entry = file_type(event->file, event->row.type);
    if (entry->is_drawn)
        return find_ready_made(reader, event, slice);
    if (!role_makes_slices(entry->meaning.role))
        return false;
    enum track_type type = entry->meaning.track;
    if (type == TRACK_IRQ || type == TRACK_SOFTIRQ)
        return event->cpu != NO_ID &&
               find_in_tracks(reader, event, trace->cpus.items[event->cpu].tracks, type, slice);
    if (type == TRACK_GPU)
        return find_among_all(reader, event, type, slice);
    if (event->thread == NO_ID)
        return false;
    const struct trace_thread *thread = &trace->threads.items[event->thread];
    return find_in_tracks(reader, event, thread->tracks, type, slice) ||
           find_in_tracks(reader, event,
                          thread->process == NO_ID ? trace->loose_tracks
                                                   : trace->processes.items[thread->process].tracks,
                          type, slice);
}
