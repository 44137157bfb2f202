#include "export/event_stream.h"

#include "base/heap.h"

void event_stream_init(struct event_stream *stream, struct matcher *matcher, struct range range)
{
    *stream = (struct event_stream){0};
    array_each(file, &matcher->events.trace->files) {
        array_push(&stream->files,
                   (struct file_events){.file = file, .unread = file_events_in(file, range)});
        lane_matcher_init(&array_last(&stream->files)->matcher, matcher, item_lane_of_events(file));
    }
}

void event_stream_finish(struct event_stream *stream)
{
    array_finish(&stream->files);
    array_finish(&stream->ready);
}

static bool advance(struct file_events *own)
{
    event_id id;
    if (!lane_matcher_next(&own->matcher, &own->unread, FORWARD, &id))
        return false;
    own->next = event_read(&own->matcher.matcher->events, own->file, id);
    return true;
}

/* At equal times, the earlier file. */
static bool is_earlier(struct file_events *const *a, struct file_events *const *b)
{
    return (*a)->next.row.ts != (*b)->next.row.ts ? (*a)->next.row.ts < (*b)->next.row.ts : *a < *b;
}

bool event_stream_next(struct event_stream *stream, struct trace_event *event)
{
    if (!stream->has_begun) {
        stream->has_begun = true;
        array_each(own, &stream->files)
            if (advance(own))
                array_push(&stream->ready, own);
        heap_build(&stream->ready, is_earlier);
    } else if (stream->ready.count) {
        if (!advance(stream->ready.items[0]))
            stream->ready.items[0] = stream->ready.items[--stream->ready.count];
        heap_sift_down(&stream->ready, 0, is_earlier);
    }
    if (stream->ready.count)
        *event = stream->ready.items[0]->next;
    return stream->ready.count > 0;
}
