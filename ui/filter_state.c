#include "ui/filter_state.h"

enum {
    MOST_ASKED_DIRECTLY = 16 * 1024
};

static void drop_search(struct filter_state *filter_state)
{
    job_cancel_and_wait(&filter_state->seek.job);
    filter_state->seeking = false;
    matches_destroy(filter_state->hits);
    filter_state->hits = NULL;
}

static void drop_filter(struct filter_state *filter_state)
{
    if (filter_state->direct)
        matcher_finish(filter_state->direct);
    free(filter_state->direct);
    filter_state->direct = NULL;
    matches_destroy(filter_state->kept);
    free(filter_state->threads);
    free(filter_state->cpus);
    filter_state->kept = NULL;
    filter_state->threads = filter_state->cpus = NULL;
}

void filter_state_finish(struct filter_state *filter_state)
{
    drop_search(filter_state);
    drop_filter(filter_state);
}

struct filter *filter_state_search(const struct filter_state *filter_state)
{
    return filter_state->hits ? filter_state->hits->request.filter : NULL;
}

static void match_owners(struct filter_state *filter_state, struct trace *trace,
                         struct filter *filter)
{
    struct matcher matcher;
    matcher_init(&matcher, (struct scope){trace, filter, ALL_TIME}, MATCH_FILTER, NULL);
    filter_state->threads = NEW_ARRAY(enum truth, trace->threads.count);
    filter_state->cpus = NEW_ARRAY(enum truth, trace->cpus.count);
    for (thread_id thread = 0; thread < trace->threads.count; thread++)
        filter_state->threads[thread] = matcher_thread(&matcher, thread);
    for (cpu_index cpu = 0; cpu < trace->cpus.count; cpu++)
        filter_state->cpus[cpu] = matcher_cpu(&matcher, cpu);
    matcher_finish(&matcher);
}

void filter_state_set_filter(struct filter_state *filter_state, struct trace *trace,
                             struct filter *filter)
{
    drop_filter(filter_state);
    if (filter) {
        match_owners(filter_state, trace, filter);
        filter_state->kept =
            matches_create((struct match_request){trace, filter, NULL, MATCH_FILTER});
    }
    if (filter && filter_is_only_of_threads(filter)) {
        filter_state->direct = NEW(struct matcher);
        matcher_init(filter_state->direct, (struct scope){trace, filter, ALL_TIME}, MATCH_FILTER,
                     NULL);
    }
    struct filter *search = filter_retain(filter_state_search(filter_state));
    bool was_seeking = filter_state->seeking;
    filter_state_set_search(filter_state, trace, search);
    filter_release(search);
    if (was_seeking)
        filter_state_seek(filter_state, filter_state->seek.from, filter_state->seek.direction);
}

void filter_state_set_search(struct filter_state *filter_state, struct trace *trace,
                             struct filter *search)
{
    drop_search(filter_state);
    if (search)
        filter_state->hits = matches_create((struct match_request){
            trace, search, filter_state->kept ? filter_state->kept->request.filter : NULL,
            MATCH_SEARCH});
}

void filter_state_start_jobs(struct filter_state *filter_state)
{
    if (filter_state->kept && !filter_state->kept->job.run)
        matches_start(filter_state->kept, filter_state->notifier);
    if (filter_state->hits && !filter_state->seeking && !filter_state->hits->job.run)
        matches_start(filter_state->hits, filter_state->notifier);
}

void filter_state_seek(struct filter_state *filter_state, struct item from,
                       enum direction direction)
{
    job_cancel_and_wait(&filter_state->seek.job);
    filter_state->seek =
        (struct seek){.matches = filter_state->hits, .from = from, .direction = direction};
    filter_state->seeking = true;
    seek_start(&filter_state->seek, filter_state->notifier);
}

bool filter_state_take_found(struct filter_state *filter_state, struct item *found, bool *wrapped)
{
    if (!filter_state->seeking || !job_is_done(&filter_state->seek.job))
        return false;
    job_wait(&filter_state->seek.job);
    filter_state->seeking = false;
    *found = filter_state->seek.found;
    *wrapped = filter_state->seek.wrapped;
    return true;
}

bool filter_state_is_filtering(const struct filter_state *filter_state)
{
    return filter_state->kept && !job_is_done(&filter_state->kept->job);
}

bool filter_state_is_searching(const struct filter_state *filter_state)
{
    return filter_state->hits && (filter_state->seeking || !job_is_done(&filter_state->hits->job));
}

bool filter_state_shows_thread(const struct filter_state *filter_state, thread_id thread)
{
    if (!filter_state->kept || filter_state->threads[thread] != TRUTH_MAYBE)
        return !filter_state->kept || filter_state->threads[thread] == TRUTH_YES;
    return !filter_state->kept->only_events_left || filter_state->kept->threads[thread];
}

bool filter_state_shows_cpu(const struct filter_state *filter_state, cpu_index cpu)
{
    return !filter_state->kept || filter_state->cpus[cpu] != TRUTH_NO;
}

bool filter_state_shows_track(const struct filter_state *filter_state, track_id id)
{
    if (!filter_state->kept)
        return true;
    const struct trace_track *track = &filter_state->kept->request.trace->tracks.items[id];
    if (track->thread != NO_ID && filter_state->threads[track->thread] != TRUTH_MAYBE)
        return filter_state->threads[track->thread] == TRUTH_YES;
    if (filter_state->direct && track->thread == NO_ID && !filter_state->kept->only_events_left) {
        struct lane_matcher lane;
        lane_matcher_init(&lane, filter_state->direct, (struct item_lane){ITEM_SLICE, id, 0});
        return lane.truth == TRUTH_YES;
    }
    for (lane_number lane = 0; lane < track->depths && filter_state->kept->only_events_left; lane++)
        if (matches_in(filter_state->kept, (struct item_lane){ITEM_SLICE, id, lane})->count)
            return true;
    return track->thread != NO_ID && !filter_state->kept->only_events_left;
}

bool filter_state_find_event(const struct filter_state *filter_state, const struct trace_file *file,
                             struct row_span rows, enum direction direction, event_id *id)
{
    struct item_lane events = item_lane_of_events(file);
    *id = direction == FORWARD ? rows.first : rows.end - 1;
    if (rows.first >= rows.end || !filter_state->kept)
        return rows.first < rows.end;
    const struct row_set *kept = matches_in(filter_state->kept, events);
    bool reached = rows.end <= kept->scanned;
    if ((reached || direction == FORWARD) && row_set_find(kept, rows, direction, id))
        return true;
    if (reached || !filter_state->direct)
        return false;
    struct lane_matcher lane;
    uint32_t count = MIN(rows.end - rows.first, MOST_ASKED_DIRECTLY);
    rows = direction == FORWARD ? (struct row_span){rows.first, rows.first + count}
                                : (struct row_span){rows.end - count, rows.end};
    lane_matcher_init(&lane, filter_state->direct, events);
    return lane_matcher_next(&lane, &rows, direction, id);
}

static enum truth is_kept(const struct filter_state *filter_state, struct item_lane lane,
                          struct row_span rows, thread_id thread)
{
    enum truth by_thread = thread == NO_ID ? TRUTH_MAYBE : filter_state->threads[thread];
    if (by_thread == TRUTH_YES ||
        (lane.kind == ITEM_STATE &&
         !filter_has_key(filter_state->kept->request.filter, FILTER_KEY_STATE) &&
         !filter_has_key(filter_state->kept->request.filter, FILTER_KEY_CPU)))
        return TRUTH_YES;
    enum truth by_rows = matches_any(filter_state->kept, lane, rows);
    return by_rows == TRUTH_MAYBE ? by_thread : by_rows;
}

enum look filter_state_look(const struct filter_state *filter_state, struct item_lane lane,
                            struct row_span rows, thread_id thread)
{
    if (filter_state->hits && matches_any(filter_state->hits, lane, rows) == TRUTH_YES)
        return LOOK_HIT;
    enum truth kept = filter_state->kept ? is_kept(filter_state, lane, rows, thread) : TRUTH_YES;
    return kept == TRUTH_YES ? LOOK_PLAIN : kept == TRUTH_NO ? LOOK_DIMMED : LOOK_PENDING;
}
