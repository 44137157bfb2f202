#include "export/trace/replay.h"

#include "query/event_gaps.h"

static int by_resumption(const void *left, const void *right)
{
    const struct trace_event *a = &((const struct loss_mark *)left)->resumes,
                             *b = &((const struct loss_mark *)right)->resumes;
    return a->row.ts != b->row.ts ? COMPARE(a->row.ts, b->row.ts) : COMPARE(a->cpu, b->cpu);
}

/* Any event may have been lost, so only a filter that rules out its CPU hides a loss. */
static void list_losses(struct replay *replay, const struct trace_file *file, struct range range)
{
    struct event_gaps gaps = event_gaps_in(replay->trace, file, range);
    array_each(gap, &gaps.list) {
        struct trace_event resumes = {file, .cpu = file_cpu(file, gap->cpu),
                                      .row = {.ts = file->bounds.end - 1, .extent = -1}};
        if (gap->resumes < file->events.count)
            resumes = event_read(&replay->matcher.events, file, gap->resumes);
        resumes.row.ts = MIN(resumes.row.ts, range.end - 1);
        if (matcher_cpu(&replay->matcher, resumes.cpu) != TRUTH_NO)
            array_push(&replay->losses, (struct loss_mark){resumes, gap->lost});
    }
    array_finish(&gaps.list);
}

/* NULL if none is left. */
static const struct trace_event *peek_event(const struct replay *replay)
{
    const struct trace_event *outside = replay->overhang_taken < replay->overhang.events.count
                                            ? &replay->overhang.events.items[replay->overhang_taken]
                                            : NULL;
    return replay->has_next_event && !(outside && outside->row.ts < replay->next_event.row.ts)
               ? &replay->next_event
               : outside;
}

/* NANOS_MAX if only losses are left. */
static nanos next_time(const struct replay *replay)
{
    const struct trace_event *event = peek_event(replay);
    const struct track_step *track = track_stream_peek(&replay->tracks);
    return MIN(event ? event->row.ts : NANOS_MAX, track ? track->ts : NANOS_MAX);
}

void replay_init(struct replay *replay, struct export *export, struct replay_options options)
{
    struct scope scope = export->scope;
    *replay = (struct replay){
        .export = export,
        .trace = scope.trace,
        .rewriter = {&replay->matcher, &replay->numbering, scope.range},
        .first_sights = NEW_ARRAY(nanos, scope.trace->threads.count),
        .fidelity = options.fidelity,
    };
    for (thread_id id = 0; id < scope.trace->threads.count; id++)
        replay->first_sights[id] = NO_TIME;
    numbering_init(&replay->numbering, scope.trace, options.ids, &export->notes);
    matcher_init(&replay->matcher, scope, MATCH_FILTER, export->progress);
    event_stream_init(&replay->events, &replay->matcher, scope.range);
    replay->has_next_event = event_stream_next(&replay->events, &replay->next_event);
    if (options.fidelity == EVENTS_MENDED)
        replay->overhang =
            overhang_find(&replay->matcher, scope.range, options.tracks == WHAT_EVENTS_OMIT);
    array_each(file, &scope.trace->files)
        list_losses(replay, file, scope.range);
    array_sort(&replay->losses, by_resumption);
    track_stream_init(&replay->tracks, &replay->matcher, scope.range, options.tracks);
    nanos first = next_time(replay);
    replay->start =
        written_time(&replay->numbering, first == NANOS_MAX ? scope.range.start : first);
}

bool replay_finish(struct replay *replay, struct error *error)
{
    bool whole = !matcher_failed(&replay->matcher, error) &&
                 (!replay->changed_file ||
                  FAIL(error, "%s has changed since it was opened", replay->changed_file->path));
    track_stream_finish(&replay->tracks);
    array_finish(&replay->losses);
    array_finish(&replay->overhang.events);
    event_stream_finish(&replay->events);
    half_switches_finish(&replay->halves);
    rewriter_finish(&replay->rewriter);
    matcher_finish(&replay->matcher);
    numbering_finish(&replay->numbering);
    free(replay->first_sights);
    return whole;
}

void replay_sight(struct replay *replay, thread_id thread, nanos time)
{
    if (thread != NO_ID && replay->first_sights[thread] == NO_TIME)
        replay->first_sights[thread] = time;
}

/* Where two files of a machine recorded the same scheduling, a reader must be given only one's. */
static bool is_outranked(const struct trace_event *event)
{
    if (!event->file->outranked_by)
        return false;
    struct text name = file_type_name(event->file, event->row.type);
    return text_is(name, "sched_switch") || text_starts_with(name, "switch_") ||
           text_starts_with(name, "sched_wak");
}

/* False if it is left out. */
static bool take_event(struct replay *replay, const struct trace_event *source,
                       struct replay_step *step)
{
    struct written_event *event = &step->event;
    step->type = REPLAY_EVENT;
    step->ts = written_time(&replay->numbering, source->ts);
    event->source = *source;
    if (source == &replay->next_event)
        replay->has_next_event = event_stream_next(&replay->events, &replay->next_event);
    else
        replay->overhang_taken++;
    source = &event->source;

    if (is_outranked(source))
        return false;
    event->type = event_reader_type(&replay->matcher.events, source->file, source->row.type);
    event->payload = event_payload(&replay->matcher.events, source);
    event->tid = written_tid(&replay->numbering, source->thread);
    if (!event->type || event->payload.size != (size_t)source->row.size) {
        replay->changed_file = source->file;
        return false;
    }
    if (is_half_switch(event) && !half_switch_complete(&replay->halves, replay->trace, event))
        return false;
    if (replay->fidelity == EVENTS_MENDED && rewriter_is_repeat(&replay->rewriter, event))
        return false;
    rewrite_numbers(&replay->rewriter, event);
    if (replay->fidelity == EVENTS_MENDED) {
        rewrite_strangers(&replay->rewriter, event);
        rewrite_priorities(&replay->rewriter, event);
    }
    if (event->tid || source->cpu == NO_ID)
        replay_sight(replay, source->thread, source->row.ts);
    export_reach(replay->export, source->row.ts);
    return true;
}

static void take_track_step(struct replay *replay, struct replay_step *step)
{
    step->type = REPLAY_TRACK;
    step->track = *track_stream_peek(&replay->tracks);
    step->ts = written_time(&replay->numbering, step->track.ts);
    track_stream_advance(&replay->tracks);
    replay_sight(replay, replay->trace->tracks.items[step->track.slice.track].thread,
                 step->track.ts);
    export_reach(replay->export, step->track.ts);
}

bool replay_next(struct replay *replay, struct replay_step *step)
{
    while (!export_is_stopped(replay->export) && !replay->changed_file) {
        const struct trace_event *event = peek_event(replay);
        nanos next = next_time(replay);
        if (replay->losses_taken < replay->losses.count &&
            replay->losses.items[replay->losses_taken].resumes.row.ts <= next) {
            step->type = REPLAY_LOSS;
            step->loss = replay->losses.items[replay->losses_taken++];
            step->ts = written_time(&replay->numbering, step->loss.resumes.row.ts);
            return true;
        }
        if (event && event->row.ts == next) {
            if (take_event(replay, event, step))
                return true;
        } else if (track_stream_peek(&replay->tracks)) {
            take_track_step(replay, step);
            return true;
        } else {
            break;
        }
    }
    return false;
}

struct kernel_tables replay_tables(struct replay *replay, const struct written_event *event)
{
    return event_tables(&replay->matcher.events, &event->source, event->type);
}
