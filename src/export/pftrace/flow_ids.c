#include "export/pftrace/flow_ids.h"

#include "export/pftrace/numbers.h"
#include "export/pftrace/proto.h"
#include "export/trace/flow_stream.h"

enum {
    MAX_FLOWS = 2 << 20
};

struct flow_mark {
    track_id track;
    uint32_t index;
    uint16_t lane;
    bool at_end, arrives;
    uint32_t id;
};

static struct flow_mark mark_of(const struct slice *slice, bool at_end)
{
    return (struct flow_mark){slice->track, slice->index, (uint16_t)slice->lane, at_end, false, 0};
}

static int compare_places(const struct flow_mark *a, const struct flow_mark *b)
{
    return a->track != b->track   ? COMPARE(a->track, b->track)
           : a->lane != b->lane   ? COMPARE(a->lane, b->lane)
           : a->index != b->index ? COMPARE(a->index, b->index)
                                  : COMPARE(a->at_end, b->at_end);
}

static int compare_marks(const void *left, const void *right)
{
    const struct flow_mark *a = left, *b = right;
    return compare_places(a, b) ? compare_places(a, b) : COMPARE(a->id, b->id);
}

/* The id must be seen first where the flow leaves. So it arrives at the end of a slice that began
 * no later than the other. */
struct flow_ids flow_ids_list(struct replay *replay)
{
    struct flow_ids flows = {0};
    struct flow_stream stream = {.matcher = &replay->matcher};
    struct kept_flow flow;
    for (uint32_t id = 1; flow_stream_next(&stream, &flow); id++) {
        if (id > MAX_FLOWS) {
            buffer_printf(&replay->export->notes,
                          "flows after the first %s are there only for ttv\n",
                          format_count(MAX_FLOWS).text);
            break;
        }
        if (!flow.has_slices)
            continue;
        struct flow_mark out = mark_of(&flow.out.slice, false),
                         in = mark_of(&flow.in.slice,
                                      flow.in.slice.row.start <= flow.out.slice.row.start);
        out.id = in.id = id;
        in.arrives = true;
        array_push(&flows.marks, out);
        array_push(&flows.marks, in);
    }
    array_sort(&flows.marks, compare_marks);
    return flows;
}

void flow_ids_add(const struct flow_ids *flows, const struct track_step *step, struct buffer *out)
{
    const struct flow_mark wanted = mark_of(&step->slice, step->kind == SLICE_ENDS),
                           *marks = flows->marks.items;
    size_t low = 0, high = flows->marks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_places(&marks[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < flows->marks.count && compare_places(&marks[low], &wanted) == 0; low++)
        proto_fixed64(out, marks[low].arrives ? TRACK_EVENT_TERMINATING_FLOW : TRACK_EVENT_FLOW,
                      marks[low].id);
}
