#include "ui/lens.h"

enum {
    MOST_ASKED_DIRECTLY = 16 * 1024
};

static void drop_search(struct lens *lens)
{
    job_cancel_and_wait(&lens->seek.job);
    lens->seeking = false;
    matches_destroy(lens->hits);
    lens->hits = NULL;
}

static void drop_filter(struct lens *lens)
{
    if (lens->direct)
        matcher_finish(lens->direct);
    free(lens->direct);
    lens->direct = NULL;
    matches_destroy(lens->kept);
    free(lens->threads);
    free(lens->cpus);
    lens->kept = NULL;
    lens->threads = lens->cpus = NULL;
}

void lens_finish(struct lens *lens)
{
    drop_search(lens);
    drop_filter(lens);
}

struct filter *lens_search(const struct lens *lens)
{
    return lens->hits ? lens->hits->request.filter : NULL;
}

static void match_owners(struct lens *lens, struct trace *trace, struct filter *filter)
{
    struct matcher matcher;
    matcher_init(&matcher, (struct scope){trace, filter, ALL_TIME}, MATCH_FILTER, NULL);
    lens->threads = NEW_ARRAY(enum truth, trace->threads.count);
    lens->cpus = NEW_ARRAY(enum truth, trace->cpus.count);
    for (thread_id thread = 0; thread < trace->threads.count; thread++)
        lens->threads[thread] = matcher_thread(&matcher, thread);
    for (cpu_index cpu = 0; cpu < trace->cpus.count; cpu++)
        lens->cpus[cpu] = matcher_cpu(&matcher, cpu);
    matcher_finish(&matcher);
}

void lens_set_filter(struct lens *lens, struct trace *trace, struct filter *filter)
{
    drop_filter(lens);
    if (filter) {
        match_owners(lens, trace, filter);
        lens->kept = matches_create((struct match_request){trace, filter, NULL, MATCH_FILTER});
    }
    if (filter && filter_is_only_of_threads(filter)) {
        lens->direct = NEW(struct matcher);
        matcher_init(lens->direct, (struct scope){trace, filter, ALL_TIME}, MATCH_FILTER, NULL);
    }
    struct filter *search = filter_retain(lens_search(lens));
    bool was_seeking = lens->seeking;
    lens_set_search(lens, trace, search);
    filter_release(search);
    if (was_seeking)
        lens_seek(lens, lens->seek.from, lens->seek.direction);
}

void lens_set_search(struct lens *lens, struct trace *trace, struct filter *search)
{
    drop_search(lens);
    if (search)
        lens->hits = matches_create((struct match_request){
            trace, search, lens->kept ? lens->kept->request.filter : NULL, MATCH_SEARCH});
}

void lens_start_jobs(struct lens *lens)
{
    if (lens->kept && !lens->kept->job.run)
        matches_start(lens->kept, lens->bell);
    if (lens->hits && !lens->seeking && !lens->hits->job.run)
        matches_start(lens->hits, lens->bell);
}

void lens_seek(struct lens *lens, struct item from, enum direction direction)
{
    job_cancel_and_wait(&lens->seek.job);
    lens->seek = (struct seek){.matches = lens->hits, .from = from, .direction = direction};
    lens->seeking = true;
    seek_start(&lens->seek, lens->bell);
}

bool lens_take_found(struct lens *lens, struct item *found, bool *wrapped)
{
    if (!lens->seeking || !job_is_done(&lens->seek.job))
        return false;
    job_wait(&lens->seek.job);
    lens->seeking = false;
    *found = lens->seek.found;
    *wrapped = lens->seek.wrapped;
    return true;
}

bool lens_is_filtering(const struct lens *lens)
{
    return lens->kept && !job_is_done(&lens->kept->job);
}

bool lens_is_searching(const struct lens *lens)
{
    return lens->hits && (lens->seeking || !job_is_done(&lens->hits->job));
}

bool lens_shows_thread(const struct lens *lens, thread_id thread)
{
    if (!lens->kept || lens->threads[thread] != TRUTH_MAYBE)
        return !lens->kept || lens->threads[thread] == TRUTH_YES;
    return !lens->kept->only_events_left || lens->kept->threads[thread];
}

bool lens_shows_cpu(const struct lens *lens, cpu_index cpu)
{
    return !lens->kept || lens->cpus[cpu] != TRUTH_NO;
}

bool lens_shows_track(const struct lens *lens, track_id id)
{
    if (!lens->kept)
        return true;
    const struct trace_track *track = &lens->kept->request.trace->tracks.items[id];
    if (track->thread != NO_ID && lens->threads[track->thread] != TRUTH_MAYBE)
        return lens->threads[track->thread] == TRUTH_YES;
    if (lens->direct && track->thread == NO_ID && !lens->kept->only_events_left) {
        struct lane_matcher lane;
        lane_matcher_init(&lane, lens->direct, (struct item_lane){ITEM_SLICE, id, 0});
        return lane.truth == TRUTH_YES;
    }
    for (lane_number lane = 0; lane < track->depths && lens->kept->only_events_left; lane++)
        if (matches_in(lens->kept, (struct item_lane){ITEM_SLICE, id, lane})->count)
            return true;
    return track->thread != NO_ID && !lens->kept->only_events_left;
}

bool lens_find_event(const struct lens *lens, const struct trace_file *file, struct row_span rows,
                     enum direction direction, event_id *id)
{
    struct item_lane events = item_lane_of_events(file);
    *id = direction == FORWARD ? rows.first : rows.end - 1;
    if (rows.first >= rows.end || !lens->kept)
        return rows.first < rows.end;
    const struct row_set *kept = matches_in(lens->kept, events);
    bool reached = rows.end <= kept->scanned;
    if ((reached || direction == FORWARD) && row_set_find(kept, rows, direction, id))
        return true;
    if (reached || !lens->direct)
        return false;
    struct lane_matcher lane;
    uint32_t count = MIN(rows.end - rows.first, MOST_ASKED_DIRECTLY);
    rows = direction == FORWARD ? (struct row_span){rows.first, rows.first + count}
                                : (struct row_span){rows.end - count, rows.end};
    lane_matcher_init(&lane, lens->direct, events);
    return lane_matcher_next(&lane, &rows, direction, id);
}

static enum truth is_kept(const struct lens *lens, struct item_lane lane, struct row_span rows,
                          thread_id thread)
{
    enum truth by_thread = thread == NO_ID ? TRUTH_MAYBE : lens->threads[thread];
    if (by_thread == TRUTH_YES ||
        (lane.kind == ITEM_STATE && !filter_has_key(lens->kept->request.filter, FILTER_KEY_STATE) &&
         !filter_has_key(lens->kept->request.filter, FILTER_KEY_CPU)))
        return TRUTH_YES;
    enum truth by_rows = matches_any(lens->kept, lane, rows);
    return by_rows == TRUTH_MAYBE ? by_thread : by_rows;
}

enum look lens_look(const struct lens *lens, struct item_lane lane, struct row_span rows,
                    thread_id thread)
{
    if (lens->hits && matches_any(lens->hits, lane, rows) == TRUTH_YES)
        return LOOK_HIT;
    enum truth kept = lens->kept ? is_kept(lens, lane, rows, thread) : TRUTH_YES;
    return kept == TRUTH_YES ? LOOK_PLAIN : kept == TRUTH_NO ? LOOK_DIMMED : LOOK_PENDING;
}
