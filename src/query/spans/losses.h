/* Where lost events could have hidden the begin or the end of a span. */
#pragma once

#include "query/trace/trace.h"

/* The gaps of all CPUs of a file, in order and apart. */
struct file_losses {
    ARRAY(struct range) ranges;
};

struct losses {
    const struct trace *trace;
    struct file_losses *files;
    bool any;
};

void losses_init(struct losses *losses, const struct trace *trace);
void losses_finish(struct losses *losses);

/* Until when, from `since` on, no event of the thread is missing; NANOS_MAX if none ever is.
 * Without a thread, or where the file does not tell which CPU it was on, any gap counts. */
nanos losses_whole_until(const struct losses *losses, const struct trace_file *file,
                         thread_id thread, nanos since);
