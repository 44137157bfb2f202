/* Where a report says that events were lost. */
#pragma once

#include "query/events.h"

struct report_gap {
    event_id resumes; /* the CPU's first event after it; the file's count if there is none */
    cpu_id cpu;
    int64_t lost; /* NO_NUMBER if unknown */
};

struct report_gaps {
    ARRAY(struct report_gap) list; /* by `resumes` */
};

/* Those that touch the range. Finish the list. */
struct report_gaps report_gaps_in(const struct trace *trace, const struct trace_file *file,
                                  struct range range);
