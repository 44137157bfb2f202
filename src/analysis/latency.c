#include "analysis/latency.h"

#include "analysis/info/contents.h"
#include "analysis/scope_pass.h"
#include "analysis/why/deferred.h"
#include "query/filter/row_kinds.h"

struct tally {
    struct scope_pass scope_pass;
    struct latency_request request;
    struct latencies *found;
    nanos least_listed; /* no shorter one can be among the worst */
};

static int compare_latencies(const void *left, const void *right)
{
    const struct latency *a = left, *b = right;
    return a->dur != b->dur       ? COMPARE(b->dur, a->dur)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->thread, b->thread);
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread_latency *a = left, *b = right;
    return a->histogram.max != b->histogram.max ? COMPARE(b->histogram.max, a->histogram.max)
                                                : COMPARE(a->thread, b->thread);
}

static void keep_only_worst(struct tally *tally)
{
    array_sort(&tally->found->worst, compare_latencies);
    tally->found->worst.count = MIN(tally->found->worst.count, tally->request.worst);
}

/* The list grows to twice what is wanted, and is then cut back. */
static void offer_to_list(struct tally *tally, struct latency latency)
{
    if (tally->request.worst == 0 || latency.dur < tally->least_listed)
        return;
    array_push(&tally->found->worst, latency);
    if (tally->found->worst.count / 2 >= tally->request.worst) {
        keep_only_worst(tally);
        tally->least_listed = array_last(&tally->found->worst)->dur;
    }
}

static void count_latency(struct tally *tally, struct thread_latency *own, struct latency latency)
{
    struct item item = latency_item(&latency);
    offer_to_list(tally, latency);
    histogram_add(&tally->found->histogram, &item);
    if (!tally->request.by_thread)
        return;
    histogram_add(&own->histogram, &item);
    own->total =
        nanos_add(own->total, range_length(range_intersect(item.range, tally->scope_pass.range)));
}

static void tally_part(struct tally *tally, struct thread_latency *own, thread_id thread)
{
    struct lane_matcher waits;
    lane_matcher_init(&waits, &tally->scope_pass.matcher,
                      (struct item_lane){ITEM_STATE, thread, LANE_RUNNABLE});
    struct lane_cursor *cursor = &waits.cursor;

    struct row_span rows = waits.in_range;
    for (uint32_t i; lane_matcher_next(&waits, &rows, FORWARD, &i);) {
        if (lane_value(cursor, i, COLUMN(state_row, waker_context)) == WAKER_NONE)
            continue;
        if (lane_value(cursor, i, COLUMN(state_row, edges)) != EDGES_KNOWN)
            tally->found->incomplete++;
        else
            count_latency(tally, own,
                          (struct latency){lane_value(cursor, i, COLUMN_KEY),
                                           lane_value(cursor, i, COLUMN_DUR), thread, i});
    }
}

static void tally_thread(struct tally *tally, thread_id thread)
{
    struct thread_latency own = {.thread = thread};
    each_part(part, &tally->scope_pass.trace->threads, thread)
        tally_part(tally, &own, part);
    if (own.histogram.count) {
        histogram_settle(&own.histogram);
        array_push(&tally->found->threads, own);
    }
}

bool latencies_compute(struct scope scope, struct latency_request request,
                       struct progress *progress, struct latencies *latencies, struct error *error)
{
    struct tally tally = {.request = request, .found = latencies};
    *latencies = (struct latencies){0};
    if (!scope_require(scope, HOLDS_SCHEDULING, error) ||
        !scope_require(scope, HOLDS_WAKEUPS, error) ||
        !scope_check_rows(scope, ROWS_WAITS, error, NULL))
        return false;
    scope_pass_init(&tally.scope_pass, scope, NULL, progress);
    for (thread_id id = 0; id < scope.trace->threads.count && !progress_cancelled(progress); id++) {
        tally_thread(&tally, id);
        progress_set(progress, id, scope.trace->threads.count);
    }
    if (!scope_pass_finish(&tally.scope_pass, error)) {
        latencies_finish(latencies);
        return false;
    }
    keep_only_worst(&tally);
    array_sort(&latencies->threads, compare_threads);
    histogram_settle(&latencies->histogram);
    return true;
}

void latencies_finish(struct latencies *latencies)
{
    array_each(thread, &latencies->threads)
        histogram_finish(&thread->histogram);
    array_finish(&latencies->threads);
    array_finish(&latencies->worst);
    histogram_finish(&latencies->histogram);
    *latencies = (struct latencies){0};
}

static struct text name_of_interrupt(struct event_reader *reader, const struct trace_file *file,
                                     const struct state_row *row)
{
    struct trace_event waking = event_read(reader, file, (event_id)row->wake_event);
    struct slice interrupt;
    if (find_interrupt(reader->trace, &waking, &interrupt))
        return slice_name(reader->trace, &interrupt);
    return row->waker_context == WAKER_IRQ ? TEXT("irq") : TEXT("softirq");
}

struct participants latency_participants(struct event_reader *reader, struct holders *holders,
                                         const struct latency *latency)
{
    const struct trace *trace = reader->trace;
    struct item item = latency_item(latency);
    const struct trace_file *file = item_lane_file(trace, item.lane);
    struct state_row row = item_row(trace, &item).state;
    struct participants participants = {.cpu = file_cpu(file, row.cpu),
                                        .context = (enum waker_context)row.waker_context,
                                        .waker = file_thread(file, row.waker),
                                        .holder.thread = NO_ID};
    if (participants.context != WAKER_TASK)
        participants.waker_name = name_of_interrupt(reader, file, &row);
    else if (participants.waker != NO_ID)
        participants.waker_name = thread_name_at(trace, participants.waker, latency->start);
    holders_measure(holders, trace, participants.cpu, item.range, ALL_RUNS);
    if (holders_are_known(holders))
        participants.holder = holders->list.items[0];
    return participants;
}
