/* Every type of track, listed once. A counter holds values, and all the others hold slices. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Where to look for the slice that an event began or ended. */
enum slice_owner {
    SLICES_OF_THREAD, /* among the tracks of the event's thread, then those of its process */
    SLICES_OF_CPU,
    SLICES_OF_ANYONE
};

struct track_type_info {
    const char *name; /* in filters, SQL and exported files, so it never changes */
    uint32_t number;  /* in exported manifests, so a new type takes the next free one */
    enum slice_owner owner;
    const char *title;     /* the name of an owner's usual track; may be NULL */
    const char *label;     /* on the timeline; if NULL, each track shows its name */
    bool has_own_names;    /* a track that is not named `title` shows its name, not `label` */
    bool is_interrupt;     /* its slices take the CPU from the thread that is running */
    bool takes_records;    /* loaders put slices on it, whose arguments are events of any type */
    bool arguments_repeat; /* its events say no more than its slices, so exports omit them */
};

/* TYPE(id, name, number, other members). An owner's tracks are shown in this order, and for
 * `under=` the slices of one type enclose those of the types after it. The index holds the ids, so
 * raise STORE_VERSION with any new row. */
/* clang-format off */
#define EACH_TRACK_TYPE(TYPE)                                                                      \
    TYPE(TRACK_MARKER,    "marker",    0, .title = "Markers", .label = "markers",                  \
         .has_own_names = true, .takes_records = true, .arguments_repeat = true)                   \
    TYPE(TRACK_SPAN,      "span",      1, .title = "Spans", .label = "spans",                      \
         .has_own_names = true)                                                                    \
    TYPE(TRACK_SYSCALL,   "syscall",   2, .title = "Syscalls", .label = "syscalls")                \
    TYPE(TRACK_WORKQUEUE, "workqueue", 3, .title = "Workqueue", .label = "workqueue")              \
    TYPE(TRACK_FUNCGRAPH, "funcgraph", 4, .title = "Funcgraph", .label = "kernel",                 \
         .arguments_repeat = true)                                                                 \
    TYPE(TRACK_IRQ,       "irq",       5, .title = "IRQs", .label = "irqs",                        \
         .owner = SLICES_OF_CPU, .is_interrupt = true)                                             \
    TYPE(TRACK_SOFTIRQ,   "softirq",   6, .title = "Softirqs", .label = "softirqs",                \
         .owner = SLICES_OF_CPU, .is_interrupt = true)                                             \
    TYPE(TRACK_GPU,       "gpu",       7, .owner = SLICES_OF_ANYONE, .takes_records = true)        \
    TYPE(TRACK_COUNTER,   "counter",   8, .owner = SLICES_OF_ANYONE)
/* clang-format on */

#define TRACK_TYPE_ID(id, ...) id,
enum track_type {
    EACH_TRACK_TYPE(TRACK_TYPE_ID) TRACK_TYPES
};
#undef TRACK_TYPE_ID

extern const struct track_type_info track_types[TRACK_TYPES];

static inline const char *track_type_name(enum track_type type)
{
    return track_types[type].name;
}

/* From the number in a manifest, which must be below TRACK_TYPES. */
enum track_type track_type_numbered(uint32_t number);
