/* The file's event formats. A kernel has thousands and a trace uses few, so each is parsed and
 * declared to the sink only when its first record is met. */
#pragma once

#include "loaders/tracedat/dat.h"

struct format {
    struct text system, text;
    bool tried;
    type_id type; /* once tried; NO_ID if it cannot be parsed */
    const struct field *pid, *flags, *preempt_count;
    size_t least_size; /* of a record that holds all the fixed fields */
};

struct formats {
    struct dat *dat;
    struct buffer ftrace_section, events_section;
    ARRAY(struct format) list;
    ARRAY(uint32_t) by_id; /* an index into the list, plus one */
};

void formats_init(struct formats *formats, struct dat *dat);
void formats_finish(struct formats *formats);

void formats_declare(struct formats *formats, struct format *format);

/* NULL if no usable format has this id. */
static inline const struct format *formats_find(struct formats *formats, uint16_t id)
{
    if (id >= formats->by_id.count || formats->by_id.items[id] == 0)
        return NULL;
    struct format *format = &formats->list.items[formats->by_id.items[id] - 1];
    if (!format->tried)
        formats_declare(formats, format);
    return format->type == NO_ID ? NULL : format;
}
