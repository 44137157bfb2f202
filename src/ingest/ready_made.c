#include "ingest/ready_made.h"

#include "ingest/problems.h"
#include "ingest/processes.h"
#include "ingest/stacks.h"
#include "ingest/threads.h"
#include "ingest/tracks.h"

struct declared {
    track_id track;
    enum track_owner awaited_owner; /* OWNER_NONE once it has one */
};

/* Where a flow last was. */
struct flow_point {
    nanos ts;
    track_id track;
};

struct ready_made {
    ARRAY(struct declared) tracks;
    struct map flow_slots; /* by id */
    ARRAY(struct flow_point) flows;
    ARRAY(uint32_t) free_flow_slots;
};

declared_track ready_made_declare(struct ingest *ingest,
                                  const struct track_declaration *declaration)
{
    struct declared declared = {tracks_add(ingest, declaration->name, declaration->type),
                                declaration->owner};
    array_push(&ingest->ready_made->tracks, declared);
    return (declared_track)(ingest->ready_made->tracks.count - 1);
}

static void give_owner(struct ingest *ingest, struct declared *declared,
                       const struct record *record, thread_id thread)
{
    if (declared->awaited_owner == OWNER_THREAD)
        track_of(ingest, declared->track)->thread = thread;
    if (declared->awaited_owner == OWNER_PROCESS && record->pid != NO_NUMBER)
        tracks_give_to_process(ingest, declared->track, processes_of_pid(ingest, record->pid));
    if (declared->awaited_owner == OWNER_CPU)
        track_of(ingest, declared->track)->cpu = record->cpu;
    declared->awaited_owner = OWNER_NONE;
}

/* NO_ID, with a problem, if the record has no track of the right kind. */
static track_id track_for(struct ingest *ingest, const struct record *record, declared_track id,
                          thread_id thread)
{
    track_id track = NO_ID;
    if (id < ingest->ready_made->tracks.count) {
        give_owner(ingest, &ingest->ready_made->tracks.items[id], record, thread);
        track = ingest->ready_made->tracks.items[id].track;
    } else if (id == NO_ID && thread != NO_ID) {
        track = tracks_of_thread(ingest, thread, TRACK_MARKER);
    }
    if (track != NO_ID &&
        (track_of(ingest, track)->type == TRACK_COUNTER) == (record->kind == RECORD_COUNTER))
        return track;
    problems_note(ingest, "no_track", "a slice, value or flow has no track to go on");
    return NO_ID;
}

static void add_slice(struct ingest *ingest, const struct record *record, track_id track)
{
    if (record->kind == RECORD_SLICE_END) {
        if (!stacks_end(ingest, track, 0))
            problems_note(ingest, "unmatched_end", "an end has no beginning");
        return;
    }
    struct open_slice slice = {
        .start = ingest->now,
        .end = record->kind == RECORD_SLICE ? nanos_add(ingest->now, MAX(record->slice.dur, 0))
                                            : NO_TIME,
        .name = writer_string(ingest->writer, bytes_as_text(record->data)),
        .category = record->slice.category,
        .event = ingest->last_event_ts == ingest->now ? ingest->last_event : NO_ID,
    };
    ingest->catalog->overview.end = MAX(ingest->catalog->overview.end, slice.end);
    stacks_begin(ingest, track, slice, record->buffer);
}

static uint32_t new_flow_slot(struct ready_made *made)
{
    if (made->free_flow_slots.count)
        return made->free_flow_slots.items[--made->free_flow_slots.count];
    array_push(&made->flows, (struct flow_point){0});
    return (uint32_t)(made->flows.count - 1);
}

/* An id that is started again begins a new flow. */
static void add_flow(struct ingest *ingest, const struct record *record, track_id track)
{
    struct ready_made *made = ingest->ready_made;
    uint32_t slot = map_get(&made->flow_slots, record->flow.id);
    if (slot != NO_ID && record->flow.role != FLOW_START) {
        union row row = {.flow = {ingest->now, track, made->flows.items[slot].ts,
                                  made->flows.items[slot].track}};
        writer_append(ingest->writer, STORE_GROUP, LANE_FLOWS, SHAPE_FLOW, row.values);
    }
    if (record->flow.role != FLOW_END) {
        slot = slot == NO_ID ? new_flow_slot(made) : slot;
        made->flows.items[slot] = (struct flow_point){ingest->now, track};
        map_put(&made->flow_slots, record->flow.id, slot);
    } else if (slot != NO_ID) {
        map_remove(&made->flow_slots, record->flow.id);
        array_push(&made->free_flow_slots, slot);
    }
}

static void add_sample(struct ingest *ingest, const struct record *record, thread_id thread)
{
    struct text stack = bytes_as_text(record->data), leaf = stack;
    for (struct text rest = stack; rest.size;)
        leaf = text_split(&rest, ';');
    union row row = {.sample = {
                         .ts = ingest->now,
                         .event = record->sample.event,
                         .cpu = id_column(record->cpu),
                         .thread = id_column(thread),
                         .period = record->sample.period,
                         .cgroup = record->sample.cgroup,
                         .stack = writer_string(ingest->writer, stack),
                         .leaf = writer_string(ingest->writer, leaf),
                     }};
    writer_append(ingest->writer, STORE_GROUP, LANE_SAMPLES, SHAPE_SAMPLE, row.values);
}

static void add_thread_facts(struct ingest *ingest, const struct record *record, thread_id thread)
{
    threads_name(ingest, thread, bytes_as_text(record->data), NAME_SEEN);
    process_id process = thread_of(ingest, thread)->process;
    if (process != NO_ID && record->thread.uid != NO_NUMBER)
        ingest->catalog->processes.items[process].uid = record->thread.uid;
}

void ready_made_add(struct ingest *ingest, const struct record *record, thread_id thread)
{
    if (record->kind == RECORD_THREAD) {
        if (thread != NO_ID)
            add_thread_facts(ingest, record, thread);
        return;
    }
    if (record->kind == RECORD_SAMPLE) {
        add_sample(ingest, record, thread);
        return;
    }
    declared_track declared = record->kind == RECORD_COUNTER ? record->counter.track
                              : record->kind == RECORD_FLOW  ? record->flow.track
                                                             : record->slice.track;
    track_id track = track_for(ingest, record, declared, thread);
    if (track == NO_ID)
        return;
    if (record->kind == RECORD_COUNTER)
        tracks_put_value(ingest, track, record->counter.value);
    else if (record->kind == RECORD_FLOW)
        add_flow(ingest, record, track);
    else
        add_slice(ingest, record, track);
}

static void init(struct ingest *ingest)
{
    ingest->ready_made = NEW(struct ready_made);
}

static void finish(struct ingest *ingest)
{
    array_finish(&ingest->ready_made->tracks);
    array_finish(&ingest->ready_made->flows);
    array_finish(&ingest->ready_made->free_flow_slots);
    map_finish(&ingest->ready_made->flow_slots);
    free(ingest->ready_made);
}

const struct tracker ready_made_tracker = {.init = init, .finish = finish};
