#include "loaders/perf_script/perf_script.h"

#include <inttypes.h>

#include "base/scan.h"
#include "loaders/cpu_limit.h"
#include "loaders/ftrace_text/event_parser.h"
#include "loaders/lines.h"
#include "loaders/perf/cpu_times.h"
#include "loaders/perf_script/notices.h"
#include "loaders/reader.h"
#include "loaders/symbols/demangle.h"

enum {
    MAX_STRAY_LINES = 24 /* perf's warnings and a shell's prompt, before the first sample */
};

/* A heading that may yet be followed by frames. */
struct pending {
    struct record event; /* complete if it is a tracepoint's */
    struct buffer name;
    int64_t period;
    bool is_open, is_tracepoint;
};

struct script {
    struct sink *sink;
    struct narrator narrator;
    struct preamble preamble;
    struct event_parser *parser;
    struct pending pending;
    struct buffer frame, readable;
    struct cpu_times cpu_times;
    nanos made_up; /* the last time that was given to a line without one */
    nanos latest;
    bool has_begun, has_times;
    bool has_files; /* the last frame named one */
    bool is_followed;
    bool has_stacks, ends_in_blank, ends_in_symbol;
    uint64_t headings;
};

static bool is_comment(struct text line)
{
    return text_is(line, "#") || text_starts_with(line, "# ");
}

/* Without a time, a line is too much like prose to go by alone. */
static bool starts_samples(struct text line, struct text ahead)
{
    struct heading heading;
    if (is_comment(line) || !heading_parse(line, &heading))
        return false;
    struct text next = text_split(&ahead, '\n');
    if (text_trim(next).size == 0)
        next = text_split(&ahead, '\n');
    struct frame frame;
    bool has_frame =
        text_starts_with(next, "\t") && frame_parse(next, &frame) && frame.address.size > 2;
    return has_frame || (heading.moment.ts != NO_TIME &&
                         (heading.event.size || text_starts_with(heading.rest, "PERF_RECORD_") ||
                          (frame_parse(heading.rest, &frame) && frame.address.size > 2)));
}

static bool starts_at(struct text lines)
{
    struct text line = text_trim(text_split(&lines, '\n'));
    return starts_samples(line, lines);
}

static bool probe(struct bytes head)
{
    struct text rest = text_without_bom(bytes_as_text(head));
    for (int strays = 0; rest.size && strays < MAX_STRAY_LINES;) {
        struct text line = text_trim(text_split(&rest, '\n'));
        if (starts_samples(line, rest))
            return true;
        strays += line.size && !is_comment(line);
    }
    return false;
}

/* A line such as "Ubuntu 24 release: ..." has the form of a sample without a time. So the first
 * sample is one that looks sure, or that has a period and is followed by an empty line. */
static bool is_banner(struct text line, struct text ahead)
{
    struct heading heading;
    return heading_parse(line, &heading) && heading.moment.ts == NO_TIME &&
           !starts_samples(line, ahead) &&
           (heading.period == 1 || text_trim(text_split(&ahead, '\n')).size);
}

static void add_frame(struct script *script, struct frame frame)
{
    struct buffer *name = &script->frame;
    if (text_is(frame.address, "0") && !frame.symbol.size) /* where a chain ends */
        return;
    name->size = 0;
    buffer_add(name, frame.symbol);
    if (text_starts_with(frame.symbol, "_") && frame.symbol.size <= MAX_FUNCTION_NAME &&
        demangle(buffer_string(name), &script->readable)) {
        name = &script->readable;
    } else if (!frame.symbol.size && frame.file.size) {
        struct text file = last_part_of(frame.file, '/');
        buffer_printf(name, "%.*s+0x%.*s", TEXT_ARGS(file), TEXT_ARGS(frame.address));
    }
    sample_add_frame(&script->narrator.samples, buffer_text(name));
}

static void close_pending(struct script *script)
{
    struct narrator *narrator = &script->narrator;
    struct pending *pending = &script->pending;
    struct sample_facts facts = {buffer_text(&pending->name), TEXT(""), pending->period};
    if (!pending->is_open)
        return;
    pending->is_open = false;
    if (!pending->is_tracepoint) {
        sample_add_fields(&narrator->samples, facts.period, &narrator->events);
        event_builder_end(&narrator->events, "sample", facts.event, NULL, &pending->event);
    }
    if (pending->is_tracepoint && narrator->samples.frames.size == 0)
        narrate_record(narrator, &pending->event);
    else
        narrate_sample(narrator, pending->event, facts);
}

static void report_line(struct script *script, const struct line *line, const char *what)
{
    report_damage(script->sink, line->unended ? "cut_short" : "bad_line", line->offset,
                  "line %" PRIu64 " %s", line->number, line->unended ? "is cut short" : what);
}

/* The last line is cut if it lacks the file that the frames before it had. */
static void add_whole_frame(struct script *script, const struct line *line, struct frame frame)
{
    if (line->unended && script->has_files && !frame.has_file)
        report_line(script, line, "");
    else
        add_frame(script, frame);
    script->ends_in_symbol = line->unended && !script->has_files && !frame.has_file;
    script->has_files = frame.has_file;
}

/* Returns the time of the line before on the same CPU. */
static nanos settle_time(struct script *script, struct moment *moment)
{
    if (moment->ts == NO_TIME) {
        if (script->made_up == 0)
            report_note(script->sink, "made_up_times",
                        "samples have no times, so they are put a microsecond apart");
        moment->ts = script->made_up += MICROSECOND;
    }
    if (moment->ts == NANOS_MAX) /* a total of perf record --off-cpu, whose time is near 2^64 */
        moment->ts = script->latest;
    script->latest = MAX(script->latest, moment->ts);
    if (moment->cpu == NO_ID || moment->ts == 0)
        return moment->ts;
    return cpu_times_pass(&script->cpu_times, moment->cpu, moment->ts);
}

static void add_heading(struct script *script, const struct line *line, struct heading *heading)
{
    struct pending *pending = &script->pending;
    struct frame frame;
    close_pending(script);
    if (heading->moment.ts == NO_TIME && script->has_times) {
        report_line(script, line, "is neither a sample nor a frame");
        return;
    }
    script->has_begun = true;
    script->has_times = heading->moment.ts != NO_TIME;
    heading->moment.cpu = cpu_within_limit(script->sink, heading->moment.cpu);
    nanos before = settle_time(script, &heading->moment);
    if (!heading->event.size && text_starts_with(heading->rest, "PERF_RECORD_")) {
        if (!notice_narrate(&script->narrator, heading, before))
            report_line(script, line, "is not as perf prints such a record");
        return;
    }
    if (line->unended && !heading->event.size) {
        report_line(script, line, "");
        return;
    }
    script->headings++;
    narrate_sighting(&script->narrator, heading->moment, heading->name);
    *pending = (struct pending){record_at(RECORD_EVENT, heading->moment), pending->name,
                                heading->period, true, heading->is_tracepoint};
    pending->name.size = 0;
    buffer_add(&pending->name, heading->event.size ? heading->event : TEXT("sample"));
    if (!heading->is_tracepoint) {
        if (frame_parse(heading->rest, &frame))
            add_whole_frame(script, line, frame);
    } else if (!event_parse(script->parser, heading->event, heading->rest, &pending->event)) {
        report_line(script, line, "does not have the fields of its event");
    }
}

/* A heading is indented too, unless frames follow it. -F can add other lines, which are passed. */
static void add_indented(struct script *script, const struct line *line)
{
    struct frame frame;
    if (line->text.data[0] != '\t' && heading_remains(line->text)) {
        close_pending(script);
        report_line(script, line, "is neither a sample nor a frame");
    } else if (script->pending.is_open && frame_parse(line->text, &frame)) {
        script->has_stacks = true;
        add_whole_frame(script, line, frame);
    }
}

static void add_line(struct script *script, const struct line *line)
{
    struct text text = line->text, trimmed = text_trim(text);
    struct heading heading;
    bool is_indented = text_starts_with(text, "\t") || text_starts_with(text, " ");
    script->ends_in_blank = trimmed.size == 0 && !line->unended;
    if (line->too_long) {
        report_line(script, line, "is over 1 MiB long, and is left out");
    } else if (trimmed.size == 0) {
        if (script->is_followed) /* else the next heading will do, and lines may be spaced out */
            close_pending(script);
    } else if (is_comment(text)) {
        preamble_add(&script->preamble, text);
    } else if (!text_starts_with(text, "\t") && heading_parse(text, &heading)) {
        add_heading(script, line, &heading);
    } else if (script->has_begun && is_indented) {
        add_indented(script, line);
    } else if (script->has_begun && !text_starts_with(text, "PERF_RECORD_")) {
        close_pending(script);
        report_line(script, line, "is neither a sample nor a frame");
    }
    if (narrator_is_ready(&script->narrator, 1))
        narrator_put(&script->narrator, false);
}

/* perf ends each line with a newline, and each stack with an empty line. */
static bool may_be_cut(const struct script *script, bool is_unended)
{
    if (!script->pending.is_open || script->ends_in_blank)
        return false;
    if (script->narrator.samples.frames.size)
        return script->ends_in_symbol;
    return is_unended ||
           (!script->pending.is_tracepoint && (script->has_stacks || script->headings == 1));
}

static bool load(struct source source, struct sink *sink, struct error *error)
{
    struct reader reader = {.file = source.file, .sink = sink};
    if (!source.growth && !lines_end_in_newlines(bytes_as_text(reader_peek(&reader, 1)), error)) {
        reader_finish(&reader);
        return false;
    }
    struct script script = {.sink = sink,
                            .preamble = {.sink = sink},
                            .parser = event_parser_create(sink),
                            .is_followed = source.growth};
    struct lines lines = {0};
    struct line line;
    narrator_init(&script.narrator, sink);
    preamble_describe(&script.preamble);
    for (struct text piece; (piece = bytes_as_text(reader_peek(&reader, 1))).size;) {
        reader_skip(&reader, piece.size);
        while (lines_next(&lines, &piece, &line))
            if (script.has_begun || !piece.size || is_comment(line.text) ||
                !is_banner(line.text, piece))
                add_line(&script, &line);
    }
    bool is_unended = lines_last(&lines, &line);
    if (is_unended)
        add_line(&script, &line);
    if (may_be_cut(&script, is_unended))
        report_note(sink, "unended_line",
                    "the last sample does not end as perf ends one, so it may be cut");
    close_pending(&script);
    narrator_put(&script.narrator, true);

    lines_finish(&lines);
    reader_finish(&reader);
    event_parser_destroy(script.parser);
    preamble_finish(&script.preamble);
    narrator_finish(&script.narrator);
    buffer_finish(&script.pending.name);
    buffer_finish(&script.frame);
    buffer_finish(&script.readable);
    cpu_times_finish(&script.cpu_times);
    return sink->merge(sink, NULL, 0, error);
}

/* perf script prints in order. */
const struct loader perf_script_loader = {.name = "perf script",
                                          .probe = probe,
                                          .starts_at = starts_at,
                                          .load = load,
                                          .live_wait = MILLISECOND};
