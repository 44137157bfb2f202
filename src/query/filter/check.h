/* Whether a filter makes sense for a trace. Asking for what the trace cannot hold is an error that
 * says so, never an empty result. */
#pragma once

#include "query/filter/filter.h"
#include "query/trace/trace.h"

/* Whether each value is of the kind that its name takes. On failure `error_at` is the byte of the
 * source that is at fault. */
bool filter_check_form(struct filter *filter, struct trace *trace, struct error *error,
                       size_t *error_at);
/* That, and once the trace is fully indexed, whether any of its rows could match. */
bool filter_check(struct filter *filter, struct trace *trace, struct error *error,
                  size_t *error_at);

/* For a filter that has passed the check, or NULL. Appends a warning for each value that names
 * nothing in the trace, and one if the trace does not show which threads a process has. A NUL ends
 * each. */
void filter_add_warnings(struct filter *filter, struct trace *trace, struct buffer *out);

#define UNKNOWN_PROCESS_WARNING                                                               \
    "the trace does not say which threads belong to that process; record them with 'ps -eLo " \
    "pid,tid,uid,comm > ps.txt' and add --ps ps.txt"
