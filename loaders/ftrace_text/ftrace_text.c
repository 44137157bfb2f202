#include "loaders/ftrace_text/ftrace_text.h"

#include "loaders/common/lines.h"
#include "loaders/ftrace_text/atrace.h"
#include "loaders/ftrace_text/cpus.h"
#include "loaders/ftrace_text/graph_line.h"
#include "loaders/ftrace_text/log_prefix.h"
#include "loaders/ftrace_text/text_header.h"
#include "loaders/ftrace_text/wrapping.h"

/* trace_pipe merges the CPUs itself, but for an event that is being written as it is read. */
#define LIVE_WAIT (100 * MILLISECOND)

enum {
    SHORTEST_EVENT = 8
};

static struct text take_bare_line(struct text *lines)
{
    struct text line = text_split(lines, '\n');
    while (line.size && byte_is_in(line.data[line.size - 1], "\r \t"))
        line.size--;
    strip_log_prefix(&line);
    return line;
}

static bool is_event_line(struct text line)
{
    struct columns columns;
    struct graph_line graph;
    if (graph_line_parse(line, &columns, &graph))
        return graph.dur != NO_TIME || columns.base != TIME_MISSING ||
               (columns.cpu != NO_ID && memchr(line.data, '|', line.size));
    return take_columns(&line, &columns);
}

static bool starts_at(struct text lines)
{
    struct text line = take_bare_line(&lines);
    return line.size >= SHORTEST_EVENT && is_event_line(line);
}

/* An archive holds its members' lines as they are, but after a header with NULs. */
static bool probe(struct bytes bytes)
{
    struct text head = bytes_as_string(bytes);
    if (is_systrace_page(head) || atrace_stream_start(head))
        return true;
    for (struct text rest = text_without_bom(head); rest.size;) {
        struct text line = take_bare_line(&rest);
        if (is_event_line(line) || text_header_starts_at(text_trim(line)) ||
            gap_line_parse(line, &(struct gap_line){0}))
            return true;
    }
    return false;
}

static bool load(struct source source, struct sink *sink, struct error *error)
{
    struct reader reader = {.file = source.file, .sink = sink};
    struct text piece = bytes_as_text(reader_peek(&reader, 1));
    if (!source.growth && !lines_end_in_newlines(piece, error)) {
        reader_finish(&reader);
        return false;
    }
    struct text_reader *text = text_reader_create(sink, source.growth ? TEXT_FOLLOWED : TEXT_WHOLE);
    if (source.growth)
        source.growth->listener = text_reader_listener(text);
    size_t start = atrace_stream_start(piece);
    if (start) {
        reader_skip(&reader, start);
        atrace_unpack(&reader, piece.data[start - 2] == '\r', unpack_limit_of(&source), text);
    }
    for (; !start && piece.size; piece = bytes_as_text(reader_peek(&reader, 1))) {
        text_reader_feed(text, piece);
        reader_skip(&reader, piece.size);
    }
    reader_finish(&reader);
    if (source.growth)
        source.growth->listener = NULL;
    if (source.growth && source.growth->failure.text[0])
        text_reader_drop_unended(text);
    bool is_trace = text_reader_end(text);
    return sink->merge(sink, NULL, 0, error) &&
           (is_trace ||
            FAIL(error, "it has no line of ftrace text with a task, a CPU and a time; the kernel "
                        "prints them with the option context-info, and without raw, hex or bin"));
}

const struct loader ftrace_text_loader = {.name = "ftrace text",
                                          .probe = probe,
                                          .starts_at = starts_at,
                                          .load = load,
                                          .live_wait = LIVE_WAIT,
                                          .is_usually_in_order = true};
