/* For formats whose records are of use without their CPU. */
#pragma once

#include "loaders/loader.h"

/* NO_ID for -1 in 32 or 64 bits, by which recorders say none, and with a note past the limit. */
static inline cpu_id cpu_within_limit(struct sink *sink, uint64_t number)
{
    if (number < MAX_CPUS)
        return (cpu_id)number;
    if (number != UINT32_MAX && number != UINT64_MAX)
        report_note(sink, "bad_cpu", "a record's CPU is past the limit of 8,192, so it has none");
    return NO_ID;
}
