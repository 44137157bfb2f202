/* The names that a trace.dat saves for its threads. */
#pragma once

#include "export/trace/replay.h"

/* Whether it is a trace.dat. */
bool dat_has_saved_names(const struct trace_file *file);
/* Once the replay is over: appends saved_cmdlines. From a trace.dat it is the source's own, for the
 * threads that are exported, so that trace-cmd names them as it did. */
void dat_add_saved_names(struct replay *replay, struct buffer *out);
