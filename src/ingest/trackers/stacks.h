/* Pairs beginnings with ends. Each track has a stack of its own, so kinds never end each other. */
#pragma once

#include "ingest/tracker.h"

struct open_slice {
    nanos start;
    nanos end;    /* NO_TIME until it is known */
    uint64_t key; /* what its end will be recognised by */
    string_id name, category;
    event_id event;
    uint32_t name_hash;    /* an end with another name is not its own; 0 if any may be */
    nanos limit;           /* for the stack's use: the earliest known end of those around it */
    enum edge_flags edges; /* of one that comes with its end */
};

/* The key of a slice for which no end will come. It lasts as long as the one around it. */
#define NO_END_KEY UINT64_MAX

/* What an end says of its slice, as in struct record. */
struct slice_end {
    uint64_t key;
    uint32_t name_hash, likely_name;
    bool prefers_earlier;
};

/* One that `event` begins. */
static inline struct open_slice slice_begun_by(const struct event *event, string_id name,
                                               uint64_t key)
{
    return (struct open_slice){event->ts, NO_TIME, key,       name,       0,
                               event->id, 0,       NANOS_MAX, EDGES_KNOWN};
}

/* It nests in those that are open. Of slices that start together, the longer turns out to be the
 * parent. Returns the track, or a further one if it is already known not to nest. */
track_id stacks_begin(struct ingest *ingest, track_id track, struct open_slice slice,
                      uint8_t buffer);
/* The same for a file that may have the slices of one moment in any order. So those with no length
 * wait for their depth: they are inside one that starts with them and comes with its end. */
track_id stacks_begin_direct(struct ingest *ingest, track_id track, struct open_slice slice,
                             uint8_t buffer);
/* For things that never nest in one with the same key, or in any at all: if such a one is open,
 * its end was not recorded. */
void stacks_begin_unique(struct ingest *ingest, track_id track, const struct event *event,
                         string_id name, uint64_t key);
void stacks_begin_alone(struct ingest *ingest, track_id track, const struct event *event,
                        string_id name, uint64_t key);
/* The end of the innermost open slice was not recorded. */
void stacks_abandon_top(struct ingest *ingest, track_id track);

/* Ends the innermost slice with this key now. False if there is none. */
bool stacks_end(struct ingest *ingest, track_id track, uint64_t key);
/* The same, but those inside it stay open for their own ends. Gives the event that began it, or
 * NO_ID. */
bool stacks_end_direct(struct ingest *ingest, track_id track, struct slice_end end,
                       event_id *beginning);
/* Writes a slice for an end whose beginning was not seen. If the track has been empty all the
 * time since `known_since`, it began before that; otherwise only its last instant is known. */
void stacks_end_unseen(struct ingest *ingest, track_id track, const struct event *event,
                       string_id name, nanos known_since);

/* The innermost open slice, or NULL. */
const struct open_slice *stacks_top(const struct ingest *ingest, track_id track);
/* The same, once those that have ended by now are gone. */
const struct open_slice *stacks_current(struct ingest *ingest, track_id track);
/* Whether nothing on it waits for an end. */
bool stacks_is_empty(struct ingest *ingest, track_id track);
/* Ends all that is open at `time`, as incomplete, if it came from that buffer. */
void stacks_cut(struct ingest *ingest, track_id track, uint8_t buffer, nanos time);
/* Its tracker's write_open. */
void stacks_write_open(struct ingest *ingest);
