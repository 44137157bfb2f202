/* How a file was placed on the time axis, in words. */
#pragma once

#include "base/buffer.h"
#include "query/trace/trace.h"

/* One word, for programs. */
const char *placement_name(const struct trace_file *file);
/* Appends what follows "is placed", such as "by the boot clock, which it shares with a.dat". */
void describe_placement(const struct trace *trace, const struct trace_file *file,
                        struct buffer *out);

bool placement_is_by_rule(const struct trace_file *file);
/* Whether the user should be warned of it. One who has shifted the file has seen to that. */
bool placement_is_doubtful(const struct trace_file *file);
