/* A bundle of one CPU's kernel events, in a form that needs none of its sequence's state, so that
 * it can wait on disk for its turn. Compact events stay compact until then. */
#pragma once

#include "loaders/perfetto/ftrace/ftrace_events.h"

enum switch_column {
    SWITCH_TIME,
    SWITCH_PREV_STATE,
    SWITCH_NEXT_TID,
    SWITCH_NEXT_PRIORITY,
    SWITCH_NEXT_NAME,
    SWITCH_COLUMNS
};

enum waking_column {
    WAKING_TIME,
    WAKING_TID,
    WAKING_TARGET_CPU,
    WAKING_PRIORITY,
    WAKING_NAME,
    WAKING_FLAGS, /* empty in older traces */
    WAKING_COLUMNS
};

enum {
    COMPACT_NAME_SIZE = 16,
    MAX_COMPACT_PAYLOAD = 80
};

/* A thread's name, of which the kernel keeps no more than this. */
struct compact_name {
    char text[COMPACT_NAME_SIZE];
    uint8_t size;
};

/* A batch is this, then the events, the names, and the columns of switches and of wakings. */
struct batch_header {
    nanos clock_offset;
    struct range gap; /* before the batch, on the trace's clock */
    bool has_gap;
    uint8_t gap_kind; /* an enum record_kind */
    uint32_t events_size, names_size;
    uint32_t switch_count, waking_count;
    uint32_t switch_sizes[SWITCH_COLUMNS], waking_sizes[WAKING_COLUMNS];
};

struct compact_types {
    const struct ftrace_type *first_switch; /* does not know who leaves */
    const struct ftrace_type *later_switch;
    const struct ftrace_type *waking;
};

/* Reads the batches of one CPU in turn. Compact events do not say which thread logged them, so it
 * follows who runs there. */
struct batch_reader {
    const struct compact_types *types;
    cpu_id cpu;
    uint8_t buffer;

    int64_t tid;      /* NO_NUMBER if unknown */
    int64_t priority; /* NO_NUMBER unless a compact switch gave that thread the CPU */
    struct compact_name name;
    uint16_t interrupts; /* the flags that open handlers imply */

    struct batch_header header; /* its counts go down */
    struct byte_cursor events, switches[SWITCH_COLUMNS], wakings[WAKING_COLUMNS];
    struct bytes names;
    struct kernel_event event;      /* the next; its time is NANOS_MAX if there is none */
    nanos switch_time, waking_time; /* likewise */
};

/* `known` must still be empty, so that no limit can change their fields. */
struct compact_types compact_types_declare(struct decoder *decoder, struct ftrace_types *known);

/* The bytes are borrowed until the batch is read. */
void batch_reader_open(struct batch_reader *reader, struct bytes batch);
/* False at the batch's end. The data of a compact event is added to `payloads`, which must have
 * room for MAX_COMPACT_PAYLOAD more bytes. */
bool batch_reader_next(struct batch_reader *reader, struct buffer *payloads, struct record *record);
/* Says that it is not known who runs. */
void batch_reader_forget(struct batch_reader *reader);
