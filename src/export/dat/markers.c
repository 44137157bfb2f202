#include "export/dat/markers.h"

#include <inttypes.h>

#include "schema/made_type.h"

void dat_markers_init(struct dat_markers *markers, const struct replay *replay)
{
    const struct field text = {"buf", FIELD_STRING, PLACE_REST, .element_size = 1};
    *markers = (struct dat_markers){replay, .type = event_type_make(&(struct type_recipe){
                                                TEXT("ftrace"), TEXT("print"), &text, 1, NULL})};
}

void dat_markers_finish(struct dat_markers *markers)
{
    event_type_destroy(markers->type);
    buffer_finish(&markers->text);
}

/* A thread has one stack of B and E. Other tracks become S and F, whose cookie is the lane. */
static void spell(const struct replay *replay, const struct track_step *step, struct buffer *out)
{
    const struct trace_track *track = &replay->trace->tracks.items[step->slice.track];
    written_id pid = MAX(written_track_pid(&replay->numbering, track), 0);
    if (step->kind == VALUE_CHANGES) {
        buffer_printf(out, "C|%" PRId64 "|%.*s|%s", pid, TEXT_ARGS(track->name),
                      format_real(step->value).text);
        return;
    }
    struct text name = slice_name(replay->trace, &step->slice);
    if (!track_is_main(replay->trace, step->slice.track))
        buffer_printf(out, "%c|%" PRId64 "|%.*s|%" PRIu64, step->kind == SLICE_BEGINS ? 'S' : 'F',
                      pid, TEXT_ARGS(name),
                      (uint64_t)step->slice.track * MAX_DEPTH + step->slice.lane);
    else if (step->kind == SLICE_BEGINS)
        buffer_printf(out, "B|%" PRId64 "|%.*s", pid, TEXT_ARGS(name));
    else
        buffer_printf(out, "E|%" PRId64, pid);
}

static cpu_index running_on(const struct trace *trace, thread_id thread, nanos time)
{
    thread = thread_part_in(trace, thread, (struct range){time, nanos_add(time, 1)});
    struct lane running = thread_lane(trace, thread, LANE_RUNNING);
    uint32_t index = lane_first_reaching(&running, time);
    if (index >= running.count)
        return NO_ID;
    struct state_row state = lane_row(&running, index).state;
    return state.start <= time ? file_cpu(trace->threads.items[thread].file, state.cpu) : NO_ID;
}

/* A process's own tracks are written by its leader. */
struct written_event dat_marker_of(struct dat_markers *markers, const struct track_step *step)
{
    const struct replay *replay = markers->replay;
    const struct trace_track *track = &replay->trace->tracks.items[step->slice.track];
    thread_id writer = track->thread == NO_ID && track->process != NO_ID
                           ? replay->trace->processes.items[track->process].leader
                           : track->thread;
    markers->text.size = 0;
    spell(replay, step, &markers->text);
    return (struct written_event){
        .source = {track->file, .id = NO_ID,
                   .cpu = track->thread == NO_ID ? NO_ID
                                                 : running_on(replay->trace, writer, step->ts)},
        .type = markers->type,
        .role = EVENT_ROLE_MARKER,
        .payload = buffer_bytes(&markers->text),
        .tid = writer == NO_ID ? MAX(written_track_pid(&replay->numbering, track), 0)
                               : written_tid(&replay->numbering, writer),
    };
}
