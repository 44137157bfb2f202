/* The lines of a function graph, as the kernel prints them with any options, and as trace-cmd does.
 */
#pragma once

#include "loaders/ftrace_text/columns.h"

enum graph_step {
    GRAPH_ENTRY,
    GRAPH_LEAF, /* an entry and its exit */
    GRAPH_EXIT,
    GRAPH_COMMENT, /* `text` is an event or a marker */
    GRAPH_SWITCH,  /* the columns name the thread that left the CPU */
    GRAPH_ARROW,   /* around an interrupt; it says nothing that the calls do not */
};

struct graph_line {
    enum graph_step step;
    uint32_t depth;
    nanos dur;          /* NO_TIME if not printed */
    struct text text;   /* the function, which an exit need not name; or the task switched to */
    struct text detail; /* the arguments */
    struct text caller; /* with the option funcgraph-retaddr */
    int64_t retval;     /* NO_NUMBER if not printed */
    int64_t next_tid;
};

/* A line of the kernel's, in which any column may be missing. */
bool graph_line_parse(struct text line, struct columns *columns, struct graph_line *graph);
/* What follows the columns in trace-cmd's report, from the event's name on. */
bool graph_event_parse(struct text event, struct graph_line *graph);
