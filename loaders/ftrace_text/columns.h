/* The columns before an event: its task, CPU, flags and time, as the kernel prints them with any
 * options, and as trace-cmd does. */
#pragma once

#include "loaders/loader.h"

enum time_base {
    TIME_ABSOLUTE,
    TIME_TICKS,
    TIME_RELATIVE, /* to the start of a latency tracer's record */
    TIME_MISSING
};

struct columns {
    struct text instance, task; /* either may be empty */
    struct text device;         /* only with the option blk_classic */
    int64_t tid, tgid;          /* NO_NUMBER if not printed */
    cpu_id cpu;                 /* NO_ID if not printed */
    uint16_t flags;
    nanos ts;
    enum time_base base;
};

#define NO_COLUMNS \
    ((struct columns){.tid = NO_NUMBER, .tgid = NO_NUMBER, .cpu = NO_ID, .base = TIME_MISSING})

/* These take nothing if they fail. */
bool take_columns(struct text *line, struct columns *columns);
/* Such as "d.h2." */
bool take_flags(struct text *rest, uint16_t *flags);
/* A number of `unit`s, which may have a fraction. */
bool take_time(struct text *rest, nanos unit, nanos *time);

/* An event's record, but for its type and data. */
struct record columns_record(const struct columns *columns, uint8_t buffer);
