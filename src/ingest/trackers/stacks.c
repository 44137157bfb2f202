#include "ingest/trackers/stacks.h"

#include "ingest/pipeline/problems.h"
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/tracks.h"

enum {
    MAX_INSTANTS = 1 << 16
};

/* A slice with no length, at the stack's latest moment. What ends or begins at that moment may
 * still change its depth. */
struct instant {
    struct slice_row row;
    int64_t depth; /* below those that began earlier, less `added_parents` */
};

/* One that was still open when a slice around it ended, at its `limit`. */
struct overlap {
    struct open_slice slice;
    lane_number depth;
};

/* A slice gets its depth when it leaves. One that has ended below others that have not stays until
 * its last moment is over, since their ends may still come at that moment. */
struct stack {
    ARRAY(struct open_slice) open;
    ARRAY(struct instant) instants;
    ARRAY(struct overlap) overlaps;
    uint32_t added_parents; /* slices that came later and enclose the instants so far */
    uint32_t too_deep;      /* open slices beyond MAX_DEPTH, which are only counted */
    uint8_t buffer;
};

struct stacks {
    ARRAY(struct stack) by_track;
};

static ALWAYS_INLINE struct stack *stack_of(struct ingest *ingest, track_id track)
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
static void pop(struct ingest *ingest, track_id track, struct stack *stack, nanos until)
{
    const struct open_slice *slice = &stack->open.items[--stack->open.count];
    struct slice_row row = as_row(slice, until);
    if (nanos_add(row.start, row.dur) > slice->limit)
        tracks_put_on_further(ingest, track, row);
    else
        tracks_put_slice(ingest, track, (lane_number)stack->open.count, row);
}

static void pop_to(struct ingest *ingest, track_id track, size_t depth, nanos until)
{
    struct stack *stack = stack_of(ingest, track);
    while (stack->open.count > depth)
        pop(ingest, track, stack, until);
}

static nanos limit_at(const struct stack *stack, size_t depth)
{
    if (depth == 0)
        return NANOS_MAX;
    const struct open_slice *parent = &stack->open.items[depth - 1];
    return parent->end == NO_TIME ? parent->limit : MIN(parent->limit, parent->end);
}

static void renew_limits(struct stack *stack, size_t from)
{
    for (size_t depth = from; depth < stack->open.count; depth++)
        stack->open.items[depth].limit = limit_at(stack, depth);
}

static bool has_ended(const struct open_slice *slice, nanos time)
{
    return slice->end != NO_TIME && slice->end <= time;
}

static bool is_parent_of(const struct open_slice *slice, const struct open_slice *ended)
{
    return slice->start == ended->start && !has_ended(slice, ended->end) &&
           slice->key != NO_END_KEY;
}

/* Takes out the slices that ended at the top one's limit. Of those above them, some began with
 * them and so are their parents, some began as they ended, and the rest do not nest. */
static NEVER_INLINE void unwind(struct ingest *ingest, track_id track, struct stack *stack)
{
    struct open_slice *open = stack->open.items;
    nanos time = array_last(&stack->open)->limit;
    size_t kept = stack->open.count - 1;
    while (open[kept].limit <= time)
        kept--;
    const size_t first = kept;
    const struct open_slice outermost = open[first];
    lane_number depth = (lane_number)first;
    for (size_t i = first; i < stack->open.count; i++)
        depth += is_parent_of(&open[i], &outermost);
    for (size_t i = first; i < stack->open.count; i++) {
        bool is_over = has_ended(&open[i], time);
        if (!is_over && (open[i].start >= time || is_parent_of(&open[i], &outermost)))
            open[kept++] = open[i];
        else if (!is_over && open[i].end != NO_TIME)
            tracks_put_on_further(ingest, track, as_row(&open[i], time));
        else if (is_over || open[i].key == NO_END_KEY || stack->overlaps.count == MAX_DEPTH)
            tracks_put_slice(ingest, track, depth++, as_row(&open[i], time));
        else
            array_push(&stack->overlaps, (struct overlap){open[i], depth++});
    }
    stack->open.count = kept;
    renew_limits(stack, first);
}

/* Writes what has ended by `time`. No more ends will come for the moments before `open_from`. */
static inline void pop_until(struct ingest *ingest, track_id track, struct stack *stack, nanos time,
                             nanos open_from)
{
    while (stack->open.count) {
        const struct open_slice *top = array_last(&stack->open);
        if (has_ended(top, MIN(time, top->limit)))
            pop(ingest, track, stack, time);
        else if (top->limit < open_from)
            unwind(ingest, track, stack);
        else
            break;
    }
}

static size_t count_begun_before(const struct stack *stack, nanos time)
{
    size_t count = stack->open.count;
    while (count && stack->open.items[count - 1].start >= time)
        count--;
    return count;
}

static void put_instants(struct ingest *ingest, track_id track, struct stack *stack)
{
    size_t earlier = count_begun_before(stack, stack->instants.items->row.start);
    array_each(instant, &stack->instants) {
        int64_t depth = (int64_t)earlier + instant->depth + stack->added_parents;
        if (depth < MAX_DEPTH)
            tracks_put_slice(ingest, track, (lane_number)depth, instant->row);
        else
            tracks_put_on_further(ingest, track, instant->row);
    }
    stack->instants.count = stack->added_parents = 0;
}

static NEVER_INLINE void settle_instants(struct ingest *ingest, track_id track, struct stack *stack)
{
    nanos moment = stack->instants.items->row.start;
    pop_until(ingest, track, stack, moment, nanos_add(moment, 1));
    put_instants(ingest, track, stack);
}

/* Slices that came with their end wait on the stack until time has passed it. */
static inline struct stack *pop_ended(struct ingest *ingest, track_id track)
{
    struct stack *stack = stack_of(ingest, track);
    if (stack->instants.count && stack->instants.items->row.start < ingest->now)
        settle_instants(ingest, track, stack);
    pop_until(ingest, track, stack, ingest->now, ingest->now);
    return stack;
}

/* It goes below the shorter ones that start with it. */
static track_id push_whole(struct ingest *ingest, track_id track, struct stack *stack,
                           struct open_slice slice)
{
    size_t depth = stack->open.count;
    for (size_t i = depth; i-- > 0 && stack->open.items[i].start == slice.start;) {
        if (stack->open.items[i].end >= slice.end)
            break;
        depth = stack->open.items[i].end == NO_TIME ? depth : i;
    }
    nanos limit = limit_at(stack, depth);
    if ((slice.end > limit && limit != slice.start) || stack->open.count == MAX_DEPTH)
        return tracks_put_on_further(ingest, track, as_row(&slice, slice.end));
    array_push(&stack->open, slice);
    for (size_t i = stack->open.count - 1; i > depth; i--)
        stack->open.items[i] = stack->open.items[i - 1];
    stack->open.items[depth] = slice;
    renew_limits(stack, depth);
    return track;
}

track_id stacks_begin(struct ingest *ingest, track_id track, struct open_slice slice,
                      uint8_t buffer)
{
    struct stack *stack = pop_ended(ingest, track);
    stack->buffer = buffer;
    if (slice.end != NO_TIME)
        return push_whole(ingest, track, stack, slice);
    if (stack->open.count == MAX_DEPTH) {
        stack->too_deep += slice.key != NO_END_KEY;
        problems_note(ingest, "too_deep", "slices nested over 4,096 deep are left out");
    } else {
        slice.limit = limit_at(stack, stack->open.count);
        array_push(&stack->open, slice);
    }
    return track;
}

static void add_instant(struct ingest *ingest, track_id track, struct stack *stack,
                        struct slice_row row)
{
    if (stack->instants.count == MAX_INSTANTS)
        put_instants(ingest, track, stack);
    size_t begun_now = stack->open.count - count_begun_before(stack, row.start);
    array_push(&stack->instants, (struct instant){row, (int64_t)begun_now - stack->added_parents});
}

track_id stacks_begin_direct(struct ingest *ingest, track_id track, struct open_slice slice,
                             uint8_t buffer)
{
    if (slice.end == slice.start) {
        add_instant(ingest, track, pop_ended(ingest, track), as_row(&slice, slice.end));
        return track;
    }
    track_id taken = stacks_begin(ingest, track, slice, buffer);
    struct stack *stack = stack_of(ingest, track);
    /* ttv's own exports have each parent before its children. */
    if (stack->instants.count && slice.end != NO_TIME && taken == track && !ingest->manifest)
        stack->added_parents++;
    return taken;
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

void stacks_begin_unique(struct ingest *ingest, track_id track, const struct event *event,
                         string_id name, uint64_t key)
{
    abandon_from(ingest, track, find_open(stack_of(ingest, track), key));
    stacks_begin(ingest, track, slice_begun_by(event, name, key), event->buffer);
}

void stacks_begin_alone(struct ingest *ingest, track_id track, const struct event *event,
                        string_id name, uint64_t key)
{
    struct stack *stack = stack_of(ingest, track);
    if (stack->open.count || stack->instants.count) {
        abandon_from(ingest, track, 0);
        stacks_begin(ingest, track, slice_begun_by(event, name, key), event->buffer);
        return;
    }
    stack->buffer = event->buffer;
    array_push(&stack->open, slice_begun_by(event, name, key));
}

void stacks_abandon_top(struct ingest *ingest, track_id track)
{
    abandon_from(ingest, track, stack_of(ingest, track)->open.count - 1);
}

static bool may_end(const struct open_slice *slice, struct slice_end end)
{
    return slice->end == NO_TIME && slice->key == end.key &&
           (!end.name_hash || !slice->name_hash || slice->name_hash == end.name_hash);
}

/* The innermost, unless the end's hints say otherwise. NULL if there is none. */
static struct open_slice *find_ended(struct stack *stack, struct slice_end end, nanos now)
{
    struct open_slice *found = NULL;
    for (size_t depth = stack->open.count; depth-- > 0;) {
        struct open_slice *slice = &stack->open.items[depth];
        if (found && slice->start < found->start && !(end.prefers_earlier && found->start == now))
            break;
        if (may_end(slice, end) && (!found || slice->start < found->start ||
                                    (end.likely_name && slice->name_hash == end.likely_name &&
                                     found->name_hash != end.likely_name)))
            found = slice;
    }
    return found;
}

/* False unless one fits that began after `rival`, which may be NULL. */
static bool end_overlap(struct ingest *ingest, track_id track, struct slice_end end,
                        const struct open_slice *candidate, event_id *beginning)
{
    struct stack *stack = stack_of(ingest, track);
    struct overlap *found = NULL;
    array_each(overlap, &stack->overlaps)
        if (may_end(&overlap->slice, end) && (!found || overlap->slice.start >= found->slice.start))
            found = overlap;
    if (!found || (candidate && candidate->start >= found->slice.start))
        return false;
    *beginning = found->slice.event;
    found->slice.end = ingest->now;
    tracks_put_on_further(ingest, track, as_row(&found->slice, ingest->now));
    memmove(found, found + 1, (size_t)(array_last(&stack->overlaps) - found) * sizeof *found);
    stack->overlaps.count--;
    return true;
}

bool stacks_end_direct(struct ingest *ingest, track_id track, struct slice_end end,
                       event_id *beginning)
{
    struct stack *stack = pop_ended(ingest, track);
    *beginning = NO_ID;
    if (stack->too_deep) {
        stack->too_deep--;
        return true;
    }
    struct open_slice *slice = find_ended(stack, end, ingest->now);
    if (stack->overlaps.count && end_overlap(ingest, track, end, slice, beginning))
        return true;
    if (!slice)
        return false;
    *beginning = slice->event;
    slice->end = ingest->now;
    if (slice->start == ingest->now) {
        struct slice_row row = as_row(slice, ingest->now);
        memmove(slice, slice + 1, (size_t)(array_last(&stack->open) - slice) * sizeof *slice);
        stack->open.count--;
        add_instant(ingest, track, stack, row);
    } else {
        if (stack->instants.count && array_last(&stack->open)->start < ingest->now)
            put_instants(ingest, track, stack);
        renew_limits(stack, (size_t)(slice - stack->open.items) + 1);
    }
    pop_until(ingest, track, stack, ingest->now, ingest->now);
    return true;
}

bool stacks_end(struct ingest *ingest, track_id track, uint64_t key)
{
    struct stack *stack = pop_ended(ingest, track);
    /* What is inside may be a loader's slice, which has an end of its own. */
    if (stack->too_deep || stack->overlaps.count || stack->instants.count ||
        (stack->open.count && array_last(&stack->open)->end != NO_TIME))
        return stacks_end_direct(ingest, track, (struct slice_end){.key = key}, &(event_id){0});
    size_t depth = find_open(stack, key);
    if (depth == stack->open.count)
        return false;
    stack->open.items[depth].end = ingest->now;
    if (depth + 1 == stack->open.count && stack->open.items[depth].limit == NANOS_MAX) {
        pop(ingest, track, stack, ingest->now); /* the usual case: nothing else can have ended */
        return true;
    }
    renew_limits(stack, depth + 1);
    abandon_from(ingest, track, depth + 1);
    pop_until(ingest, track, stack, ingest->now, ingest->now);
    return true;
}

void stacks_end_unseen(struct ingest *ingest, track_id track, const struct event *event,
                       string_id name, nanos known_since)
{
    abandon_from(ingest, track, 0);
    bool was_empty = tracks_lane_end(ingest, track, 0) < known_since;
    nanos start = was_empty ? MIN(known_since, event->ts) : event->ts;
    tracks_put_slice(
        ingest, track, 0,
        (struct slice_row){start, name, nanos_sub(event->ts, start), START_UNKNOWN, event->id, 0});
}

const struct open_slice *stacks_top(const struct ingest *ingest, track_id track)
{
    const struct stack *stack =
        track < ingest->stacks->by_track.count ? &ingest->stacks->by_track.items[track] : NULL;
    return stack && stack->open.count ? array_last(&stack->open) : NULL;
}

const struct open_slice *stacks_current(struct ingest *ingest, track_id track)
{
    pop_ended(ingest, track);
    return stacks_top(ingest, track);
}

bool stacks_is_empty(struct ingest *ingest, track_id track)
{
    const struct stack *stack = stack_of(ingest, track);
    return !stack->open.count && !stack->overlaps.count;
}

/* Writes all that it holds. What has not ended is known to last until `until`. */
static void empty(struct ingest *ingest, track_id track, struct stack *stack, nanos until)
{
    if (stack->instants.count)
        settle_instants(ingest, track, stack);
    pop_until(ingest, track, stack, ingest->now, nanos_add(ingest->now, 1));
    while (stack->open.count) {
        nanos end = array_last(&stack->open)->end;
        pop(ingest, track, stack, until);
        until = MAX(until, end); /* it lasted as long as those inside it */
    }
    array_each(overlap, &stack->overlaps)
        tracks_put_slice(ingest, track, overlap->depth,
                         as_row(&overlap->slice, overlap->slice.limit));
    stack->overlaps.count = stack->too_deep = 0;
}

void stacks_cut(struct ingest *ingest, track_id track, uint8_t buffer, nanos time)
{
    if (track != NO_ID && stack_of(ingest, track)->buffer == buffer)
        empty(ingest, track, stack_of(ingest, track), time);
}

static void lose_thread(struct ingest *ingest, struct loss loss)
{
    for (enum track_type type = 0; type < TRACK_TYPES; type++)
        stacks_cut(ingest, tracks_find_of_thread(ingest, loss.thread, type), loss.buffer,
                   loss.since);
}

static void free_stack(struct stack *stack)
{
    array_finish(&stack->open);
    array_finish(&stack->instants);
    array_finish(&stack->overlaps);
}

/* It empties a copy of each, since after a snapshot the stacks go on. */
void stacks_write_open(struct ingest *ingest)
{
    struct stack copy = {0};
    for (track_id track = 0; track < ingest->stacks->by_track.count; track++) {
        const struct stack *stack = &ingest->stacks->by_track.items[track];
        thread_id thread = track_of(ingest, track)->thread;
        nanos until = thread == NO_ID || !stack->open.count
                          ? ingest->now
                          : gaps_thread_known_until(ingest, thread, stack->buffer);
        array_each(slice, &stack->open)
            array_push(&copy.open, *slice);
        array_each(instant, &stack->instants)
            array_push(&copy.instants, *instant);
        array_each(overlap, &stack->overlaps)
            array_push(&copy.overlaps, *overlap);
        copy.added_parents = stack->added_parents;
        empty(ingest, track, &copy, until);
    }
    free_stack(&copy);
}

static void init(struct ingest *ingest)
{
    ingest->stacks = NEW(struct stacks);
}

static void finish(struct ingest *ingest)
{
    array_each(stack, &ingest->stacks->by_track)
        free_stack(stack);
    array_finish(&ingest->stacks->by_track);
    free(ingest->stacks);
}

const struct tracker stacks_tracker = {
    .init = init, .finish = finish, .lose_thread = lose_thread, .write_open = stacks_write_open};
