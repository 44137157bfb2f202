#include "ingest/pipeline/records.h"

#include "base/prefetch.h"
#include "ingest/pipeline/manifest.h"
#include "ingest/pipeline/problems.h"
#include "ingest/tracker.h"
#include "ingest/trackers/direct_records.h"
#include "ingest/trackers/flows.h"
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/lttng.h"
#include "ingest/trackers/processes.h"
#include "ingest/trackers/scheduling/scheduling.h"
#include "ingest/trackers/threads.h"

enum {
    FLOWS_AHEAD = 12, /* records */
    LOOK_AHEAD = 1024 /* bytes that are asked for early: another core has had them */
};

void records_cover_cpu(struct ingest *ingest, cpu_id cpu)
{
    while (ingest->catalog->cpus.count <= cpu) {
        threads_add_cpu(ingest, (cpu_id)ingest->catalog->cpus.count);
        scheduling_add_cpu(ingest);
        array_push(&ingest->catalog->cpus,
                   (struct cpu){NO_TIME, NO_TIME, writer_add_group(ingest->writer, GROUP_CPU)});
    }
}

/* Lanes must stay sorted, so a record that comes late is handled as if it happened now. */
static void advance_time(struct ingest *ingest, const struct record *record)
{
    struct overview *overview = &ingest->catalog->overview;
    if (record->ts < ingest->now) {
        overview->max_lag = MAX(overview->max_lag, nanos_sub(ingest->now, record->ts));
        problems_note(ingest, "out_of_order",
                      "records are out of time order; as events they keep their own time, and on "
                      "the timeline they are at the time of the record before");
        return;
    }
    /* The two extremes stand for "unknown" and "never". */
    ingest->now = CLAMP(record->ts, NANOS_MIN + 1, NANOS_MAX - 1);
    if (overview->start != NO_TIME)
        return;
    overview->start = ingest->now;
    array_each(name, &ingest->catalog->names) /* those that were stated beforehand */
        name->ts = ingest->now;
}

/* A copy is written straight after its original, but a virtual CPU can stall in between. */
#define LONGEST_DELAY (100 * MILLISECOND)

struct original {
    uint64_t content;
    nanos ts;
    struct tag_set buffers; /* that have it; none has it twice */
};

struct duplicates {
    struct map slots; /* by type and CPU */
    ARRAY(struct original) originals;
};

/* Field by field, because the padding between them holds whatever the page did. */
static uint64_t hash_content(const struct event *event)
{
    uint64_t hash = event->thread;
    for (const struct field *field = event->type->fields;
         field < event->type->fields + event->type->field_count; field++) {
        struct bytes value = text_as_bytes(field_string(field, event->payload));
        if (field->kind != FIELD_STRING)
            field_read_bytes(field, event->payload, &value);
        if (!field->is_common)
            hash = map_key(hash, text_hash(bytes_as_text(value)));
    }
    return hash;
}

/* An event that is enabled in several buffers is written to each, and trackers must see it once.
 * This tells whether the last event of this type on this CPU was the same one, in another buffer.
 */
static NEVER_INLINE bool is_duplicate(struct ingest *ingest, const struct event *event)
{
    struct duplicates *duplicates = ingest->duplicates;
    struct original current = {.content = hash_content(event), .ts = event->ts};
    tag_set_add(&current.buffers, event->buffer);
    uint64_t key = (uint64_t)event->type_id << 32 | event->cpu;
    uint32_t slot = map_get(&duplicates->slots, key);
    if (slot == NO_ID) {
        map_put(&duplicates->slots, key, (uint32_t)duplicates->originals.count);
        array_push(&duplicates->originals, current);
        return false;
    }
    struct original *last = &duplicates->originals.items[slot];
    bool is_copy = last->content == current.content &&
                   !tag_sets_meet(last->buffers, current.buffers) &&
                   nanos_sub(current.ts, last->ts) < LONGEST_DELAY;
    if (is_copy)
        tag_set_add(&last->buffers, event->buffer);
    else
        *last = current;
    return is_copy;
}

/* `lacks` is what the record lacks of the things that a rule may need. */
static ALWAYS_INLINE enum event_use apply_rule(struct ingest *ingest, const struct record *record,
                                               event_id id, thread_id thread, enum rule_needs lacks)
{
    const struct bound_type *bound = &ingest->types.items[record->event.type];
    const struct rule *rule = bound->rule;
    if (!rule || (rule->needs & lacks) || record->data.size < bound->least_size)
        return EVENT_TICK;
    struct event event = {
        ingest->now,        record->data, bound->type, bound->fields, ingest->values, id,
        record->event.type, thread,       record->cpu, record->flags, record->buffer};
    if (ingest->gaps->buffers > 1 && is_duplicate(ingest, &event))
        return EVENT_USED;
    return rule->handle(ingest, &event);
}

static enum event_use interpret(struct ingest *ingest, const struct record *record, event_id id,
                                thread_id thread)
{
    return apply_rule(ingest, record, id, thread,
                      (thread == NO_ID ? NEEDS_THREAD : 0) |
                          (record->cpu == NO_ID ? NEEDS_CPU : 0));
}

static ALWAYS_INLINE void extend_cpu(struct ingest *ingest, cpu_id id)
{
    struct cpu *cpu = &ingest->catalog->cpus.items[id];
    if (cpu->first == NO_TIME)
        cpu->first = ingest->now;
    cpu->last = ingest->now;
}

static ALWAYS_INLINE void number_event(struct ingest *ingest, const struct record *record)
{
    ingest->last_event++;
    ingest->last_type = record->event.type;
    ingest->last_drawn_ts = record->event.is_drawn ? ingest->now : NO_TIME;
    ingest->awaits_sample = record->event.is_sampled;
    if (record->cpu != NO_ID)
        extend_cpu(ingest, record->cpu);
}

static ALWAYS_INLINE void add_event(struct ingest *ingest, const struct record *record,
                                    struct logged_event *logged)
{
    number_event(ingest, record);
    bool is_used = record->event.is_drawn ||
                   interpret(ingest, record, ingest->last_event, logged->thread) == EVENT_USED;
    logged->lane = is_used ? LANE_USED : LANE_TICKS;
    if (record->cpu != NO_ID)
        scheduling_see_thread(ingest, record, logged->thread);
}

static void add_gap(struct ingest *ingest, const struct record *record)
{
    if (record->ts != NO_TIME && record->ts > ingest->now)
        advance_time(ingest, record);
    if (record->cpu != NO_ID)
        gaps_add(ingest, record);
    else if (record->tid != NO_NUMBER)
        gaps_add_to_thread(ingest, record);
    if (record->kind == RECORD_GAP) {
        bool leading = record->ts == NO_TIME;
        problems_list(ingest, &(struct problem_report){
                                  "lost_events",
                                  SEVERITY_LOSS,
                                  leading ? record->gap.end : record->ts,
                                  record->cpu,
                                  record->gap.count,
                                  leading ? "the ring buffer overwrote this CPU's events up to here"
                                          : "the ring buffer overran",
                              });
    }
}

static bool is_metadata(enum record_kind kind)
{
    return kind == RECORD_THREAD || kind == RECORD_PROCESS || kind == RECORD_SORT_INDEX;
}

/* Does what comes first for any record. False if that is all for this one. */
static bool begin_record(struct ingest *ingest, struct record *record)
{
    if (record->cpu != NO_ID && record->cpu >= ingest->catalog->cpus.count)
        records_cover_cpu(ingest, record->cpu);
    if (record->kind == RECORD_WATERMARK || record->kind == RECORD_MANIFEST)
        return false;
    if (record->kind == RECORD_GAP || record->kind == RECORD_UNREADABLE) {
        add_gap(ingest, record);
        return false;
    }
    if (ingest->lacks_context && record->cpu != NO_ID)
        lttng_complete(ingest, record);
    if (is_metadata(record->kind)) {
        processes_add_metadata(ingest, record);
        return false;
    }
    advance_time(ingest, record);
    return true;
}

/* Returns whether it is an event to log. */
static ALWAYS_INLINE bool add_record(struct ingest *ingest, const struct record *record,
                                     thread_id thread, struct logged_event *logged)
{
    if (thread != NO_ID)
        gaps_see_thread(ingest, thread, record->cpu, record->buffer);
    if (record->kind != RECORD_EVENT) {
        direct_records_add(ingest, record, thread);
        return false;
    }
    if (record->event.is_bookkeeping) {
        interpret(ingest, record, NO_ID, thread);
        if (record->cpu != NO_ID)
            scheduling_see_thread(ingest, record, thread);
        return false;
    }
    logged->ts = ingest->now;
    logged->thread = thread;
    add_event(ingest, record, logged);
    return true;
}

/* The manifest has all but the events, the samples, and the slices and values that are records. */
static bool add_exported_record(struct ingest *ingest, struct record *record,
                                struct logged_event *logged)
{
    enum record_kind kind = record->kind;
    if (kind == RECORD_MANIFEST)
        manifest_add_line(ingest, record);
    if (kind == RECORD_GAP || kind == RECORD_UNREADABLE || is_metadata(kind) ||
        kind == RECORD_FLOW || !begin_record(ingest, record))
        return false;
    logged->ts = ingest->now;
    logged->thread = manifest_current(ingest, record);
    if (kind != RECORD_EVENT)
        direct_records_add(ingest, record, logged->thread);
    if (kind != RECORD_EVENT || record->event.is_bookkeeping)
        return false;
    number_event(ingest, record);
    logged->lane = manifest_meet_event(ingest, record) == EVENT_USED ? LANE_USED : LANE_TICKS;
    return true;
}

static event_id ids_left(const struct ingest *ingest)
{
    return ingest->most_events - (event_id)(ingest->last_event + 1);
}

/* The trace ends before the first event that has no id. If time went on without the events, all
 * that ran then would seem to go on running. */
static bool is_past_limit(struct ingest *ingest, const struct record *record)
{
    if (ids_left(ingest) || record->kind != RECORD_EVENT || record->event.is_bookkeeping)
        return ingest->is_full;
    ingest->is_full = true;
    problems_report(ingest, &(struct problem_report){
                                "too_many_events", SEVERITY_LOSS, ingest->now, NO_ID, 1,
                                "a file can have at most 4,294,967,295 events, so the trace ends "
                                "here and the rest are left out"});
    return true;
}

static NEVER_INLINE bool add_any_record(struct ingest *ingest, struct record *record,
                                        struct logged_event *logged)
{
    if (is_past_limit(ingest, record))
        return false;
    if (ingest->manifest)
        return add_exported_record(ingest, record, logged);
    return begin_record(ingest, record) &&
           add_record(ingest, record, threads_current(ingest, record), logged);
}

/* Nearly every record is a plain event, in order, by the thread that logged the last on its CPU.
 * Returns that thread, or else NO_ID. */
static ALWAYS_INLINE thread_id thread_if_usual(const struct ingest *ingest,
                                               const struct record *record)
{
    if (record->kind != RECORD_EVENT ||
        (record->event.is_drawn | record->event.is_bookkeeping | record->event.is_sampled) ||
        record->ts < ingest->now || record->ts == NANOS_MAX)
        return NO_ID;
    return threads_cached_current(ingest, record);
}

/* Not while the last event waits for the records that draw it, or if ids may run out. */
static bool takes_usual_events(const struct ingest *ingest, size_t count)
{
    return !ingest->lacks_context && !ingest->manifest && ingest->now != NO_TIME &&
           ingest->last_drawn_ts == NO_TIME && !ingest->awaits_sample && count < ids_left(ingest);
}

static ALWAYS_INLINE void add_usual_event(struct ingest *ingest, const struct record *record,
                                          thread_id thread, struct logged_event *logged)
{
    logged->ts = ingest->now = record->ts;
    logged->thread = thread;
    gaps_see_thread(ingest, thread, record->cpu, record->buffer);
    extend_cpu(ingest, record->cpu);
    enum event_use use = apply_rule(ingest, record, ++ingest->last_event, thread, NEEDS_NOTHING);
    logged->lane = use == EVENT_USED ? LANE_USED : LANE_TICKS;
    scheduling_see_thread(ingest, record, thread);
}

size_t records_add(struct ingest *ingest, struct record *records, const struct field_values *values,
                   size_t count, struct logged_event *events)
{
    bool may_be_usual = takes_usual_events(ingest, count);
    struct logged_event *next = events;
    for (size_t i = 0; i < count; i++) {
        struct record *record = &records[i];
        prefetch_ahead(record, LOOK_AHEAD);
        prefetch_ahead(&values[i], LOOK_AHEAD);
        prefetch_ahead_for_writing(next, LOOK_AHEAD);
        next->record = (uint16_t)i;
        ingest->values = &values[i];
        thread_id thread = may_be_usual ? thread_if_usual(ingest, record) : NO_ID;
        if (thread != NO_ID) {
            add_usual_event(ingest, record, thread, next++);
        } else {
            if (i + FLOWS_AHEAD < count && record[FLOWS_AHEAD].kind == RECORD_FLOW)
                flows_expect(ingest, record[FLOWS_AHEAD].flow.id);
            next += add_any_record(ingest, record, next);
            may_be_usual = takes_usual_events(ingest, count);
        }
    }
    ingest->catalog->overview.end = MAX(ingest->catalog->overview.end, ingest->now);
    return (size_t)(next - events);
}

static void init(struct ingest *ingest)
{
    ingest->duplicates = NEW(struct duplicates);
}

static void finish(struct ingest *ingest)
{
    map_finish(&ingest->duplicates->slots);
    array_finish(&ingest->duplicates->originals);
    free(ingest->duplicates);
}

const struct tracker records_tracker = {.init = init, .finish = finish};
