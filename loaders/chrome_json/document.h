/* Finds the events in a JSON document, which is an array of them or an object that holds one. */
#pragma once

#include "loaders/chrome_json/phases.h"
#include "loaders/common/manifest.h"
#include "loaders/common/reader.h"

/* Why the parser has stopped. */
enum document_stop {
    STOP_NONE,
    STOP_AT_END,
    STOP_AT_TEXT, /* just after the key "systemTraceEvents" or "androidProcessDump" */
    STOP_AT_ERROR,
    STOP_AT_EVENT, /* just after its brace, because of `pause_offset` */
};

enum document_member {
    MEMBER_OTHER,
    MEMBER_EVENTS,
    MEMBER_SAMPLES,
    MEMBER_FRAMES,
    MEMBER_BASE_TIME,
    MEMBER_MANIFEST,
    MEMBER_DISTRIBUTED, /* PyTorch's; it becomes the next at its key "rank" */
    MEMBER_RANK,
};

/* Takes a document's events in place of its phases. Such a document has no sink. */
struct event_collector {
    void (*begin)(struct event_collector *collector, uint64_t offset);
    void (*end)(struct event_collector *collector, const struct json_event *event);
};

/* Zero it, and give the sink to `phases` and `event`. */
struct document {
    struct phases phases;
    struct json_event event;
    struct manifest_reader manifest;
    struct yajl_handle_t *parser;
    uint64_t offset; /* in the file, of the piece being parsed */
    uint64_t tokens; /* so far */
    unsigned depth;
    unsigned events_depth; /* inside the events, the samples or the frames; 0 outside them */
    enum document_member member;
    bool is_array, has_events;
    bool is_cpuprofile; /* it has no events, and is one chunk of a profile */
    bool is_in_data;    /* of an event's arguments */
    uint64_t event_offset;
    uint64_t pause_offset; /* unless it is 0, it stops at the first event from there on */
    struct event_collector *collector; /* may be NULL */
    uint64_t frame_id;                 /* the hash of the latest key among the frames */
    enum document_stop stop;
    struct error error;
};

/* Starts a new parser, as if the text so far had been `prefix`. */
void document_restart(struct document *document, const char *prefix);
/* Returns how much of the piece was used, which is all unless it has stopped. */
size_t document_parse(struct document *document, struct bytes piece, uint64_t offset);
/* Parses until it stops. False at the end of the file. */
bool document_read(struct document *document, struct reader *reader);
/* Puts the element that is in `event`, or reports what it lacks. */
void document_put_element(struct document *document);
void document_finish(struct document *document);

static inline bool document_is_in_event(const struct document *document)
{
    return document->events_depth && document->depth > document->events_depth;
}
