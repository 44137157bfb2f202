/* The kernel's events as ftrace text, which is how Chrome's JSON holds scheduling. */
#pragma once

#include "export/trace/manifest.h"

/* Writes a comma and the member systemTraceEvents, if there is any event for it. Those that became
 * slices or a marker's values are left out, since traceEvents has them. */
bool write_system_events(struct manifest *manifest, struct error *error);
