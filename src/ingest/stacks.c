#include "ingest/stacks.h"

#include "ingest/gaps.h"
#include "ingest/problems.h"
#include "ingest/tracks.h"

struct stack {
    ARRAY(struct open_slice) open;
    uint32_t too_deep; /* open slices beyond MAX_DEPTH, which are only counted */
    uint8_t buffer;
};

struct stacks {
    ARRAY(struct stack) by_track;
};

static struct stack *stack_of(struct ingest *ingest, track_id track)
{
    array_cover(&ingest->stacks->by_track, track);
    return &ingest->stacks->by_track.items[track];
}

/* One whose end is unknown is known to last until `until`. */
static struct slice_row as_row(const struct open_slice *slice, nanos until)
{
    bool ended = slice->end != NO_TIME;
    return (struct slice_row){
        .start = slice->start,
        .name = slice->name,
        .dur = range_length((struct range){slice->start, ended ? slice->end : until}),
        .edges = ended ? slice->edges : END_UNKNOWN,
        .event = id_column(slice->event),
        .category = slice->category,
    };
}

/* One that outlasts a slice around it does not nest after all. */
static void put_slice(struct ingest *ingest, track_id track, size_t depth, nanos until)
{
    const struct open_slice *slice = &stack_of(ingest, track)->open.items[depth];
    struct slice_row row = as_row(slice, until);
    if (nanos_add(row.start, row.dur) > slice->limit)
        tracks_put_aside(ingest, track, row);
    else
        tracks_put_slice(ingest, track, (lane_number)depth, row);
}

static void pop_to(struct ingest *ingest, track_id track, size_t depth, nanos until)
{
    struct stack *stack = stack_of(ingest, track);
    while (stack->open.count > depth)
        put_slice(ingest, track, --stack->open.count, until);
}

static nanos limit_within(const struct stack *stack)
{
    if (stack->open.count == 0)
        return NANOS_MAX;
    const struct open_slice *parent = array_last(&stack->open);
    return parent->end == NO_TIME ? parent->limit : MIN(parent->limit, parent->end);
}

/* Slices that came with their end wait on the stack until time has passed it. */
static struct stack *pop_ended(struct ingest *ingest, track_id track)
{
    struct stack *stack = stack_of(ingest, track);
    while (stack->open.count && array_last(&stack->open)->end != NO_TIME &&
           array_last(&stack->open)->end <= ingest->now)
        pop_to(ingest, track, stack->open.count - 1, ingest->now);
    return stack;
}

void stacks_begin(struct ingest *ingest, track_id track, struct open_slice slice, uint8_t buffer)
{
    struct stack *stack = pop_ended(ingest, track);
    slice.limit = limit_within(stack);
    stack->buffer = buffer;
    if (slice.end != NO_TIME && (slice.end > slice.limit || stack->open.count == MAX_DEPTH)) {
        tracks_put_aside(ingest, track, as_row(&slice, slice.end));
    } else if (stack->open.count == MAX_DEPTH) {
        stack->too_deep++;
        problems_note(ingest, "too_deep", "slices nested over 4,096 deep are left out");
    } else {
        array_push(&stack->open, slice);
    }
}

/* The depth of the innermost one that waits for an end with this key, or the stack's size. */
static size_t find_open(const struct stack *stack, uint64_t key)
{
    for (size_t depth = stack->open.count; depth-- > 0;)
        if (stack->open.items[depth].key == key && stack->open.items[depth].end == NO_TIME)
            return depth;
    return stack->open.count;
}

/* Nothing says how long these lasted, beyond their last beginning. */
static void abandon_from(struct ingest *ingest, track_id track, size_t depth)
{
    struct stack *stack = stack_of(ingest, track);
    if (depth < stack->open.count)
        pop_to(ingest, track, depth,
               MAX(array_last(&stack->open)->start,
                   tracks_lane_end(ingest, track, (lane_number)depth + 1)));
}

void stacks_begin_unique(struct ingest *ingest, track_id track, struct open_slice slice,
                         uint8_t buffer)
{
    abandon_from(ingest, track, find_open(stack_of(ingest, track), slice.key));
    stacks_begin(ingest, track, slice, buffer);
}

void stacks_begin_alone(struct ingest *ingest, track_id track, struct open_slice slice,
                        uint8_t buffer)
{
    abandon_from(ingest, track, 0);
    stacks_begin(ingest, track, slice, buffer);
}

/* Gives the slice its end, and leaves it on the stack. */
static bool mark_end(struct ingest *ingest, struct stack *stack, size_t depth)
{
    if (depth == stack->open.count)
        return false;
    for (size_t inner = depth + 1; inner < stack->open.count; inner++)
        stack->open.items[inner].limit = MIN(stack->open.items[inner].limit, ingest->now);
    stack->open.items[depth].end = ingest->now;
    return true;
}

static bool end_innermost(struct ingest *ingest, track_id track, uint64_t key, bool alone)
{
    struct stack *stack = pop_ended(ingest, track);
    if (stack->too_deep) {
        stack->too_deep--;
        return true;
    }
    size_t depth = find_open(stack, key);
    if (!mark_end(ingest, stack, depth))
        return false;
    if (!alone)
        abandon_from(ingest, track, depth + 1);
    pop_ended(ingest, track);
    return true;
}

bool stacks_end(struct ingest *ingest, track_id track, uint64_t key)
{
    return end_innermost(ingest, track, key, false);
}

bool stacks_end_alone(struct ingest *ingest, track_id track, uint64_t key)
{
    return end_innermost(ingest, track, key, true);
}

void stacks_end_unseen(struct ingest *ingest, track_id track, const struct event *event,
                       string_id name, nanos known_since)
{
    abandon_from(ingest, track, 0);
    bool empty = tracks_lane_end(ingest, track, 0) < known_since;
    nanos start = empty ? MIN(known_since, event->ts) : event->ts;
    tracks_put_slice(
        ingest, track, 0,
        (struct slice_row){start, name, nanos_sub(event->ts, start), START_UNKNOWN, event->id, 0});
}

event_id stacks_beginning(struct ingest *ingest, track_id track, uint64_t key)
{
    const struct stack *stack = stack_of(ingest, track);
    size_t depth = find_open(stack, key);
    return depth == stack->open.count || stack->too_deep ? NO_ID : stack->open.items[depth].event;
}

const struct open_slice *stacks_top(const struct ingest *ingest, track_id track)
{
    const struct stack *stack =
        track < ingest->stacks->by_track.count ? &ingest->stacks->by_track.items[track] : NULL;
    return stack && stack->open.count ? array_last(&stack->open) : NULL;
}

void stacks_cut(struct ingest *ingest, track_id track, uint8_t buffer, nanos time)
{
    if (track == NO_ID || stack_of(ingest, track)->buffer != buffer)
        return;
    pop_to(ingest, track, 0, time);
    stack_of(ingest, track)->too_deep = 0;
}

static void lose_thread(struct ingest *ingest, struct loss loss)
{
    for (enum track_type type = 0; type < TRACK_TYPES; type++)
        stacks_cut(ingest, tracks_find_of_thread(ingest, loss.thread, type), loss.buffer,
                   loss.since);
}

void stacks_write_open(struct ingest *ingest)
{
    for (track_id track = 0; track < ingest->stacks->by_track.count; track++) {
        const struct stack *stack = &ingest->stacks->by_track.items[track];
        thread_id thread = track_of(ingest, track)->thread;
        nanos until = thread == NO_ID || !stack->open.count
                          ? ingest->now
                          : gaps_thread_known_until(ingest, thread, stack->buffer);
        for (size_t depth = stack->open.count; depth-- > 0;) {
            put_slice(ingest, track, depth, until);
            until =
                MAX(until, stack->open.items[depth].end); /* it lasted as long as those inside it */
        }
    }
}

static void init(struct ingest *ingest)
{
    ingest->stacks = NEW(struct stacks);
}

static void finish(struct ingest *ingest)
{
    array_each(stack, &ingest->stacks->by_track)
        array_finish(&stack->open);
    array_finish(&ingest->stacks->by_track);
    free(ingest->stacks);
}

const struct tracker stacks_tracker = {
    .init = init, .finish = finish, .lose_thread = lose_thread, .write_open = stacks_write_open};
