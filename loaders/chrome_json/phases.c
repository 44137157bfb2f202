#include "loaders/chrome_json/phases.h"

#include "base/scan.h"

/* Past these many tracks, slices with new names share one, and new counters are only events. */
enum {
    MAX_NAMED_TRACKS = 4096,
    MAX_TRACKS = 1 << 16
};

enum phase_meaning {
    PHASE_OTHER,
    PHASE_COMPLETE,
    PHASE_EDGE,
    PHASE_INSTANT,
    PHASE_ASYNC,
    PHASE_FLOW,
    PHASE_COUNTER,
};

static const uint8_t meanings[UINT8_MAX + 1] = {
    ['X'] = PHASE_COMPLETE, ['B'] = PHASE_EDGE,    ['E'] = PHASE_EDGE,  ['i'] = PHASE_INSTANT,
    ['I'] = PHASE_INSTANT,  ['R'] = PHASE_INSTANT, ['b'] = PHASE_ASYNC, ['n'] = PHASE_ASYNC,
    ['e'] = PHASE_ASYNC,    ['S'] = PHASE_ASYNC,   ['T'] = PHASE_ASYNC, ['p'] = PHASE_ASYNC,
    ['F'] = PHASE_ASYNC,    ['s'] = PHASE_FLOW,    ['t'] = PHASE_FLOW,  ['f'] = PHASE_FLOW,
    ['C'] = PHASE_COUNTER,
};

/* With the time and the thread of the event. */
static struct record *add_record(struct phases *phases, enum record_kind kind)
{
    struct record *record = &phases->records[phases->count++];
    *record = blank_record(kind, phases->records->ts);
    record->pid = phases->records->pid;
    record->tid = phases->records->tid;
    return record;
}

static declared_track find_track(struct phases *phases, struct track_declaration track,
                                 size_t limit)
{
    int64_t pid = track.owner == OWNER_PROCESS ? phases->records->pid : NO_NUMBER;
    uint64_t key = map_key((uint64_t)pid, text_hash(track.name) + track.type);
    declared_track id = map_get(&phases->tracks, key);
    if (id == NO_ID && phases->tracks.count < limit) {
        id = phases->sink->add_track(phases->sink, &track);
        map_put(&phases->tracks, key, id);
    }
    return id;
}

static declared_track slice_track(struct phases *phases, struct text name, enum track_owner owner)
{
    struct track_declaration track = {name, TRACK_MARKER, .owner = owner};
    declared_track id = find_track(phases, track, MAX_NAMED_TRACKS);
    track.name = TEXT("async");
    return id == NO_ID ? find_track(phases, track, SIZE_MAX) : id;
}

static struct record *add_slice(struct phases *phases, const struct json_event *event,
                                enum record_kind kind, declared_track track)
{
    struct record *record = add_record(phases, kind);
    record->data = text_as_bytes(json_member(event, KEY_NAME));
    record->slice.track = track;
    if (kind == RECORD_SLICE_END)
        record->flags = event->builder.fields.count ? END_HAS_ARGUMENTS : 0;
    else
        record->slice.category =
            phases->sink->add_string(phases->sink, json_member(event, KEY_CATEGORY));
    return record;
}

/* Even in a file that is not in time order, the order helps to match an end with its beginning:
 * some writers put each pair together, once its slice is over. */
static void add_edge(struct phases *phases, const struct json_event *event, enum record_kind kind,
                     declared_track track, uint64_t key)
{
    struct record *record = add_slice(phases, event, kind, track);
    record->slice.key = key;
    uint64_t owner = key ? key : map_key((uint64_t)record->pid, (uint64_t)record->tid);
    struct last_edge *last = &phases->last_edges[(owner >> 1) % LAST_EDGES];
    if (kind == RECORD_SLICE_END && last->owner == owner) {
        record->flags |= last->ts == record->ts ? 0 : END_PREFERS_EARLIER;
        record->slice.likely_name = last->begun;
    }
    *last = (struct last_edge){
        owner, record->ts,
        kind == RECORD_SLICE_BEGIN ? slice_name_hash(bytes_as_text(record->data)) : 0};
}

/* The key that matches a beginning with its end; never 0. Events of different `family` do not
 * match. */
static uint64_t key_of(const struct phases *phases, const struct json_event *event,
                       struct text family)
{
    struct text local = json_member(event, KEY_LOCAL_ID);
    uint64_t id = local.size ? map_key(text_hash(local), (uint64_t)phases->records->pid)
                             : text_hash(json_member(event, KEY_ID));
    uint64_t scope = map_key(text_hash(json_member(event, KEY_CATEGORY)),
                             text_hash(json_member(event, KEY_ID_SCOPE)));
    return map_key(map_key(id, scope), text_hash(family)) | 1;
}

static void add_flow(struct phases *phases, declared_track track, enum flow_role role, uint64_t id)
{
    struct record *record = add_record(phases, RECORD_FLOW);
    record->flow.track = track;
    record->flow.role = role;
    record->flow.id = id;
}

/* The newer way to write a flow: as members of the slices that it joins. */
static void add_bound_flow(struct phases *phases, const struct json_event *event)
{
    struct text id = json_member(event, KEY_BIND_ID);
    if (id.size == 0)
        return;
    bool in = text_is(json_member(event, KEY_FLOW_IN), "true"),
         out = text_is(json_member(event, KEY_FLOW_OUT), "true");
    if (in || out)
        add_flow(phases, TRACK_OF_LAST_SLICE,
                 !in   ? FLOW_START
                 : out ? FLOW_STEP
                       : FLOW_END,
                 text_hash(id));
}

/* One without a duration had not ended when the trace was written. */
static void add_complete(struct phases *phases, const struct json_event *event)
{
    struct record *record = add_slice(phases, event, RECORD_SLICE, NO_ID);
    record->slice.dur = event->numbers.dur == NO_TIME ? -1 : event->numbers.dur;
    record->flags = edges_hint_parse(json_member(event, KEY_UNKNOWN_EDGES));
}

static void add_instant(struct phases *phases, const struct json_event *event)
{
    struct text scope = json_member(event, KEY_INSTANT_SCOPE);
    declared_track track = text_is(scope, "g") ? slice_track(phases, TEXT("Instants"), OWNER_NONE)
                           : text_is(scope, "p")
                               ? slice_track(phases, TEXT("Instants"), OWNER_PROCESS)
                               : NO_ID;
    add_slice(phases, event, RECORD_SLICE, track);
    if (track != NO_ID) /* it has no thread, and must not make one up */
        phases->records[0].tid = phases->records[1].tid = NO_NUMBER;
    if (text_is(scope, "g"))
        phases->records[0].pid = phases->records[1].pid = NO_NUMBER;
}

/* The older kind, in capitals and p, is matched by its name too. */
static void add_async(struct phases *phases, const struct json_event *event, char phase)
{
    struct text name = json_member(event, KEY_NAME);
    bool is_older = phase != 'b' && phase != 'n' && phase != 'e';
    uint64_t key = key_of(phases, event, is_older ? name : TEXT(""));
    if (phase != 'e' && phase != 'F')
        add_edge(phases, event, RECORD_SLICE_BEGIN, slice_track(phases, name, OWNER_PROCESS), key);
    if (phase != 'b' && phase != 'S')
        add_edge(phases, event, RECORD_SLICE_END, NO_ID, key);
}

/* Each argument that is a number is a counter of its own. */
static void add_counters(struct phases *phases, const struct json_event *event)
{
    struct text id = json_member(event, KEY_ID), name;
    for (size_t i = 0; i < event->builder.fields.count; i++) {
        double value;
        if (!event_builder_number(&event->builder, i, &name, &value))
            continue;
        phases->name.size = 0;
        buffer_printf(&phases->name, "%.*s%s%.*s %.*s", TEXT_ARGS(json_member(event, KEY_NAME)),
                      id.size ? " " : "", TEXT_ARGS(id), TEXT_ARGS(name));
        struct track_declaration track = {buffer_text(&phases->name), TRACK_COUNTER,
                                          .owner = OWNER_PROCESS};
        struct record counter = blank_record(RECORD_COUNTER, phases->records->ts);
        counter.pid = phases->records->pid;
        counter.counter.track = find_track(phases, track, MAX_TRACKS);
        counter.counter.value = value;
        if (counter.counter.track == NO_ID)
            report_note(phases->sink, "too_many_tracks",
                        "counters after the first 65,536 tracks are shown only as events");
        else
            phases->sink->put(phases->sink, &counter, 1);
    }
}

static void add_flow_event(struct phases *phases, const struct json_event *event, char phase)
{
    if (profilers_know_flow(&phases->profilers, event))
        return;
    enum flow_role end =
        text_is(json_member(event, KEY_BINDING), "e") ? FLOW_END : FLOW_END_AT_NEXT;
    add_flow(phases, profilers_work_track(&phases->profilers, phases->records),
             phase == 's'   ? FLOW_START
             : phase == 't' ? FLOW_STEP
                            : end,
             key_of(phases, event, json_member(event, KEY_NAME)));
}

/* False for a phase that is only an event, such as an object's snapshot. */
static bool add_phase_records(struct phases *phases, const struct json_event *event, char phase)
{
    enum phase_meaning meaning =
        json_member(event, KEY_UNKNOWN_EDGES).size ? PHASE_COMPLETE : meanings[(uint8_t)phase];
    switch (meaning) {
    case PHASE_OTHER:
        return false;
    case PHASE_COUNTER:
        add_counters(phases, event);
        return true;
    case PHASE_FLOW:
        add_flow_event(phases, event, phase);
        return true;
    case PHASE_COMPLETE:
        add_complete(phases, event);
        break;
    case PHASE_EDGE:
        add_edge(phases, event, phase == 'B' ? RECORD_SLICE_BEGIN : RECORD_SLICE_END, NO_ID, 0);
        break;
    case PHASE_INSTANT:
        add_instant(phases, event);
        break;
    case PHASE_ASYNC:
        add_async(phases, event, phase);
        break;
    }
    add_bound_flow(phases, event);
    return true;
}

/* ttv's own exports write a track as a pseudo-thread, which a ttv_track event describes. */

enum {
    MAX_PSEUDO_THREADS = 1 << 18
};

static uint64_t pid_tid_key(const struct json_event *event)
{
    return map_key(text_hash(json_member(event, KEY_PID)), text_hash(json_member(event, KEY_TID)));
}

/* For an event of phase M. */
static void note_pseudo_thread(struct pseudo_threads *all, const struct json_event *event,
                               struct sink *sink)
{
    struct track_hint hint;
    if (!text_is(json_member(event, KEY_NAME), "ttv_track") ||
        all->list.count == MAX_PSEUDO_THREADS ||
        !track_hint_parse(json_member(event, KEY_CATEGORY), &hint))
        return;
    int64_t tid;
    map_put(&all->slots, pid_tid_key(event), (uint32_t)all->list.count);
    array_push(&all->list,
               (struct pseudo_thread){
                   hint, track_hint_declare(hint, json_member(event, KEY_GIVEN_NAME), sink),
                   text_to_integer(json_member(event, KEY_TID), &tid) && tid == hint.tid});
}

/* NULL unless the event is by one. */
static const struct pseudo_thread *find_pseudo_thread(const struct pseudo_threads *all,
                                                      const struct json_event *event)
{
    uint32_t slot = all->list.count ? map_get(&all->slots, pid_tid_key(event)) : NO_ID;
    return slot == NO_ID ? NULL : &all->list.items[slot];
}

/* Moves the event's records from the pseudo-thread to the track that it represents. */
static void restore_track(struct phases *phases, const struct pseudo_thread *pseudo_thread)
{
    for (struct record *record = phases->records; record < phases->records + phases->count;
         record++) {
        track_hint_apply(pseudo_thread->hint, record);
        if (record->kind == RECORD_FLOW)
            record->flow.track = pseudo_thread->track;
        else if (record->kind == RECORD_COUNTER)
            record->counter.track = pseudo_thread->track;
        else if (record->kind != RECORD_EVENT)
            record->slice.track = pseudo_thread->track;
    }
}

static bool may_be_v8_chunk(const struct json_event *event)
{
    char phase = scan_peek(json_member(event, KEY_PHASE));
    return phase == 'P' || phase == 'I';
}

/* Its arguments have been read as a chunk. Older versions put a whole profile in one CpuProfile. */
static void keep_v8_chunk(struct phases *phases, const struct json_event *event)
{
    struct text name = json_member(event, KEY_NAME);
    bool starts_profile = text_is(name, "Profile") || text_is(name, "CpuProfile");
    uint64_t id = text_hash(json_member(event, KEY_ID));
    if (starts_profile || text_is(name, "ProfileChunk"))
        v8_chunks_keep(&phases->v8, map_key((uint64_t)phases->records->pid, id), phases->records,
                       starts_profile);
}

/* It becomes an argument, which is where the screen looks. */
static void keep_colour(struct phases *phases, struct json_event *event)
{
    struct text colour = json_member(event, KEY_COLOUR);
    bool is_argument = json_member(event, KEY_GIVEN_COLOUR).size;
    if (colour.size && !is_argument)
        event_builder_text(&event->builder, TEXT("cname"), colour);
    phases->has_colours |= colour.size || is_argument;
}

const char *phases_put(struct phases *phases, struct json_event *event)
{
    struct text phase = json_member(event, KEY_PHASE), name = json_member(event, KEY_NAME);
    if (phase.size != 1 || phase.data[0] == '\0')
        return "an event has no \"ph\" of one letter";
    if (phase.data[0] == 'M')
        note_pseudo_thread(&phases->pseudo_threads, event, phases->sink);
    const struct pseudo_thread *pseudo_thread = find_pseudo_thread(&phases->pseudo_threads, event);
    if (phase.data[0] == 'M') {
        if (!pseudo_thread || pseudo_thread->is_thread)
            json_threads_note_metadata(&phases->threads, event);
        return NULL;
    }
    if (event->numbers.ts == NO_TIME)
        return "an event has no \"ts\" that is a time in microseconds";
    if (phase.data[0] == 'P' && json_member(event, KEY_FRAME).size)
        return profile_add_sample(&phases->profile, event, &phases->threads);
    if (phase.data[0] == 'c')
        clock_sync_note_event(&phases->sync, event, event->numbers.ts);

    struct record *record = phases->records;
    *record = blank_record(RECORD_EVENT, event->numbers.ts);
    phases->count = 1;
    json_threads_identify(&phases->threads, event, record);
    if (may_be_v8_chunk(event))
        keep_v8_chunk(phases, event);
    double value;
    bool is_value = pseudo_thread && phase.data[0] == 'C' && event->builder.fields.count &&
                    event_builder_number(&event->builder, 0, &(struct text){0}, &value);
    if (is_value)
        add_record(phases, RECORD_COUNTER)->counter.value = value;
    bool is_plain = event_hint_parse(json_member(event, KEY_CATEGORY), &record->cpu);
    record->event.is_drawn =
        is_value || (!is_plain && add_phase_records(phases, event, phase.data[0]));
    if (pseudo_thread && !is_plain)
        restore_track(phases, pseudo_thread);
    else if (phase.data[0] == 'X' && !is_plain)
        phases->count += profilers_place_slice(&phases->profilers, event, &phases->records[1],
                                               &phases->records[phases->count]);
    keep_colour(phases, event);
    if (phase.data[0] != 'X' && !is_plain)
        event_builder_text(&event->builder, TEXT("ph"), phase);
    event_builder_end(&event->builder, "json", name.size ? name : TEXT("unnamed"), NULL, record);
    phases->sink->put(phases->sink, phases->records, phases->count);
    return NULL;
}

bool phases_need_only_event(const struct json_event *event)
{
    return !may_be_v8_chunk(event) || !text_contains(json_member(event, KEY_NAME), TEXT("Profile"));
}

void phases_finish(struct phases *phases)
{
    json_threads_finish(&phases->threads);
    map_finish(&phases->pseudo_threads.slots);
    array_finish(&phases->pseudo_threads.list);
    profile_finish(&phases->profile);
    v8_chunks_finish(&phases->v8);
    profilers_finish(&phases->profilers);
    clock_sync_finish(&phases->sync);
    map_finish(&phases->tracks);
    buffer_finish(&phases->name);
}
