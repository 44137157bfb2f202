/* The kernel's event formats, as trace.dat and perf.data both save them. A kernel has thousands and
 * a trace uses few, so each is parsed and declared to the sink only when its first record is met.
 */
#pragma once

#include "base/array.h"
#include "loaders/loader.h"

enum {
    USUAL_FLAGS_AT = 2, /* the preempt count is the next byte */
    USUAL_PID_AT = 4,
    MAX_FORMATS = 1 << 16
};

struct format {
    struct text system, text;
    uint64_t section;      /* its offset in the source */
    const char *true_name; /* if not NULL, it stands for the name in the text */
    uint16_t id;
    bool tried;
    type_id type;                    /* once tried; NO_ID if it cannot be parsed */
    const struct event_type *parsed; /* which the sink owns */
    const struct field *pid, *flags, *preempt_count;
    size_t least_size;     /* of a record that holds all the fixed fields */
    bool has_usual_header; /* parsed, with those three where Linux has had them since 2.6.30 */
};

struct format_fault {
    const char *kind;
    const char *at; /* in the bytes that were listed */
    const char *found, *expected;
};

/* Zero all but `sink`, `abi` and perhaps `explain`. */
struct formats {
    struct sink *sink;
    struct abi abi;
    /* If set, it reports damage in place of the sink. */
    void (*explain)(struct formats *formats, struct format_fault fault);
    size_t seen; /* with those that could not be listed */
    ARRAY(struct format) list;
    ARRAY(uint32_t) by_id; /* an index into the list, plus one */
};

enum format_section {
    FORMATS_OF_FTRACE, /* a count of formats, and each with its size */
    FORMATS_BY_SYSTEM  /* a count of systems, and for each its name and then the same */
};

/* Moves the cursor past the section, which is at `offset` in the source. Its bytes are borrowed. */
void formats_list(struct formats *formats, enum format_section kind, struct byte_cursor *cursor,
                  uint64_t offset);
void formats_finish(struct formats *formats);

void formats_declare(struct formats *formats, struct format *format);

/* How long a payload must be to hold the field, or the start of an array; 0 if it may be absent. */
size_t field_reach(const struct field *field);

/* NULL if no format has this id. It may not have been tried. */
static inline struct format *formats_listed(const struct formats *formats, uint64_t id)
{
    return id < formats->by_id.count && formats->by_id.items[id]
               ? &formats->list.items[formats->by_id.items[id] - 1]
               : NULL;
}

/* NULL if no usable format has this id. */
static inline const struct format *formats_find(struct formats *formats, uint64_t id)
{
    struct format *format = formats_listed(formats, id);
    if (format && !format->tried)
        formats_declare(formats, format);
    return format && format->type != NO_ID ? format : NULL;
}

/* A record's `flags`. */
static inline uint16_t format_context(const struct format *format, struct bytes payload)
{
    return (uint16_t)((uint8_t)field_integer_or(format->flags, payload, 0) |
                      (uint8_t)field_integer_or(format->preempt_count, payload, 0)
                          << PREEMPT_COUNT_SHIFT);
}
