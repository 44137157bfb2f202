/* A tracker follows one idea, such as scheduling, through the events that concern it. An event
 * type is bound to its handler once, by its name and the names of its fields, so the same event
 * means the same in every format and no name is compared per event. */
#pragma once

#include "loaders/loader.h"
#include "schema/print/print.h"
#include "store/writer.h"

enum {
    MAX_RULE_FIELDS = 8
};

/* What an event has in its rule's fields. Any thread can read them out before the trackers run. */
struct field_values {
    union {
        int64_t integer;
        uint64_t comm_hash; /* of all the field's bytes, even those after a NUL; 0 if it has none */
    } of[MAX_RULE_FIELDS];
};

/* An event as a handler sees it. */
struct event {
    nanos ts; /* never before that of the record before */
    struct bytes payload;
    const struct event_type *type;
    const struct field *const *fields; /* in the order of the rule; NULL where the type lacks one */
    const struct field_values *values;
    event_id id;
    type_id type_id;
    thread_id thread; /* that logged it; NO_ID if unknown */
    cpu_id cpu;
    uint16_t flags;
    uint8_t buffer;
};

/* What a handler made of an event. One that became nothing else is drawn as a tick. */
enum event_use {
    EVENT_TICK,
    EVENT_USED
};

enum rule_needs {
    NEEDS_NOTHING = 0,
    NEEDS_THREAD = 1,
    NEEDS_CPU = 2
};

struct ingest;

struct rule {
    const char *pattern; /* a glob on "system:name" */
    enum event_use (*handle)(struct ingest *ingest, const struct event *event);
    enum event_role role;
    enum rule_needs needs;
    /* The first `required` are integers that the type and each event must have. */
    size_t required;
    const char *fields[MAX_RULE_FIELDS];
};

/* One thread's events in one of the recorder's buffers may be missing from `since` on. */
struct loss {
    thread_id thread;
    uint8_t buffer;
    nanos since;
};

/* Any hook may be NULL. */
struct tracker {
    const struct rule *rules; /* ending with an empty one */
    enum track_type track;    /* of the slices that its rules make, if they make any */
    void (*init)(struct ingest *ingest);
    void (*finish)(struct ingest *ingest);
    void (*add_thread)(struct ingest *ingest, const struct thread *thread);
    void (*lose_thread)(struct ingest *ingest, struct loss loss);
    void (*lose_cpu)(struct ingest *ingest, cpu_id cpu, uint8_t buffer, nanos since);
    /* A thread that is not the leader called exec, and goes on under the leader's tid. */
    void (*replace_thread)(struct ingest *ingest, thread_id old, thread_id new,
                           const struct event *event);
    /* Writes all that is still open, as far as it is known. It is called for each snapshot and
     * at the end, and must leave the tracker as it was. */
    void (*write_open)(struct ingest *ingest);
};

struct bound_type {
    struct event_type *type;
    const struct rule *rule;      /* NULL if no tracker wants it */
    struct event_meaning meaning; /* for the index */
    const struct field *fields[MAX_RULE_FIELDS];
    size_t least_size; /* of a payload that has the required fields */
    /* How to read all its integers from a payload of at least `shortcuts_size` bytes. */
    size_t shortcuts_size, shortcut_count;
    struct bound_shortcut {
        struct field_shortcut shortcut;
        size_t field;
    } shortcuts[MAX_RULE_FIELDS];
    unsigned comms; /* a bit for each field whose name ends in "comm" */
};

/* The thread that logged a CPU's latest events, and the times of its first and last in that series.
 */
struct last_logger {
    thread_id thread; /* NO_ID if there is none */
    nanos since, seen;
};

/* What the trackers share. Each keeps its own state behind one of the pointers. */
struct ingest {
    struct store_writer *writer;
    struct catalog *catalog;
    struct source source;
    nanos now;                         /* the time of the latest record */
    const struct field_values *values; /* of that record */
    enum thread_identity identity;
    bool lacks_context, has_made_up_times;
    char *architecture;
    nanos raw_clock_offset;         /* how much more CLOCK_MONOTONIC_RAW reads; 0 if unknown */
    ARRAY(struct bound_type) types; /* Read adds to them, so only it may look at their count */
    ARRAY(string_id) declared_strings;
    ARRAY(struct last_logger) last_loggers; /* by CPU */
    event_id most_events;
    bool is_full; /* there was one more, and the trace ends before it */
    event_id last_event;
    type_id last_type;  /* of that event */
    bool awaits_sample; /* of that event */
    nanos
        last_drawn_ts; /* of that event, if it is drawn as the records that follow; else NO_TIME */

    struct binder *binder;
    struct duplicates *duplicates;
    struct flows *flows;
    struct frames *frames;
    struct function_graph *function_graph;
    struct function_names *function_names;
    struct gaps *gaps;
    struct interrupts *interrupts;
    struct lttng *lttng;
    struct manifest *manifest; /* NULL unless the trace is restored from one */
    struct markers *markers;
    struct problems *problems;
    struct direct_records *direct_records;
    struct sampled_frames *sampled_frames;
    struct scheduling *scheduling;
    struct stacks *stacks;
    struct syscalls *syscalls;
    struct threads *threads;
    struct tracks *tracks;
    struct user_calls *user_calls;
};

/* Ending with NULL. */
extern const struct tracker *const trackers[];

#define FOR_EACH_TRACKER(hook, ...)                                       \
    do {                                                                  \
        for (const struct tracker *const *each = trackers; *each; each++) \
            if ((*each)->hook)                                            \
                (*each)->hook(__VA_ARGS__);                               \
    } while (0)

/* Finds the type's rule and fields. */
struct bound_type tracker_bind(struct event_type *type);

/* `field` is an index into the rule's fields. NO_NUMBER if the event has no such integer. */
static inline int64_t event_integer(const struct event *event, size_t field)
{
    return event->values->of[field].integer;
}

/* Of a field whose name ends in "comm". */
static inline uint64_t event_comm_hash(const struct event *event, size_t field)
{
    return event->values->of[field].comm_hash;
}

static inline struct text event_string(const struct event *event, size_t field)
{
    return field_string(event->fields[field], event->payload);
}
