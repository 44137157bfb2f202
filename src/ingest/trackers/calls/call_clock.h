/* calltime and rettime are on the kernel's local clock, whatever clock the events are on. An exit
 * record is written a moment after its rettime, so the offset between the clocks is the smallest
 * difference seen lately. */
#pragma once

#include "base/nanos.h"

/* The time to write a record, on the slowest machine. */
#define WRITE_DELAY (20 * MICROSECOND)

/* Zeroed, it has seen nothing. */
struct call_clock {
    nanos offset;     /* event time less call time, at most the latest difference */
    nanos lowered_at; /* when a difference last set it */
    nanos lowest_above;
    uint32_t above; /* differences since then, all larger */
    bool known;
};

void call_clock_observe(struct call_clock *clock, nanos ts, nanos rettime);

/* Exactly 0 when the two clocks seem to be one. */
static inline nanos call_clock_offset(const struct call_clock *clock)
{
    return clock->offset >= 0 && clock->offset < WRITE_DELAY ? 0 : clock->offset;
}
