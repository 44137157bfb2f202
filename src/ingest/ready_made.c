#include "ingest/ready_made.h"

#include "base/scan.h"
#include "ingest/async_tracks.h"
#include "ingest/flows.h"
#include "ingest/manifest.h"
#include "ingest/problems.h"
#include "ingest/processes.h"
#include "ingest/stacks.h"

#include "ingest/tracks.h"

/* Its track is made by the first record on it, which also tells the owner. */
struct declared {
    track_id track;
    string_id name;
    enum track_type type;
    enum track_owner owner;
    int64_t listed_as;
};

struct ready_made {
    ARRAY(struct declared) tracks;
    track_id last_slice_track;
};

declared_track ready_made_declare(struct ingest *ingest,
                                  const struct track_declaration *declaration)
{
    struct declared declared = {NO_ID, writer_string(ingest->writer, declaration->name),
                                declaration->type, declaration->owner, declaration->listed_as};
    array_push(&ingest->ready_made->tracks, declared);
    return (declared_track)(ingest->ready_made->tracks.count - 1);
}

static track_id make_track(struct ingest *ingest, const struct declared *declared,
                           const struct record *record, thread_id thread)
{
    struct track track = {declared->name, declared->type, NO_ID, NO_ID, NO_ID, NO_ID, NO_ID, true};
    if (declared->owner == OWNER_THREAD)
        track.thread = thread;
    if (declared->owner == OWNER_PROCESS && record->pid != NO_NUMBER)
        track.process = processes_of_pid(ingest, record->pid);
    if (declared->owner == OWNER_CPU)
        track.cpu = record->cpu;
    return tracks_add_like(ingest, track);
}

/* A counter that is declared for a pid starts afresh when another process takes that. */
static bool has_new_owner(struct ingest *ingest, const struct declared *declared,
                          const struct record *record)
{
    return declared->type == TRACK_COUNTER && declared->owner == OWNER_PROCESS &&
           record->pid != NO_NUMBER &&
           track_of(ingest, declared->track)->process != processes_of_pid(ingest, record->pid);
}

/* NO_ID, with a problem, if the record has no track of the right kind. */
static track_id track_for(struct ingest *ingest, const struct record *record, declared_track id,
                          thread_id thread)
{
    track_id track = NO_ID;
    if (id < ingest->ready_made->tracks.count) {
        struct declared *declared = &ingest->ready_made->tracks.items[id];
        if (ingest->manifest && declared->listed_as)
            declared->track = manifest_track_of_records(ingest, declared->listed_as);
        else if (declared->track == NO_ID || has_new_owner(ingest, declared, record))
            declared->track = make_track(ingest, declared, record, thread);
        track = declared->track;
    } else if (id == NO_ID && thread != NO_ID) {
        track = tracks_of_thread(ingest, thread, TRACK_MARKER);
    }
    if (track != NO_ID &&
        (track_of(ingest, track)->type == TRACK_COUNTER) == (record->kind == RECORD_COUNTER)) {
        track_of(ingest, track)->ready_made = true;
        return track;
    }
    problems_note(ingest, "no_track", "a slice, value or flow has no track to go on");
    return NO_ID;
}

static uint64_t async_key(const struct record *record)
{
    return record->kind == RECORD_SLICE ? 0 : record->slice.key;
}

static void begin_slice(struct ingest *ingest, const struct record *record, track_id track)
{
    if (async_key(record))
        track = async_tracks_borrow(ingest, track, async_key(record));
    ingest->ready_made->last_slice_track = track;
    if (track == NO_ID) {
        problems_note(
            ingest, "too_many_overlaps",
            "over 65,536 asynchronous slices of one track are open; the rest are left out");
        return;
    }
    struct open_slice slice = {
        .start = ingest->now,
        .end = record->kind == RECORD_SLICE ? nanos_add(ingest->now, MAX(record->slice.dur, 0))
                                            : NO_TIME,
        .key = async_key(record) ? text_hash(bytes_as_text(record->data)) : 0,
        .name = writer_string(ingest->writer, bytes_as_text(record->data)),
        .category = record->slice.category,
        .edges = record->flags & (START_UNKNOWN | END_UNKNOWN),
        .event = ingest->last_drawn_ts == ingest->now ? ingest->last_event : NO_ID,
    };
    if (slice.event != NO_ID)
        ingest->catalog->types.items[ingest->last_type].begins_ready_made = true;
    ingest->last_drawn_ts = NO_TIME;
    ingest->catalog->overview.end = CLAMP(slice.end, ingest->catalog->overview.end, NANOS_MAX - 1);
    stacks_begin(ingest, track, slice, record->buffer);
    flows_meet_slice(ingest, track);
}

static void keep_end_arguments(struct ingest *ingest, track_id track, uint64_t key)
{
    event_id beginning = stacks_beginning(ingest, track, key);
    union row row = {.ending = {ingest->now, beginning, ingest->last_event}};
    if (beginning != NO_ID)
        writer_append(ingest->writer, STORE_GROUP, LANE_ENDINGS, SHAPE_ENDING, row.values);
}

static void end_slice(struct ingest *ingest, const struct record *record, track_id track)
{
    bool has_arguments =
        (record->flags & END_HAS_ARGUMENTS) && ingest->last_drawn_ts == ingest->now;
    if (ingest->last_drawn_ts == ingest->now)
        ingest->catalog->types.items[ingest->last_type].ends_ready_made = true;
    ingest->last_drawn_ts = NO_TIME;
    ingest->ready_made->last_slice_track = track;
    const struct open_slice *innermost = track == NO_ID ? NULL : stacks_top(ingest, track);
    uint64_t key = !innermost || !async_key(record) ? 0
                   : record->data.size              ? text_hash(bytes_as_text(record->data))
                                                    : innermost->key;
    if (innermost && has_arguments)
        keep_end_arguments(ingest, track, key);
    if (!innermost || !(async_key(record) ? stacks_end_alone : stacks_end)(ingest, track, key))
        problems_note(ingest, "unmatched_end", "an end has no beginning");
    else if (async_key(record) && !stacks_top(ingest, track))
        async_tracks_return(ingest, async_key(record));
}

static void add_sample(struct ingest *ingest, const struct record *record, thread_id thread)
{
    struct text stack = bytes_as_text(record->data), leaf = last_part_of(stack, ';');
    union row row = {.sample = {
                         .ts = ingest->now,
                         .event = record->sample.event,
                         .cpu = id_column(record->cpu),
                         .thread = id_column(thread),
                         .period = record->sample.period,
                         .cgroup = record->sample.cgroup,
                         .stack = writer_string(ingest->writer, stack),
                         .leaf = writer_string(ingest->writer, leaf),
                         .event_id = id_column(ingest->awaits_sample ? ingest->last_event : NO_ID),
                         .process = id_column(thread == NO_ID && record->pid > 0
                                                  ? processes_of_pid(ingest, record->pid)
                                                  : NO_ID),
                     }};
    ingest->awaits_sample = false;
    writer_append(ingest->writer, STORE_GROUP, LANE_SAMPLES, SHAPE_SAMPLE, row.values);
}

void ready_made_add(struct ingest *ingest, const struct record *record, thread_id thread)
{
    if (record->kind == RECORD_SAMPLE) {
        add_sample(ingest, record, thread);
        return;
    }
    if (record->kind == RECORD_SLICE_END && async_key(record)) {
        end_slice(ingest, record, async_tracks_find(ingest, async_key(record)));
        return;
    }
    if (record->kind == RECORD_SLICE_BEGIN && async_key(record) &&
        async_tracks_find(ingest, async_key(record)) != NO_ID) {
        begin_slice(ingest, record, NO_ID);
        return;
    }
    declared_track declared = record->kind == RECORD_COUNTER ? record->counter.track
                              : record->kind == RECORD_FLOW  ? record->flow.track
                                                             : record->slice.track;
    track_id track = record->kind == RECORD_FLOW && declared == TRACK_OF_LAST_SLICE
                         ? ingest->ready_made->last_slice_track
                         : track_for(ingest, record, declared, thread);
    if (track == NO_ID)
        return;
    if (record->kind == RECORD_COUNTER)
        tracks_put_value(ingest, track, record->counter.value);
    else if (record->kind == RECORD_FLOW)
        flows_add(ingest, record->flow.id, record->flow.role, track);
    else if (record->kind == RECORD_SLICE_END)
        end_slice(ingest, record, track);
    else
        begin_slice(ingest, record, track);
}

static void init(struct ingest *ingest)
{
    ingest->ready_made = NEW(struct ready_made);
    ingest->ready_made->last_slice_track = NO_ID;
}

static void finish(struct ingest *ingest)
{
    array_finish(&ingest->ready_made->tracks);
    free(ingest->ready_made);
}

const struct tracker ready_made_tracker = {.init = init, .finish = finish};
