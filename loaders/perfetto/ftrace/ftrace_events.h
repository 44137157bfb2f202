/* Decodes the kernel events that are messages of their own, as opposed to compact ones. */
#pragma once

#include "loaders/perfetto/ftrace/ftrace_types.h"

/* A decoded event. Its payload follows it. */
struct kernel_event {
    nanos ts; /* on the bundle's clock */
    int64_t tid;
    type_id type;
    uint32_t size;
    uint16_t name_at, name_size; /* with CHANGE_RENAME, the logging thread's new name */
    uint16_t flags;
    bool has_flags;
    uint8_t change; /* an enum cpu_change */
};

/* Adds the event and its payload to `out`. False if the message is malformed. */
bool ftrace_event_decode(struct decoder *decoder, struct ftrace_types *types, struct bytes message,
                         struct buffer *out, nanos *ts);
