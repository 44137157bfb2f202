/* The events that a filter keeps in a range, from all files, in time order. */
#pragma once

#include "query/filter/matcher.h"

struct file_events {
    const struct trace_file *file;
    struct lane_matcher matcher; /* may be narrowed before the first event is taken */
    struct row_span unread;
    struct trace_event next;
};

struct event_stream {
    ARRAY(struct file_events) files;
    ARRAY(struct file_events *) ready; /* a heap of those that have a next event */
    bool has_begun;
};

/* The matcher is borrowed. Ask it afterwards whether it has failed. */
void event_stream_init(struct event_stream *stream, struct matcher *matcher, struct range range);
void event_stream_finish(struct event_stream *stream);
bool event_stream_next(struct event_stream *stream, struct trace_event *event);
