#include "loaders/chrome_json/event.h"

#include "base/scan.h"
#include "loaders/chrome_json/micros.h"
#include "loaders/common/short_text.h"

enum {
    MAX_KEPT_TEXT = MAX_MADE_PAYLOAD
};

#define KEY(literal, key)                                                                     \
    if (name.size == sizeof(literal) - 1 && !memcmp(name.data, literal, sizeof(literal) - 1)) \
    return key

static ALWAYS_INLINE enum member_key member_key_of(struct text name)
{
    KEY("name", KEY_NAME);
    KEY("ph", KEY_PHASE);
    KEY("ts", KEY_TS);
    KEY("pid", KEY_PID);
    KEY("tid", KEY_TID);
    KEY("cat", KEY_CATEGORY);
    KEY("dur", KEY_DUR);
    KEY("args", KEY_ARGUMENTS);
    KEY("id", KEY_ID);
    KEY("id2", KEY_COMPOUND_ID);
    KEY("scope", KEY_ID_SCOPE);
    KEY("s", KEY_INSTANT_SCOPE);
    KEY("bp", KEY_BINDING);
    KEY("bind_id", KEY_BIND_ID);
    KEY("flow_in", KEY_FLOW_IN);
    KEY("flow_out", KEY_FLOW_OUT);
    KEY("sf", KEY_FRAME);
    KEY("parent", KEY_PARENT);
    KEY("weight", KEY_WEIGHT);
    KEY("cpu", KEY_CPU);
    KEY("comm", KEY_COMM);
    KEY("cname", KEY_COLOUR);
    KEY("ttv_unknown", KEY_UNKNOWN_EDGES);
    return KEY_OTHER;
}

static enum member_key argument_key_of(struct text name)
{
    KEY("name", KEY_GIVEN_NAME);
    KEY("labels", KEY_LABELS);
    KEY("sync_id", KEY_SYNC_ID);
    KEY("issue_ts", KEY_ISSUE_TS);
    KEY("sort_index", KEY_SORT_INDEX);
    KEY("cname", KEY_GIVEN_COLOUR);
    KEY("correlation", KEY_CORRELATION);
    KEY("stream", KEY_GPU_ARGUMENT);
    KEY("Op count", KEY_OP_COUNT);
    KEY("avg ms", KEY_AVERAGE);
    return KEY_OTHER;
}

void json_event_begin(struct json_event *event)
{
    event_builder_discard(&event->builder);
    event->present = event->texts.size = event->path.size = event->array.depth = 0;
    event->key = KEY_OTHER;
}

static ALWAYS_INLINE void append_member(struct json_event *event, enum member_key key,
                                        struct text text)
{
    size_t at = event->texts.size;
    event->present |= UINT64_C(1) << key;
    event->members[key] = (struct text_slice){(uint32_t)at, (uint32_t)text.size};
    event->texts.size += text.size;
    copy_short(event->texts.data + at, text);
}

static NEVER_INLINE void append_long_member(struct json_event *event, enum member_key key,
                                            struct text text)
{
    text.size = MIN(text.size, MAX_KEPT_TEXT);
    buffer_reserve(&event->texts, text.size);
    append_member(event, key, text);
}

/* The usual case calls nothing, so that its callers need save no registers. */
static ALWAYS_INLINE void keep_member(struct json_event *event, enum member_key key,
                                      struct text text)
{
    if (key >= KEY_ARGUMENTS || event->present >> key & 1 || text.size == 0)
        return;
    if (text.size > MIN(event->texts.capacity - event->texts.size, MAX_KEPT_TEXT))
        append_long_member(event, key, text);
    else
        append_member(event, key, text);
}

static struct text path_of(const struct json_event *event)
{
    return (struct text){event->path.text, event->path.size};
}

static ALWAYS_INLINE void add_to_path(struct json_event *event, struct text text)
{
    size_t at = event->path.size;
    text.size = MIN(text.size, sizeof event->path.text - at);
    event->path.size += text.size;
    copy_short(event->path.text + at, text);
}

static ALWAYS_INLINE void add_to_array(struct json_event *event, enum json_token_kind kind,
                                       struct text text)
{
    bool is_quoted = kind == TOKEN_STRING || kind == TOKEN_KEY,
         has_comma = kind != TOKEN_END && event->array.needs_comma;
    char *at = event->array.text + event->array.size;
    text.size = MIN(text.size, MAX_KEPT_TEXT - event->array.size);
    /* Each mark is written, and kept only if it is wanted. */
    *at = ',';
    at += has_comma;
    *at = '"';
    at = copy_short(at + is_quoted, text);
    at[0] = '"';
    at[1] = ':';
    at += is_quoted + (kind == TOKEN_KEY);
    event->array.size = MIN((size_t)(at - event->array.text), MAX_KEPT_TEXT);
    event->array.needs_comma = kind != TOKEN_KEY && kind != TOKEN_OBJECT && kind != TOKEN_ARRAY;
}

/* One that is too large for 64 bits is an id, and keeps its digits as text. */
static bool is_whole_number(struct text number)
{
    SCAN(&number, "-");
    scan_digits(&number);
    return number.size == 0;
}

static NEVER_INLINE void add_other_number(struct json_event *event, struct text number)
{
    int64_t integer;
    double real;
    bool is_whole = is_whole_number(number);
    if (is_whole && text_to_integer(number, &integer))
        event_builder_integer(&event->builder, path_of(event), integer);
    else if (!is_whole && text_to_real(number, &real))
        event_builder_real(&event->builder, path_of(event), real);
    else
        event_builder_text(&event->builder, path_of(event), number);
}

static NEVER_INLINE void add_number_argument(struct json_event *event, struct text number)
{
    struct text rest = number;
    int64_t integer;
    keep_member(event, event->inner_key, number);
    if (scan_count(&rest, &integer) && rest.size == 0)
        event_builder_integer(&event->builder, path_of(event), integer);
    else
        add_other_number(event, number);
}

static NEVER_INLINE void add_word_argument(struct json_event *event, enum json_token_kind kind,
                                           struct text word)
{
    keep_member(event, event->inner_key, word);
    if (kind == TOKEN_BOOLEAN)
        event_builder_boolean(&event->builder, path_of(event), word.data[0] == 't');
    else
        event_builder_text(&event->builder, path_of(event), word);
}

struct text without_zero_fraction(struct text number)
{
    size_t size = number.size;
    while (size > 1 && number.data[size - 1] == '0')
        size--;
    return number.data[size - 1] == '.' ? (struct text){number.data, size - 1} : number;
}

void json_event_add_key(struct json_event *event, unsigned depth, struct text key)
{
    if (depth == 1) {
        event->key = member_key_of(key);
        event->inner_key = KEY_OTHER;
        event->path.size = 0;
        if (event->key == KEY_ARGUMENTS) /* the name of arguments that are no object */
            add_to_path(event, TEXT("args"));
    } else if (event->array.depth) {
        add_to_array(event, TOKEN_KEY, key);
    } else if (event->key == KEY_ARGUMENTS) {
        event->inner_key = depth == 2 ? argument_key_of(key) : KEY_OTHER;
        event->path.size = event->path.size_at_depth[depth];
        if (depth > 2)
            add_to_path(event, TEXT("."));
        add_to_path(event, key);
    } else if (event->key == KEY_COMPOUND_ID) {
        event->inner_key = key.size == strlen("local") && !memcmp(key.data, "local", key.size)
                               ? KEY_LOCAL_ID
                               : KEY_ID;
    }
}

void json_event_add_number(struct json_event *event, unsigned depth, struct text number)
{
    enum member_key key = depth == 1 ? event->key : event->inner_key;
    if (event->key != KEY_ARGUMENTS)
        keep_member(event, key,
                    key == KEY_TS || key == KEY_DUR ? number : without_zero_fraction(number));
    else if (event->array.depth)
        add_to_array(event, TOKEN_NUMBER, number);
    else
        add_number_argument(event, number);
}

void json_event_add_word(struct json_event *event, unsigned depth, enum json_token_kind kind,
                         struct text word)
{
    if (event->array.depth)
        add_to_array(event, kind, word);
    else if (kind != TOKEN_NULL && event->key == KEY_ARGUMENTS)
        add_word_argument(event, kind, word);
    else if (kind != TOKEN_NULL)
        keep_member(event, depth == 1 ? event->key : event->inner_key, word);
}

void json_event_open(struct json_event *event, unsigned depth, enum json_token_kind kind)
{
    if (event->key != KEY_ARGUMENTS)
        return;
    if (kind == TOKEN_ARRAY && !event->array.depth) {
        event->array.depth = depth;
        event->array.size = 0;
        event->array.needs_comma = false;
    }
    if (event->array.depth) {
        event->array.closers[depth] = kind == TOKEN_OBJECT ? '}' : ']';
        add_to_array(event, kind, (struct text){kind == TOKEN_OBJECT ? "{" : "[", 1});
    } else {
        event->path.size_at_depth[depth + 1] = depth == 1 ? 0 : (uint16_t)event->path.size;
    }
}

void json_event_close(struct json_event *event, unsigned depth)
{
    if (!event->array.depth)
        return;
    add_to_array(event, TOKEN_END, (struct text){&event->array.closers[depth], 1});
    if (depth == event->array.depth) {
        event->array.depth = 0;
        event_builder_text(&event->builder, path_of(event),
                           (struct text){event->array.text, event->array.size});
    }
}

static nanos time_of(const struct json_event *event, enum member_key key)
{
    nanos time;
    return micros_parse(json_member(event, key), &time) ? time : NO_TIME;
}

static int64_t integer_of(const struct json_event *event, enum member_key key)
{
    int64_t value;
    return text_to_integer(json_member(event, key), &value) ? value : NO_NUMBER;
}

void json_event_end(struct json_event *event)
{
    event->numbers = (struct json_numbers){time_of(event, KEY_TS), time_of(event, KEY_DUR),
                                           integer_of(event, KEY_PID), integer_of(event, KEY_TID)};
}

INLINES_CALLEES void json_event_read(struct json_event *event, const struct json_token *tokens,
                                     size_t count)
{
    json_event_begin(event);
    for (const struct json_token *token = tokens; token < tokens + count; token++)
        json_event_add(event, token->depth, token->kind, (struct text){token->text, token->size});
    json_event_end(event);
}

/* It is followed by the members that are present, their texts, and the builder. */
struct packed_event {
    uint64_t present;
    size_t texts_size;
    struct json_numbers numbers;
};

void json_event_pack(const struct json_event *event, struct buffer *out)
{
    struct packed_event head = {event->present, event->texts.size, event->numbers};
    char *at = buffer_reserve(out, sizeof head + sizeof event->members + head.texts_size);
    at = copy_fixed(at, &head, sizeof head);
    for (uint64_t left = head.present; left; left &= left - 1)
        at = copy_fixed(at, &event->members[__builtin_ctzll(left)], sizeof *event->members);
    out->size = (size_t)(copy_short(at, buffer_text(&event->texts)) - out->data);
    event_builder_pack(&event->builder, out);
}

void json_event_unpack(struct json_event *event, const char *packed)
{
    struct packed_event head;
    memcpy(&head, packed, sizeof head);
    packed += sizeof head;
    for (uint64_t left = head.present; left; left &= left - 1, packed += sizeof *event->members)
        memcpy(&event->members[__builtin_ctzll(left)], packed, sizeof *event->members);
    event->present = head.present;
    event->numbers = head.numbers;
    event->texts.size = 0;
    buffer_add_short(&event->texts, (struct text){packed, head.texts_size});
    event_builder_unpack(&event->builder, packed + head.texts_size);
}

static bool opens_event(struct text text)
{
    struct text rest = text_trim(text_skip(text, 1));
    if (text_split(&rest, '"').size)
        return false;
    return member_key_of(text_split(&rest, '"')) != KEY_OTHER &&
           text_starts_with(text_trim(rest), ":");
}

size_t json_find_event(struct text text, size_t limit, char *before)
{
    for (size_t at = 0; at < limit; at++) {
        struct text here = {text.data + at, MIN(text.size - at, LONGEST_OPENING)};
        if (*here.data == '{' && *before != ':' && opens_event(here))
            return at;
        if ((unsigned char)*here.data > ' ')
            *before = *here.data;
    }
    return limit;
}

void json_event_finish(struct json_event *event)
{
    event_builder_finish(&event->builder);
    buffer_finish(&event->texts);
}
