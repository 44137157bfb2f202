#include "ingest/trackers/calls/call_clock.h"

#include "base/memory.h"

/* NTP bends a clock by at most 500 parts in a million. */
enum {
    DRIFT_DIVISOR = 1024
};
/* So many larger differences in a row mean that a clock has jumped, as across a suspend. */
enum {
    JUMP_AFTER = 64
};

void call_clock_observe(struct call_clock *clock, nanos ts, nanos rettime)
{
    nanos difference = nanos_sub(ts, rettime);
    nanos allowed = nanos_add(clock->offset, nanos_sub(ts, clock->lowered_at) / DRIFT_DIVISOR);
    if (clock->known && difference > allowed) {
        clock->lowest_above = clock->above ? MIN(clock->lowest_above, difference) : difference;
        if (++clock->above < JUMP_AFTER)
            return;
        difference = clock->lowest_above;
    }
    *clock = (struct call_clock){.offset = difference, .lowered_at = ts, .known = true};
}
