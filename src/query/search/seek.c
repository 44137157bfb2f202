#include "query/search/seek.h"

struct searchers {
    struct matcher matcher, within;
};

static bool find_in_rows(struct seek *seek, struct searchers *searchers, struct lane_matcher *lane,
                         struct row_span rows, uint32_t *index)
{
    struct item_lane id = lane->subject.lane;
    const struct row_set *known = matches_in(seek->matches, id);
    if (known->scanned >= rows.end)
        return row_set_find(known, rows, seek->direction, index);
    struct lane_matcher within;
    lane_matcher_init(&within, &searchers->within, id);
    if (within.truth == TRUTH_NO)
        return false;
    while (lane_matcher_next(lane, &rows, seek->direction, index))
        if (lane_matcher_test(&within, *index))
            return true;
    return false;
}

/* Each lane is searched only as far as the best hit so far. */
static void find_nearest(struct seek *seek, struct searchers *searchers, const struct item *from)
{
    const struct match_request *request = &seek->matches->request;
    array_each(id, &seek->matches->index.lanes) {
        if (!match_request_covers(request, *id))
            continue;
        struct lane_matcher matcher;
        lane_matcher_init(&matcher, &searchers->matcher, *id);
        const struct lane *lane = &matcher.cursor.lane;
        if (matcher.truth == TRUTH_NO ||
            !lane_next_block_with(lane, (struct row_span){0, lane->count}, FORWARD, matcher.needs,
                                  &(struct row_span){0}))
            continue;
        struct row_span rows = rows_beyond(request->trace, *id, from, seek->direction);
        if (item_exists(&seek->found)) {
            struct row_span nearer = rows_beyond(request->trace, *id, &seek->found,
                                                 seek->direction == FORWARD ? BACKWARD : FORWARD);
            rows = (struct row_span){MAX(rows.first, nearer.first), MIN(rows.end, nearer.end)};
        }
        uint32_t index;
        if (rows.first < rows.end && find_in_rows(seek, searchers, &matcher, rows, &index))
            seek->found = item_at(request->trace, *id, index);
    }
}

static void run_seek(struct job *job)
{
    struct seek *seek = CONTAINER_OF(job, struct seek, job);
    const struct match_request *request = &seek->matches->request;
    struct searchers searchers;
    matcher_init(&searchers.matcher, (struct scope){request->trace, request->filter, ALL_TIME},
                 MATCH_SEARCH, &job->progress);
    matcher_init(&searchers.within, (struct scope){request->trace, request->within, ALL_TIME},
                 MATCH_FILTER, &job->progress);
    find_nearest(seek, &searchers, &seek->from);
    seek->wrapped = !item_exists(&seek->found);
    if (seek->wrapped)
        find_nearest(seek, &searchers,
                     &(struct item){.range = {seek->direction == FORWARD ? NANOS_MIN : NANOS_MAX}});
    matcher_finish(&searchers.matcher);
    matcher_finish(&searchers.within);
}

void seek_start(struct seek *seek, const struct notifier *notifier)
{
    seek->found = (struct item){0};
    job_start(&seek->job, run_seek, notifier);
}
