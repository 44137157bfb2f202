/* The lines of a report. All that is appended here is safe text. */
#pragma once

#include "export/report.h"
#include "query/event_gaps.h"

/* Columns that many lines share are made once. */
struct task_column {
    struct buffer text;
    const char *name; /* that it was made from */
};

struct type_column {
    struct buffer text;
    bool is_call; /* shown as a line of the call tree */
};

struct line_printer {
    struct event_reader *events;
    struct report_style style;
    size_t origin_width;        /* 0 if all events come from one buffer of one file */
    struct task_column *tasks;  /* by thread */
    struct type_column **types; /* by file, then type */
    struct buffer raw;
    struct buffer lines; /* the result, which the owner empties */
};

void line_printer_init(struct line_printer *printer, struct event_reader *events,
                       struct report_style style);
void line_printer_finish(struct line_printer *printer);

void print_heading_line(struct line_printer *printer, const struct trace_file *file);

bool line_is_call(const struct line_printer *printer, const struct trace_event *event);

struct report_line {
    struct trace_event event; /* for a gap, only its file */
    event_id leaf_exit; /* unless it is NO_ID, a function's entry is shown as the whole call */
    const struct event_gap *gap; /* NULL for an event */
};

void print_line(struct line_printer *printer, const struct report_line *line);
