/* What perf script prints besides samples, when asked by --header and --show-...-events. */
#pragma once

#include "loaders/perf_script/line.h"

/* A line whose rest starts with "PERF_RECORD_". `since` is the time of the line before it on its
 * CPU. False if it is of a kind that is read, and makes no sense. */
bool notice_emit(struct thread_records *thread_records, const struct heading *heading, nanos since);

/* Zero all but `sink`. */
struct preamble {
    struct sink *sink;
    struct buffer host, architecture, clock;
    uint32_t facts_added; /* a bit for each */
};

/* A line that starts with '#'. */
void preamble_add(struct preamble *preamble, struct text comment);
void preamble_describe(const struct preamble *preamble);
void preamble_finish(struct preamble *preamble);
