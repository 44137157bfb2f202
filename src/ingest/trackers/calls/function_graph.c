/* Function-graph call stacks, one for each thread. An exit record alone makes a complete call.
 * Entries matter only for calls whose exit never comes, and for telling when it still might. */
#include "base/array.h"
#include "base/memory.h"
#include "base/nanos.h"
#include "ingest/pipeline/problems.h"
#include "ingest/trackers/calls/call_layout.h"
#include "ingest/trackers/calls/function_names.h"
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/threads.h"
#include "ingest/trackers/tracks.h"
#include "store/catalog.h"

enum {
    USUAL_BATCH = 256,            /* finished calls wait to be laid out together */
    LARGEST_BATCH = 1 << 16,      /* while a displaced call might still turn out to enclose them */
    MAX_BUFFERED_CALLS = 1 << 19, /* room for calls in the batches of all threads */
    MAX_DISPLACED = 8,
    RETIRED_TOGETHER = 32, /* at least so many new stacks come between two looks for dead ones */
};

/* How far a call is moved, at most, to make up for drift between the clocks. */
#define MAX_SHIFT (10 * MILLISECOND)
/* How much later than its calltime an entry may be logged. */
#define ENTRY_DELAY (2 * MICROSECOND)
/* A difference this large is a sleep, and cannot be an error in the offset between the clocks. */
#define CERTAIN_SLEEP MILLISECOND

/* The time to write a record, on the slowest machine. */
#define WRITE_DELAY (20 * MICROSECOND)

/* calltime and rettime are on the kernel's local clock, whatever clock the events are on. An exit
 * record is written a moment after its rettime, so the offset between the clocks is the smallest
 * difference seen lately. A zeroed one has seen no record. */
struct call_clock {
    nanos offset;     /* event time less call time, at most the latest difference */
    nanos lowered_at; /* when a difference last set it */
    nanos lowest_above;
    uint32_t above; /* differences since then, all larger */
    bool known;
};

/* Exactly 0 when the two clocks seem to be one. */
static inline nanos call_clock_offset(const struct call_clock *clock)
{
    return clock->offset >= 0 && clock->offset < WRITE_DELAY ? 0 : clock->offset;
}

/* NTP bends a clock by at most 500 parts in a million. */
enum {
    DRIFT_DIVISOR = 1024
};
/* So many larger differences in a row mean that a clock has jumped, as across a suspend. */
enum {
    JUMP_AFTER = 64
};

static void call_clock_observe(struct call_clock *clock, nanos ts, nanos rettime)
{
    nanos difference = nanos_sub(ts, rettime);
    nanos allowed = nanos_add(clock->offset, nanos_sub(ts, clock->lowered_at) / DRIFT_DIVISOR);
    if (clock->known && difference > allowed) {
        clock->lowest_above = clock->above ? MIN(clock->lowest_above, difference) : difference;
        if (++clock->above < JUMP_AFTER)
            return;
        difference = clock->lowest_above;
    }
    *clock = (struct call_clock){.offset = difference, .lowered_at = ts, .known = true};
}

struct open_call {
    uint64_t function;
    nanos entered;
    nanos maybe_lost_since; /* its exit may have been lost from here on; NO_TIME if not */
    event_id event;
    uint16_t depth;
    /* Another call has been seen at its depth. That is usually an interrupt just before its exit
     * record, which comes with irqs off. After too many of other kinds, its exit is taken as lost.
     */
    bool displaced;
    uint8_t displacements;
};

struct call_stack {
    ARRAY(struct open_call) open;
    ARRAY(struct finished_call) finished;
    nanos last;   /* its latest record */
    nanos offset; /* from call time to event time, once part of the outermost call is written */
    bool offset_fixed;
    bool has_track;
    uint8_t buffer;
    uint32_t displaced; /* how many open calls are */
    track_id track;
};

struct function_graph {
    ARRAY(struct call_stack) threads;
    struct call_clock clock;
    bool omits_sleep; /* some call has shown that the kernel's durations do */
    size_t buffered_calls;
    size_t new_stacks; /* since dead ones were last looked for */
};

/* The caller fills it in where it lies: a copy of what was only just put together would stall. */
static ALWAYS_INLINE struct finished_call *add_finished(struct function_graph *graph,
                                                        struct call_stack *stack)
{
    if (stack->finished.count == stack->finished.capacity) {
        array_reserve(&stack->finished, stack->finished.count + 1);
        graph->buffered_calls += stack->finished.capacity - stack->finished.count;
    }
    return &stack->finished.items[stack->finished.count++];
}

static struct open_call remove_open(struct call_stack *stack, size_t at)
{
    struct open_call call = stack->open.items[at];
    stack->open.count--;
    if (at < stack->open.count)
        memmove(&stack->open.items[at], &stack->open.items[at + 1],
                (stack->open.count - at) * sizeof call);
    stack->displaced -= call.displaced;
    return call;
}

/* The call's exit will not come. It ends at `until`, or where its exit may have been lost. */
static void close_without_exit(struct ingest *ingest, struct call_stack *stack, size_t at,
                               nanos until)
{
    struct open_call call = remove_open(stack, at);
    until = call.maybe_lost_since == NO_TIME ? until : call.maybe_lost_since;
    *add_finished(ingest->function_graph, stack) = (struct finished_call){
        .time = {call.entered, MAX(call.entered, until)},
        .name = function_name(ingest, call.function),
        .event = call.event,
        .depth = call.depth,
        .edges = END_UNKNOWN,
        .on_event_clock = true,
    };
}

/* The offset for a new outermost call: late enough that it does not overlap the one before. */
static nanos choose_offset(const struct ingest *ingest, const struct call_stack *stack)
{
    nanos offset = call_clock_offset(&ingest->function_graph->clock), start = NANOS_MAX, margin = 0;
    const struct finished_call *last = array_last(&stack->finished);
    if (stack->open.count && stack->open.items[0].depth == 0) {
        start = stack->open.items[0].entered;
        margin = ENTRY_DELAY;
    } else if (last->depth == 0 && !last->on_event_clock) {
        start = nanos_add(last->time.start, offset);
    }
    nanos overlap = nanos_sub(tracks_lane_end(ingest, stack->track, 0), start);
    return overlap > 0 && overlap < MAX_SHIFT ? nanos_add(offset, overlap + margin) : offset;
}

static ALWAYS_INLINE void write_call(struct ingest *ingest, track_id track,
                                     const struct finished_call *call)
{
    struct range time = call->time;
    if (call->edges) {
        nanos free_from = tracks_lane_end(ingest, track, call->lane);
        time.start = free_from <= time.end ? MAX(time.start, free_from) : time.start;
    }
    tracks_put_slice(ingest, track, call->lane,
                     (struct slice_row){time.start, call->name, range_length(time), call->edges,
                                        call->event, .category = 0});
}

static void write_finished(struct ingest *ingest, struct call_stack *stack, bool outermost)
{
    if (stack->finished.count == 0)
        return;
    if (!stack->offset_fixed)
        stack->offset = choose_offset(ingest, stack);
    stack->offset_fixed = !outermost && ingest->function_graph->clock.known;
    struct finished_call *calls = stack->finished.items, *end = calls + stack->finished.count;
    for (struct finished_call *call = calls; stack->offset && call < end; call++)
        if (!call->on_event_clock)
            call->time = (struct range){nanos_add(call->time.start, stack->offset),
                                        nanos_add(call->time.end, stack->offset)};

    calls_lay_out(calls, stack->finished.count, outermost);
    for (const struct finished_call *call = calls; call < end; call++)
        write_call(ingest, stack->track, call);
    /* What is written cannot move back, so a call that had to move on may pass the last record. */
    struct overview *overview = &ingest->catalog->overview;
    if (!ingest->writer->drafting)
        overview->end = CLAMP(array_last(&stack->finished)->time.end, overview->end, NANOS_MAX - 1);
    stack->finished.count = 0;
}

static void close_displaced(struct ingest *ingest, struct call_stack *stack)
{
    for (size_t at = stack->open.count; at-- > 0 && stack->displaced;)
        if (stack->open.items[at].displaced)
            close_without_exit(ingest, stack, at, stack->last);
}

static void flush_all_stacks(struct ingest *ingest)
{
    array_each(stack, &ingest->function_graph->threads) {
        if (stack->displaced && stack->finished.count < USUAL_BATCH)
            continue;
        write_finished(ingest, stack, false);
        array_finish(&stack->finished);
    }
    ingest->function_graph->buffered_calls = 0;
}

static NEVER_INLINE void write_what_is_due(struct ingest *ingest, struct call_stack *stack,
                                           bool outermost)
{
    if (stack->finished.count >= LARGEST_BATCH)
        close_displaced(ingest, stack);
    if (outermost || (stack->finished.count >= USUAL_BATCH && !stack->displaced))
        write_finished(ingest, stack, outermost);
    if (ingest->function_graph->buffered_calls > MAX_BUFFERED_CALLS)
        flush_all_stacks(ingest);
}

static ALWAYS_INLINE void write_when_due(struct ingest *ingest, struct call_stack *stack,
                                         bool outermost)
{
    if (outermost || stack->finished.count >= USUAL_BATCH ||
        ingest->function_graph->buffered_calls > MAX_BUFFERED_CALLS)
        write_what_is_due(ingest, stack, outermost);
}

/* Writes all of the thread's calls, as far as they are known, and frees the stack. */
static void close_stack(struct ingest *ingest, struct call_stack *stack, thread_id thread)
{
    nanos until = gaps_thread_known_until(ingest, thread, stack->buffer);
    while (stack->open.count)
        close_without_exit(ingest, stack, stack->open.count - 1, until);
    write_finished(ingest, stack, false);
    array_finish(&stack->open);
    array_finish(&stack->finished);
}

/* So that memory follows the threads that are alive, and not all that there ever were. */
static void retire_dead_stacks(struct ingest *ingest)
{
    struct function_graph *graph = ingest->function_graph;
    if (++graph->new_stacks < RETIRED_TOGETHER + graph->threads.count / 256)
        return;
    graph->new_stacks = 0;
    for (thread_id thread = 0; thread < graph->threads.count; thread++) {
        struct call_stack *stack = &graph->threads.items[thread];
        if ((stack->open.items || stack->finished.items) && threads_is_gone(ingest, thread))
            close_stack(ingest, stack, thread);
    }
}

/* A record at `depth` that is not their exit ends deeper calls and displaces those at that depth.
 */
static void displace(struct ingest *ingest, struct call_stack *stack, const struct event *event,
                     uint16_t depth)
{
    bool may_be_interrupt = event->flags & (FLAG_IRQS_OFF | FLAG_HARDIRQ | FLAG_SOFTIRQ | FLAG_NMI);
    for (size_t at = stack->open.count; at-- > 0 && stack->open.items[at].depth >= depth;) {
        struct open_call *call = &stack->open.items[at];
        stack->displaced += !call->displaced;
        call->displaced = true;
        call->displacements += !may_be_interrupt;
        if (call->maybe_lost_since == NO_TIME)
            call->maybe_lost_since = stack->last;
        if (call->depth > depth || call->displacements > 2 * MAX_DISPLACED ||
            stack->displaced > MAX_DISPLACED)
            close_without_exit(ingest, stack, at, stack->last);
    }
}

enum {
    DEPTH,
    FUNCTION,
    CALLTIME,
    RETTIME,
    PLACED /* present if the loader has put those two on the events' clock */
};

static NEVER_INLINE void begin_stack(struct ingest *ingest, thread_id thread)
{
    array_cover(&ingest->function_graph->threads, thread);
    struct call_stack *stack = &ingest->function_graph->threads.items[thread];
    stack->track = tracks_of_thread(ingest, thread, TRACK_FUNCGRAPH);
    stack->has_track = true;
    retire_dead_stacks(ingest);
}

/* NULL if the record's depth makes no sense. */
static ALWAYS_INLINE struct call_stack *stack_for(struct ingest *ingest, const struct event *event,
                                                  uint16_t *depth)
{
    struct function_graph *graph = ingest->function_graph;
    int64_t value = event_integer(event, DEPTH);
    if (value < 0 || value >= MAX_DEPTH) {
        problems_note(ingest, "too_deep",
                      "function-graph records with a depth outside 0 to 4,095 are left out");
        return NULL;
    }
    *depth = (uint16_t)value;
    if (event->thread >= graph->threads.count || !graph->threads.items[event->thread].has_track)
        begin_stack(ingest, event->thread);
    struct call_stack *stack = &graph->threads.items[event->thread];
    stack->buffer = event->buffer;
    return stack;
}

static enum event_use on_call(struct ingest *ingest, const struct event *event)
{
    uint16_t depth;
    struct call_stack *stack = stack_for(ingest, event, &depth);
    if (!stack)
        return EVENT_TICK;
    uint64_t function = function_key(ingest, event, FUNCTION);
    function_name_prefetch(ingest, function);
    if (stack->open.count && array_last(&stack->open)->depth >= depth) {
        displace(ingest, stack, event, depth);
        write_when_due(ingest, stack, false);
    }
    array_push(&stack->open,
               (struct open_call){function, event->ts, NO_TIME, event->id, depth, false, 0});
    stack->last = event->ts;
    return EVENT_USED;
}

/* After a gap the same function may have been called again at the same depth: calltime tells. */
static bool is_exit_of(const struct ingest *ingest, const struct open_call *open,
                       const struct finished_call *exit, uint64_t function)
{
    if (open->depth != exit->depth || open->function != function)
        return false;
    if (open->maybe_lost_since == NO_TIME || exit->on_event_clock)
        return true;
    nanos offset = call_clock_offset(&ingest->function_graph->clock);
    nanos slack = offset ? nanos_add(ENTRY_DELAY, nanos_sub(ingest->now, open->entered) / 1024) : 0;
    return nanos_add(exit->time.start, offset) <= nanos_add(open->maybe_lost_since, slack);
}

/* Takes the exit's entry off the stack, with all that was entered since. False if there is none. */
static bool take_entry(struct ingest *ingest, struct call_stack *stack,
                       const struct finished_call *exit, uint64_t function, struct open_call *entry)
{
    for (size_t at = stack->open.count; at-- > 0 && stack->open.items[at].depth >= exit->depth;) {
        if (!is_exit_of(ingest, &stack->open.items[at], exit, function))
            continue;
        while (stack->open.count > at + 1)
            close_without_exit(ingest, stack, stack->open.count - 1, stack->last);
        *entry = remove_open(stack, at);
        /* It has outlived a gap, and so have its callers. */
        while (entry->maybe_lost_since != NO_TIME && at-- > 0)
            if (stack->open.items[at].maybe_lost_since == entry->maybe_lost_since &&
                !stack->open.items[at].displaced)
                stack->open.items[at].maybe_lost_since = NO_TIME;
        return true;
    }
    return false;
}

/* Without the kernel's own times, or on a clock that counts ticks, the records' times must do. */
static ALWAYS_INLINE void read_exit(struct ingest *ingest, const struct event *event,
                                    uint64_t function, uint16_t depth, struct finished_call *call)
{
    struct range time = {event_integer(event, CALLTIME), event_integer(event, RETTIME)};
    bool on_event_clock = event->fields[PLACED] || time.start <= 0 || time.end < time.start ||
                          ingest->catalog->overview.unit == UNIT_TICKS;
    if (!on_event_clock)
        call_clock_observe(&ingest->function_graph->clock, event->ts, time.end);
    call->time = time;
    call->event = event->id;
    call->depth = depth;
    call->edges = EDGES_KNOWN;
    call->on_event_clock = on_event_clock;
    call->name = function_name(ingest, function);
}

/* A call's clock starts before its entry is logged. But without the option sleep-time the kernel
 * adds each sleep to calltime, and then only the entry tells when the call began. */
static NEVER_INLINE void restore_sleep(struct function_graph *graph, struct finished_call *call,
                                       nanos entered)
{
    nanos offset = call_clock_offset(&graph->clock), start = nanos_sub(entered, offset);
    nanos drift = nanos_sub(call->time.end, start) / 1024;
    bool is_exact = offset == 0 && entered % MICROSECOND; /* text may round its times */
    nanos slack = is_exact                        ? 0
                  : offset && !graph->omits_sleep ? nanos_add(CERTAIN_SLEEP, drift)
                                                  : ENTRY_DELAY;
    if (nanos_sub(call->time.start, start) <= slack)
        return;
    call->time.start = start;
    graph->omits_sleep = true;
}

static ALWAYS_INLINE void check_for_sleep(struct function_graph *graph, struct finished_call *call,
                                          nanos entered)
{
    if (call->time.start > (nanos)((uint64_t)entered - (uint64_t)call_clock_offset(&graph->clock)))
        restore_sleep(graph, call, entered);
}

static NEVER_INLINE void finish_any_call(struct ingest *ingest, struct call_stack *stack,
                                         const struct event *event, uint64_t function,
                                         uint16_t depth)
{
    struct finished_call call = {0};
    read_exit(ingest, event, function, depth, &call);
    struct open_call entry;
    bool entered = take_entry(ingest, stack, &call, function, &entry);
    if (entered)
        call.event = entry.event;
    if (entered && !call.on_event_clock)
        check_for_sleep(ingest->function_graph, &call, entry.entered);
    if (call.on_event_clock && !event->fields[PLACED]) {
        call.time = (struct range){
            entered ? entry.entered : gaps_thread_known_since(ingest, event->thread, event->buffer),
            event->ts};
        call.edges = entered ? EDGES_KNOWN : START_UNKNOWN;
    }
    if (stack->open.count && array_last(&stack->open)->depth >= depth)
        displace(ingest, stack, event, depth);
    *add_finished(ingest->function_graph, stack) = call;
}

/* The fast path of finish_any_call(): the innermost call's exit, with no sign of lost records. */
static ALWAYS_INLINE bool finish_usual_call(struct ingest *ingest, struct call_stack *stack,
                                            const struct event *event, uint64_t function,
                                            uint16_t depth)
{
    if (stack->open.count == 0 || stack->displaced)
        return false;
    const struct open_call *entry = array_last(&stack->open);
    if (entry->depth != depth || entry->function != function || entry->maybe_lost_since != NO_TIME)
        return false;
    stack->open.count--;
    struct finished_call *call = add_finished(ingest->function_graph, stack);
    read_exit(ingest, event, function, depth, call);
    call->event = entry->event;
    if (!call->on_event_clock)
        check_for_sleep(ingest->function_graph, call, entry->entered);
    else if (!event->fields[PLACED])
        call->time = (struct range){entry->entered, event->ts};
    return true;
}

static enum event_use on_return(struct ingest *ingest, const struct event *event)
{
    uint16_t depth;
    struct call_stack *stack = stack_for(ingest, event, &depth);
    if (!stack)
        return EVENT_TICK;
    uint64_t function = function_key(ingest, event, FUNCTION);
    if (!finish_usual_call(ingest, stack, event, function, depth))
        finish_any_call(ingest, stack, event, function, depth);
    stack->last = event->ts;
    write_when_due(ingest, stack, depth == 0 && stack->open.count == 0);
    return EVENT_USED;
}

static struct call_stack *existing_stack(const struct ingest *ingest, thread_id thread)
{
    return thread < ingest->function_graph->threads.count
               ? &ingest->function_graph->threads.items[thread]
               : NULL;
}

static void lose_thread(struct ingest *ingest, struct loss loss)
{
    struct call_stack *stack = existing_stack(ingest, loss.thread);
    if (!stack || stack->buffer != loss.buffer)
        return;
    array_each(call, &stack->open)
        if (call->maybe_lost_since == NO_TIME)
            call->maybe_lost_since = loss.since;
}

/* The calls that led to the exec return in the new thread, where their exits make them whole. */
static void replace_thread(struct ingest *ingest, thread_id old, thread_id new,
                           const struct event *event)
{
    (void)new, (void)event;
    struct call_stack *stack = existing_stack(ingest, old);
    if (stack)
        stack->open.count = stack->displaced = 0;
}

static void write_open(struct ingest *ingest)
{
    struct function_graph *graph = ingest->function_graph;
    size_t buffered_calls = graph->buffered_calls;
    for (thread_id thread = 0; thread < graph->threads.count; thread++) {
        struct call_stack copy = graph->threads.items[thread];
        if (copy.open.count == 0 && copy.finished.count == 0)
            continue;
        array_copy(&copy.open, &graph->threads.items[thread].open);
        array_copy(&copy.finished, &graph->threads.items[thread].finished);
        close_stack(ingest, &copy, thread);
    }
    graph->buffered_calls = buffered_calls;
}

static void init(struct ingest *ingest)
{
    ingest->function_graph = NEW(struct function_graph);
}

static void finish(struct ingest *ingest)
{
    array_each(stack, &ingest->function_graph->threads) {
        array_finish(&stack->open);
        array_finish(&stack->finished);
    }
    array_finish(&ingest->function_graph->threads);
    free(ingest->function_graph);
}

static const struct rule rules[] = {
    {"*:funcgraph_entry", on_call, EVENT_ROLE_CALL_ENTRY, NEEDS_THREAD, 1, {"depth", "func"}},
    {"*:fgraph_retaddr_entry", on_call, EVENT_ROLE_CALL_ENTRY, NEEDS_THREAD, 1, {"depth", "func"}},
    {"*:funcgraph_exit",
     on_return,
     EVENT_ROLE_CALL_EXIT,
     NEEDS_THREAD,
     1,
     {"depth", "func", "calltime", "rettime", "placed"}},
    {0},
};

const struct tracker function_graph_tracker = {
    .rules = rules,
    .track = TRACK_FUNCGRAPH,
    .init = init,
    .finish = finish,
    .lose_thread = lose_thread,
    .replace_thread = replace_thread,
    .write_open = write_open,
};
