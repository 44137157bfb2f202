/* Keeps the spans of a workspace in step with its trace and its rules. They are made on a thread
 * of their own, or found in the cache, and until then the last ones stay. */
#pragma once

#include "query/spans/rule.h"
#include "workspace/opener.h"

enum span_failure {
    SPANS_MADE,
    SPANS_BAD_RULE, /* a given one does not fit the trace */
    SPANS_NOT_MADE, /* they could not be written, or that was cancelled */
};

struct span_builder {
    struct span_rules given; /* may be changed at any time */

    uint64_t key;                 /* of what the last job was to make */
    struct span_work *work;       /* NULL unless that job's result is yet to be taken */
    struct span_rules accepted;   /* the given ones, as they last were when a job succeeded */
    ARRAY(struct store *) joined; /* by file; NULL for one without spans */

    enum span_failure failure; /* the latest */
    struct error error;
    bool failure_is_new; /* for whoever shows it to clear */
};

/* Before the opener is finished. */
void span_builder_finish(struct span_builder *span_builder);

/* Starts a job, unless the trace is unfinished or the spans are up to date. */
void span_builder_refresh(struct span_builder *span_builder, struct trace *trace,
                          struct opener *opener, bool files_apart);
/* True if a job has ended and the stores have changed. If it failed, the rules are as before. */
bool span_builder_take_result(struct span_builder *span_builder);
/* A file's store with its spans, or as it is if there are none. */
struct store *span_builder_join(const struct span_builder *span_builder, size_t file,
                                struct store *store);

/* NULL unless one has been started whose result is yet to be taken. */
struct job *span_builder_job(const struct span_builder *span_builder);
