#include "export/report.h"

#include "analysis/call_text.h"
#include "export/report_line.h"
#include "query/filter/matcher.h"

enum {
    WRITE_SIZE = 64 * 1024
};

/* One file's part of the report. */
struct stream {
    const struct trace_file *file;
    struct lane_matcher matcher;
    struct row_span unread;
    struct trace_event next;
    bool ended;
    struct report_gaps gaps;
    size_t gaps_passed;
};

struct report {
    struct matcher matcher;
    struct event_filter *chosen;
    struct line_printer printer;
    ARRAY(struct stream) streams;
    event_id *folded_exits; /* by thread: the exit that its latest entry's line has shown */
};

static void advance(struct report *report, struct stream *stream)
{
    for (event_id id; !report->chosen->comparer.ran_away &&
                      lane_matcher_next(&stream->matcher, &stream->unread, FORWARD, &id);) {
        stream->next = event_read(&report->matcher.events, stream->file, id);
        if (event_filter_passes(report->chosen, &stream->next))
            return;
    }
    stream->ended = true;
}

static void add_stream(struct report *report, const struct trace_file *file, struct range range)
{
    array_push(&report->streams,
               (struct stream){.file = file,
                               .unread = file_events_in(file, range),
                               .gaps = report_gaps_in(report->matcher.events.trace, file, range)});
    struct stream *stream = array_last(&report->streams);
    lane_matcher_init(&stream->matcher, &report->matcher,
                      (struct item_lane){ITEM_EVENT, file->index, 0});
    lane_matcher_need_tags(&stream->matcher, event_filter_types(report->chosen, file));
    advance(report, stream);
}

static void report_init(struct report *report, struct scope scope, struct event_filter *chosen,
                        struct report_style style)
{
    *report = (struct report){.chosen = chosen,
                              .folded_exits = NEW_ARRAY(event_id, scope.trace->threads.count)};
    for (thread_id id = 0; id < scope.trace->threads.count; id++)
        report->folded_exits[id] = NO_ID;
    matcher_init(&report->matcher, scope.trace, scope.filter, MATCH_FILTER, NULL);
    line_printer_init(&report->printer, &report->matcher.events, style);
    array_each(file, &scope.trace->files)
        add_stream(report, file, scope.range);
}

static void report_finish(struct report *report)
{
    array_each(stream, &report->streams)
        array_finish(&stream->gaps.list);
    array_finish(&report->streams);
    free(report->folded_exits);
    line_printer_finish(&report->printer);
    matcher_finish(&report->matcher);
}

/* Any event may have been lost, so only a filter that rules out its CPU hides a gap. */
static void print_gaps_until(struct report *report, struct stream *stream, event_id id)
{
    for (; stream->gaps_passed < stream->gaps.list.count; stream->gaps_passed++) {
        const struct report_gap *gap = &stream->gaps.list.items[stream->gaps_passed];
        if (gap->resumes > id)
            return;
        if (matcher_cpu(&report->matcher, file_cpu(stream->file, gap->cpu)) != TRUTH_NO)
            print_gap_line(&report->printer, stream->file, gap);
    }
}

/* If the next event is the entry of a call with nothing inside, its exit, provided that the report
 * keeps it too; else NO_ID. */
static event_id kept_leaf_exit(struct report *report, struct stream *stream)
{
    struct event_reader *events = &report->matcher.events;
    event_id id = line_is_call(&report->printer, &stream->next)
                      ? call_leaf_partner(events, &stream->next)
                      : NO_ID;
    if (id < stream->unread.first || id >= stream->unread.end ||
        !lane_matcher_test(&stream->matcher, id))
        return NO_ID;
    struct trace_event exit = event_read(events, stream->file, id);
    return event_filter_passes(report->chosen, &exit) ? id : NO_ID;
}

static void print_next(struct report *report, struct stream *stream)
{
    const struct trace_event *event = &stream->next;
    print_gaps_until(report, stream, event->id);
    if (event->thread != NO_ID && report->folded_exits[event->thread] == event->id)
        return;
    event_id leaf_exit = kept_leaf_exit(report, stream);
    if (leaf_exit != NO_ID)
        report->folded_exits[event->thread] = leaf_exit;
    print_event_line(&report->printer, event, leaf_exit);
}

/* NULL once all have ended. */
static struct stream *earliest_stream(const struct report *report)
{
    struct stream *earliest = NULL;
    array_each(stream, &report->streams)
        if (!stream->ended && (!earliest || stream->next.row.ts < earliest->next.row.ts))
            earliest = stream;
    return earliest;
}

static bool write_lines(struct buffer *lines, FILE *out)
{
    bool written = fwrite(buffer_text(lines).data, 1, lines->size, out) == lines->size;
    lines->size = 0;
    return written;
}

static bool has_failed(const struct report *report, struct error *error)
{
    return matcher_failed(&report->matcher, error) ||
           comparer_failed(&report->chosen->comparer, error);
}

static bool print_streams(struct report *report, FILE *out, struct error *error)
{
    struct buffer *lines = &report->printer.lines;
    array_each(stream, &report->streams)
        print_heading_line(&report->printer, stream->file);
    for (struct stream *stream; !has_failed(report, error) && (stream = earliest_stream(report));) {
        print_next(report, stream);
        if (lines->size >= WRITE_SIZE && !write_lines(lines, out))
            return true;
        advance(report, stream);
    }
    if (has_failed(report, error))
        return false;
    array_each(stream, &report->streams)
        print_gaps_until(report, stream, NO_ID);
    write_lines(lines, out);
    return true;
}

bool print_report(FILE *out, struct scope scope, struct event_filter *chosen,
                  struct report_style style, struct error *error)
{
    struct report report;
    report_init(&report, scope, chosen, style);
    bool printed = print_streams(&report, out, error);
    report_finish(&report);
    return printed;
}
