/* Names for kernel addresses. The trace's symbols are read when the first is needed. */
#pragma once

#include "ingest/tracker.h"

struct function_names {
    struct map names; /* by address */
    struct map named; /* by the hash of a name that the trace spells out */
    struct symbols *symbols;
    struct buffer last_boot;   /* as in struct recording */
    uint32_t last_boot_buffer; /* NO_ID if there is none */
    struct symbols *last_boot_symbols;
    struct map last_boot_names; /* by address */
    struct extent kallsyms;
    uint32_t skip;
    bool refuses_given; /* the loader knows it to be of another kernel */
};

string_id function_name_slowly(struct ingest *ingest, uint64_t address);

/* The address in hexadecimal, if no symbol holds it. */
static inline string_id function_name(struct ingest *ingest, uint64_t address)
{
    string_id name = map_get(&ingest->function_names->names, address);
    return name != NO_ID ? name : function_name_slowly(ingest, address);
}

static ALWAYS_INLINE void function_name_prefetch(const struct ingest *ingest, uint64_t address)
{
    map_prefetch(&ingest->function_names->names, address);
}

uint64_t function_key_of_name(struct ingest *ingest, struct text name);
uint64_t function_key_in_last_boot(struct ingest *ingest, uint64_t address);

/* The function that a field of the event holds, as an address or by its name. Its key is equal
 * for equal functions, and function_name() takes it. */
static inline uint64_t function_key(struct ingest *ingest, const struct event *event, size_t field)
{
    int64_t address = event_integer(event, field);
    if (address == NO_NUMBER && /* which an address can also equal */
        !field_read_integer(event->fields[field], event->payload, &(int64_t){0}))
        return function_key_of_name(ingest, event_string(event, field));
    return event->buffer == ingest->function_names->last_boot_buffer
               ? function_key_in_last_boot(ingest, (uint64_t)address)
               : (uint64_t)address;
}

void function_names_locate(struct ingest *ingest, struct extent kallsyms, uint32_t skip);
void function_names_note_last_boot(struct ingest *ingest, const struct recording *recording);
