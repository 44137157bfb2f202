#include "ingest/trackers/calls/call_layout.h"

static int by_end(const void *left, const void *right)
{
    const struct finished_call *a = left, *b = right;
    return a->time.end != b->time.end ? COMPARE(a->time.end, b->time.end)
                                      : COMPARE(a->order, b->order);
}

static void sort_by_end(struct finished_call *calls, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (calls[i].time.end < calls[i - 1].time.end) {
            for (uint32_t order = 0; order < count; order++)
                calls[order].order = order;
            qsort(calls, count, sizeof *calls, by_end);
            return;
        }
    }
}

/* `inner` ends no later than `outer`. With a coarse clock times are often equal, and then the
 * kernel's depth decides. */
static bool encloses(const struct finished_call *outer, const struct finished_call *inner)
{
    if (inner->depth <= outer->depth)
        return outer->time.start < inner->time.start && inner->time.end < outer->time.end &&
               !outer->edges;
    return inner->edges ? inner->time.end > outer->time.start
                        : inner->time.start >= outer->time.start;
}

static void cut_to_fit(struct finished_call *call, const struct finished_call *caller,
                       const struct finished_call *next)
{
    if (caller)
        call->time.start = MAX(call->time.start, caller->time.start);
    if (next)
        call->time.end = MAX(call->time.start, MIN(call->time.end, next->time.start));
}

void calls_lay_out(struct finished_call *calls, size_t count, bool outermost)
{
    const struct finished_call *callers[MAX_DEPTH];
    size_t open = 0;
    sort_by_end(calls, count);
    /* Backward in time, a caller comes before its callees. */
    for (size_t i = count; i-- > 0;) {
        struct finished_call *call = &calls[i];
        const struct finished_call *next = NULL;
        while (open &&
               (!encloses(callers[open - 1], call) || callers[open - 1]->lane == MAX_DEPTH - 1))
            next = callers[--open];
        const struct finished_call *caller = open ? callers[open - 1] : NULL;
        if (caller)
            call->lane = caller->lane + 1U;
        else
            call->lane = outermost && call->depth == 1 ? 0 : call->depth;
        if (call->edges)
            cut_to_fit(call, caller, next && next->lane == call->lane ? next : NULL);
        callers[open++] = call;
    }
}
