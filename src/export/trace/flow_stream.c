#include "export/trace/flow_stream.h"

#include "query/flows.h"

bool flow_stream_next(struct flow_stream *stream, struct kept_flow *flow)
{
    const struct trace *trace = stream->matcher->events.trace;
    uint32_t index;
    while (!lane_matcher_next(&stream->lane, &stream->unread, FORWARD, &index)) {
        if (stream->files_opened == trace->files.count)
            return false;
        lane_matcher_init(&stream->lane, stream->matcher,
                          (struct item_lane){ITEM_FLOW, stream->files_opened++, 0});
        stream->unread = stream->lane.in_range;
    }
    const struct trace_file *file = stream->lane.subject.file;
    struct flow_row row = lane_cursor_row(&stream->lane.cursor, index).flow;
    flow->out.ts = file_time(file, row.out_ts);
    flow->in.ts = row.in_ts;
    flow->has_slices = flow_end_slice(trace, file, row, BACKWARD, &flow->out.slice) &&
                       flow_end_slice(trace, file, row, FORWARD, &flow->in.slice);
    if (!flow->has_slices) {
        flow->out.slice.track = file_track(file, row.out_track);
        flow->in.slice.track = file_track(file, row.in_track);
    }
    return true;
}

static bool is_same(const struct slice *a, const struct slice *b)
{
    return a->lane == b->lane && a->index == b->index;
}

uint32_t flow_end_rank(struct matcher *matcher, const struct flow_end *end)
{
    const struct trace *trace = matcher->events.trace;
    struct ranked_slices ranked = flow_rank_slices(trace, end->slice.track, end->ts);
    uint32_t rank = 1;
    array_each(slice, &ranked) {
        if (is_same(slice, &end->slice))
            break;
        struct lane_matcher lane;
        lane_matcher_init(&lane, matcher, item_of_slice(slice).lane);
        rank += lane_matcher_test(&lane, slice->index);
    }
    array_finish(&ranked);
    return rank;
}
