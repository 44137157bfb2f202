/* Finds the trace in a kernel's log: a dump of its buffer, which it prints at an oops or on
 * sysrq-z, among its other messages and whatever else a console shows. */
#pragma once

#include "loaders/common/lines.h"
#include "loaders/ftrace_text/events.h"

enum log_place {
    LOG_NONE,     /* the text is a trace as any other, though messages may interrupt it */
    LOG_AT_TITLE, /* "Dumping ftrace buffer:", which a rule follows */
    LOG_IN_DUMP,  /* until the next rule */
    LOG_AFTER_DUMP,
};

/* A zeroed one is ready. */
struct kernel_log {
    enum log_place place;
    bool has_title, has_events;   /* the latest dump */
    size_t other_prefix;          /* the width of one of no known form, which its title had */
    uint64_t strays, first_stray; /* other lines since its latest event */
    uint64_t left_out, first_left_out;
};

/* Takes off what is left of a prefix after strip_log_prefix(). */
static inline void kernel_log_strip(const struct kernel_log *log, struct line *line)
{
    if (log->other_prefix && log->place != LOG_AFTER_DUMP && line->text.size > log->other_prefix &&
        line->text.data[log->other_prefix - 1] == ' ')
        line->text = text_skip(line->text, log->other_prefix);
}

/* Before a line is read, unless the place is LOG_NONE. It may take a notice off the line. */
void kernel_log_prepare(struct kernel_log *log, struct line *line, struct events *events);
/* After that, and after any line that is bad or had a prefix: what the line is in a log. */
enum line_verdict kernel_log_judge(struct kernel_log *log, const struct line *line,
                                   enum line_verdict verdict, struct events *events);
void kernel_log_end(struct kernel_log *log, struct sink *sink);
