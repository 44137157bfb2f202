/* Makes the payloads of kernel events fit the export that they go into. */
#pragma once

#include "export/trace/written_event.h"

/* Zero it to begin. */
struct rewriter {
    struct map latest_slots; /* by file, type and CPU */
    ARRAY(struct latest_event) latest;
    struct buffer copy;
};

void rewriter_finish(struct rewriter *rewriter);

/* Gives the ids and CPUs in its fields their written numbers. */
void rewrite_numbers(struct rewriter *rewriter, struct written_event *event);
/* LTTng's priorities are the kernel's less 100. */
void rewrite_priorities(struct rewriter *rewriter, struct written_event *event);
/* Whether it repeats, in another of the recorder's buffers, the last event of its type and CPU. */
bool rewriter_is_repeat(struct rewriter *rewriter, const struct written_event *event);
