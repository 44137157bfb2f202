/* Interrupt handlers and softirqs, as slices on their CPU. */
#pragma once

#include "ingest/tracker.h"

/* FLAG_HARDIRQ and FLAG_SOFTIRQ, for those that began on the CPU from `since` on and are open. */
uint16_t interrupts_open_since(const struct ingest *ingest, cpu_id cpu, nanos since);
