/* One element of `traceEvents`, collected from the parser's tokens. */
#pragma once

#include "loaders/chrome_json/tokenizer.h"
#include "loaders/common/event_builder.h"
#include "loaders/common/payload.h"

enum member_key {
    KEY_NAME,
    KEY_PHASE,
    KEY_TS,
    KEY_PID,
    KEY_TID,
    KEY_CATEGORY,
    KEY_DUR,
    KEY_ID,
    KEY_ID_SCOPE,
    KEY_INSTANT_SCOPE,
    KEY_BINDING,
    KEY_BIND_ID,
    KEY_FLOW_IN,
    KEY_FLOW_OUT,
    KEY_FRAME, /* these five are of samples and their frames */
    KEY_PARENT,
    KEY_WEIGHT,
    KEY_CPU,
    KEY_COMM,
    KEY_UNKNOWN_EDGES, /* in ttv's own exports */
    KEY_COLOUR,
    KEY_LOCAL_ID,   /* id2.local; id2.global is KEY_ID */
    KEY_GIVEN_NAME, /* args.name, and those after it are of args too */
    KEY_LABELS,
    KEY_SYNC_ID,
    KEY_ISSUE_TS,
    KEY_SORT_INDEX,
    KEY_GIVEN_COLOUR, /* where ttv's exports have it */
    KEY_CORRELATION,  /* these four are of profilers.h */
    KEY_GPU_ARGUMENT,
    KEY_OP_COUNT,
    KEY_AVERAGE,
    KEY_ARGUMENTS, /* the two objects */
    KEY_COMPOUND_ID,
    KEY_OTHER,
};

enum {
    MAX_JSON_DEPTH = 256,
    LONGEST_OPENING = 64 /* of an event: its brace, spaces and first key */
};

struct text_slice {
    uint32_t at, size;
};

/* What the members of these names spell. */
struct json_numbers {
    nanos ts, dur;    /* NO_TIME if it is absent, or no time */
    int64_t pid, tid; /* NO_NUMBER likewise */
};

/* Zero all but `builder.sink`. The arguments go to the builder as they come: members of objects
 * as "outer.inner", and an array as its text. */
struct json_event {
    uint64_t present;                         /* a bit for each member that it has */
    struct text_slice members[KEY_ARGUMENTS]; /* in `texts` */
    struct buffer texts;
    struct json_numbers numbers; /* once it has ended */
    enum member_key key, inner_key;
    struct event_builder builder;
    struct {
        size_t size;
        char text[MAX_BUILT_NAME];
        uint16_t size_at_depth[MAX_JSON_DEPTH + 1]; /* that of the object there */
    } path;                                         /* the name of the argument being read */
    struct {
        unsigned depth; /* where it began; 0 outside one */
        bool needs_comma;
        size_t size;
        char closers[MAX_JSON_DEPTH + 1];
        char text[MAX_MADE_PAYLOAD + sizeof ",\"\":"];
    } array; /* the one being read */
};

void json_event_begin(struct json_event *event);
/* Each takes one token. `depth` counts the event's own braces, and not a bracket that the token
 * opens or closes. */
void json_event_add_key(struct json_event *event, unsigned depth, struct text key);
void json_event_add_number(struct json_event *event, unsigned depth, struct text number);
/* A string, a boolean or null. */
void json_event_add_word(struct json_event *event, unsigned depth, enum json_token_kind kind,
                         struct text word);
void json_event_open(struct json_event *event, unsigned depth, enum json_token_kind kind);
void json_event_close(struct json_event *event, unsigned depth);

static ALWAYS_INLINE void json_event_add(struct json_event *event, unsigned depth,
                                         enum json_token_kind kind, struct text text)
{
    if (kind == TOKEN_KEY)
        json_event_add_key(event, depth, text);
    else if (kind == TOKEN_NUMBER)
        json_event_add_number(event, depth, text);
    else if (kind == TOKEN_OBJECT || kind == TOKEN_ARRAY)
        json_event_open(event, depth, kind);
    else if (kind == TOKEN_END)
        json_event_close(event, depth);
    else
        json_event_add_word(event, depth, kind, text);
}

void json_event_end(struct json_event *event);
/* All of the above, for the tokens inside an event's braces. */
void json_event_read(struct json_event *event, const struct json_token *tokens, size_t count);
void json_event_finish(struct json_event *event);

/* Appends a whole event, for another of this program's threads to unpack. */
void json_event_pack(const struct json_event *event, struct buffer *out);
void json_event_unpack(struct json_event *event, const char *packed);

/* Where the next event seems to start, or else `limit`: at a brace that does not follow a colon,
 * and is followed by one of an event's keys. `before` is the last byte that was not a space. */
size_t json_find_event(struct text text, size_t limit, char *before);

/* pandas writes the id 7 as 7.0. The number must not be empty. */
struct text without_zero_fraction(struct text number);

/* Empty if it is absent. A number or a boolean is its text. */
static inline struct text json_member(const struct json_event *event, enum member_key key)
{
    struct text_slice slice = event->members[key];
    return event->present >> key & 1 ? (struct text){event->texts.data + slice.at, slice.size}
                                     : TEXT("");
}
