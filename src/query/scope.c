#include "query/scope.h"

#include "query/matches.h"

static bool lived_in(const struct trace_thread *thread, struct range range)
{
    return thread->start < range.end && (thread->end == NO_TIME || thread->end >= range.start);
}

bool *scope_threads(struct scope scope, struct error *error)
{
    const struct trace *trace = scope.trace;
    bool *kept = NEW_ARRAY(bool, trace->threads.count);
    struct matches *matches = NULL; /* needed only where the filter is about more than threads */
    struct matcher matcher;
    matcher_init(&matcher, trace, scope.filter, MATCH_FILTER, NULL);
    for (thread_id id = 0; id < trace->threads.count; id++) {
        enum truth truth = lived_in(&trace->threads.items[id], scope.range)
                               ? matcher_thread(&matcher, id)
                               : TRUTH_NO;
        if (truth == TRUTH_MAYBE && !matches) {
            matches = matches_create((struct quest){scope.trace, scope.filter, NULL, MATCH_FILTER});
            matches_run(matches);
        }
        kept[id] = truth == TRUTH_MAYBE ? matches->threads[id] : truth == TRUTH_YES;
    }
    if (matches && matches->failed)
        *error = matches->error;
    if ((matches && matches->failed) || matcher_failed(&matcher, error)) {
        free(kept);
        kept = NULL;
    }
    matches_destroy(matches);
    matcher_finish(&matcher);
    return kept;
}
