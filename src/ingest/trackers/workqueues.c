/* Work items, as slices named after their function on the worker that runs them. */
#include "ingest/trackers/calls/function_names.h"
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/stacks.h"
#include "ingest/trackers/tracks.h"

enum {
    WORK,
    FUNCTION
};

static string_id name_of(struct ingest *ingest, const struct event *event)
{
    return event->fields[FUNCTION] ? function_name(ingest, function_key(ingest, event, FUNCTION))
                                   : writer_string(ingest->writer, TEXT("work"));
}

static enum event_use on_start(struct ingest *ingest, const struct event *event)
{
    string_id name = name_of(ingest, event);
    stacks_begin_alone(ingest, tracks_of_thread(ingest, event->thread, TRACK_WORKQUEUE), event,
                       name, (uint64_t)event_integer(event, WORK));
    return EVENT_USED;
}

static enum event_use on_end(struct ingest *ingest, const struct event *event)
{
    track_id track = tracks_of_thread(ingest, event->thread, TRACK_WORKQUEUE);
    if (!stacks_end(ingest, track, (uint64_t)event_integer(event, WORK)))
        stacks_end_unseen(ingest, track, event, name_of(ingest, event),
                          gaps_thread_known_since(ingest, event->thread, event->buffer));
    return EVENT_USED;
}

static const struct rule rules[] = {
    {"*:workqueue_execute_start",
     on_start,
     EVENT_ROLE_BEGIN,
     NEEDS_THREAD,
     1,
     {"work", "function"}},
    {"*:workqueue_execute_end", on_end, EVENT_ROLE_END, NEEDS_THREAD, 1, {"work", "function"}},
    {0},
};

const struct tracker workqueues_tracker = {.rules = rules, .track = TRACK_WORKQUEUE};
