/* Event types for kernel events. Kernels differ in an event's fields, and the recorder writes those
 * that there are, so each set of fields that occurs is a type. */
#pragma once

#include "loaders/perfetto/decoder.h"
#include "loaders/perfetto/ftrace/ftrace_table.h"

/* What an event tells of its CPU. Compact events leave that to be worked out. */
enum cpu_change {
    CHANGE_NONE,
    CHANGE_SWITCH,
    CHANGE_RENAME,
    CHANGE_EXEC,
    CHANGE_IRQ_ENTRY,
    CHANGE_IRQ_EXIT,
    CHANGE_SOFTIRQ_ENTRY,
    CHANGE_SOFTIRQ_EXIT,
};

struct ftrace_slot {
    const struct field *field;
    uint8_t number;
    enum ftrace_kind kind;
};

struct ftrace_type {
    type_id id;
    enum cpu_change change;
    uint32_t slots_end;
    size_t count;
    struct ftrace_slot *slots; /* in the order of their numbers */
};

/* A zeroed one is empty. */
struct ftrace_types {
    struct map entry_slots; /* by number */
    ARRAY(struct ftrace_entry *) entries;
    struct map type_slots; /* by entry and set of fields */
    ARRAY(struct ftrace_type *) types;
    struct arena arena;
};

/* A set of fields has a bit for each one's number. */
#define FIELD_BIT(number) (UINT64_C(1) << (number))

/* Adds an event that the trace describes itself. */
void ftrace_types_describe(struct decoder *decoder, struct ftrace_types *types,
                           const Pb__Bundle__Description *description);
/* NULL if nothing describes an event of that number. */
const struct ftrace_type *ftrace_types_find(struct decoder *decoder, struct ftrace_types *types,
                                            uint32_t number, uint64_t fields);
void ftrace_types_finish(struct ftrace_types *types);
