#include "loaders/chrome_json/document.h"

#include <yajl/yajl_parse.h>

enum {
    MAX_TOKEN = 16 << 20
};

static uint64_t offset_now(const struct document *document)
{
    return document->offset + yajl_get_bytes_consumed(document->parser);
}

static void take_top_key(struct document *document, struct text key)
{
    document->member = text_is(key, "traceEvents")           ? MEMBER_EVENTS
                       : text_is(key, "samples")             ? MEMBER_SAMPLES
                       : text_is(key, "stackFrames")         ? MEMBER_FRAMES
                       : text_is(key, "baseTimeNanoseconds") ? MEMBER_BASE_TIME
                       : text_is(key, "distributedInfo")     ? MEMBER_DISTRIBUTED
                       : text_is(key, MANIFEST_MEMBER)       ? MEMBER_MANIFEST
                                                             : MEMBER_OTHER;
    document->phases.sync.has_one_clock |= text_is(key, "ttv_one_clock");
    if (text_is(key, "systemTraceEvents") || text_is(key, "androidProcessDump"))
        document->stop = STOP_AT_TEXT;
}

static bool opens_elements(const struct document *document, enum json_token_kind kind)
{
    if (document->member == MEMBER_FRAMES)
        return document->depth == 1 && kind == TOKEN_OBJECT;
    return document->depth <= 1 && kind == TOKEN_ARRAY &&
           (document->member == MEMBER_EVENTS || document->member == MEMBER_SAMPLES);
}

static void take_outer_token(struct document *document, enum json_token_kind kind, struct text text)
{
    struct sink *sink = document->phases.sink;
    int64_t base;
    if (document->depth == 0 && kind != TOKEN_END) {
        document->is_array = kind == TOKEN_ARRAY;
        document->member = document->is_array ? MEMBER_EVENTS : MEMBER_OTHER;
    }
    if (opens_elements(document, kind)) {
        document->events_depth = document->depth + 1;
        document->has_events |= document->member == MEMBER_EVENTS;
    } else if (kind == TOKEN_END && document->depth + 1 == document->events_depth) {
        document->events_depth = 0;
    } else if (document->depth == 1 && kind == TOKEN_KEY) {
        take_top_key(document, text);
    } else if (document->depth == 1 && document->member == MEMBER_BASE_TIME &&
               text_to_integer(text, &base)) {
        sink->add_clock(sink, "realtime", NO_TIME, base);
    } else if (document->member == MEMBER_DISTRIBUTED && document->depth == 2 &&
               kind == TOKEN_KEY && text_is(text, "rank")) {
        document->member = MEMBER_RANK;
    } else if (document->member == MEMBER_RANK) {
        report_fact(sink, "rank", kind == TOKEN_NUMBER ? text : TEXT(""));
        document->member = MEMBER_OTHER;
    } else if (document->member == MEMBER_MANIFEST && kind == TOKEN_STRING) {
        manifest_put(&document->manifest, text, sink);
    }
    if (kind == TOKEN_END && document->depth == 0)
        document->stop = STOP_AT_END;
}

/* Returns NULL, or a message that says what the element lacks. */
static const char *put_element(struct document *document)
{
    struct phases *phases = &document->phases;
    if (document->member == MEMBER_EVENTS)
        return phases_put(phases, &document->event);
    if (document->member == MEMBER_SAMPLES)
        return profile_add_sample(&phases->profile, &document->event, &phases->threads);
    profile_add_frame(&phases->profile, document->frame_id, &document->event, phases->sink);
    return NULL;
}

void document_put_element(struct document *document)
{
    const char *fault = put_element(document);
    if (fault)
        report_damage(document->phases.sink, "bad_event", document->event_offset, "%s", fault);
}

static void begin_element(struct document *document, enum json_token_kind kind)
{
    document->event_offset = offset_now(document) - 1;
    json_event_begin(&document->event);
    if (!document->collector)
        v8_chunks_begin(&document->phases.v8);
    if (kind != TOKEN_OBJECT && document->collector)
        document->stop = STOP_AT_ERROR;
    else if (kind != TOKEN_OBJECT)
        report_damage(document->phases.sink, "bad_event", document->event_offset,
                      "an event is not an object");
    else if (document->collector)
        document->collector->begin(document->collector, document->event_offset);
    if (kind == TOKEN_OBJECT && document->member == MEMBER_EVENTS && document->pause_offset &&
        document->event_offset >= document->pause_offset)
        document->stop = STOP_AT_EVENT;
}

static void end_element(struct document *document)
{
    json_event_end(&document->event);
    if (document->collector)
        document->collector->end(document->collector, &document->event);
    else
        document_put_element(document);
}

/* The brackets of an event, a sample or a frame, or an element that has none. */
static void take_element(struct document *document, enum json_token_kind kind, struct text text)
{
    if (kind == TOKEN_KEY)
        document->frame_id = text_hash(text);
    else if (kind != TOKEN_END)
        begin_element(document, kind);
    else if (document->event.texts.size) /* some writers end the array with {} */
        end_element(document);
}

/* A profile's chunk is in args.data. */
static ALWAYS_INLINE bool starts_data(const struct document *document, unsigned depth,
                                      enum json_token_kind kind, struct text text)
{
    return kind == TOKEN_KEY && depth == 2 && !document->collector && text.size == strlen("data") &&
           !memcmp(text.data, "data", strlen("data")) && document->event.key == KEY_ARGUMENTS;
}

static void take_inner_token(struct document *document, enum json_token_kind kind, struct text text)
{
    unsigned depth = document->depth - document->events_depth;
    json_event_add(&document->event, depth, kind, text);
    if (depth == 1 || (depth == 2 && kind == TOKEN_KEY))
        document->is_in_data = starts_data(document, depth, kind, text);
    else if (document->is_in_data)
        v8_chunks_add_token(&document->phases.v8, kind, text);
}

static void take_profile_token(struct document *document, enum json_token_kind kind,
                               struct text text)
{
    v8_chunks_add_token(&document->phases.v8, kind, text);
    if (kind == TOKEN_END && document->depth == 0)
        document->stop = STOP_AT_END;
}

/* A collector does not know whether an object is around its array. */
static bool is_deepest(const struct document *document)
{
    return document->depth + (document->collector != NULL) == MAX_JSON_DEPTH;
}

static NEVER_INLINE int take_any_token(struct document *document, enum json_token_kind kind,
                                       struct text text)
{
    bool opens = kind == TOKEN_OBJECT || kind == TOKEN_ARRAY;
    if (opens && is_deepest(document)) {
        error_set(&document->error, "values are nested over %d deep", MAX_JSON_DEPTH);
        document->stop = STOP_AT_ERROR;
        return false;
    }
    document->tokens++;
    document->depth -= kind == TOKEN_END;
    if (document_is_in_event(document))
        take_inner_token(document, kind, text);
    else if (document->events_depth && document->depth == document->events_depth)
        take_element(document, kind, text);
    else if (document->is_cpuprofile)
        take_profile_token(document, kind, text);
    else
        take_outer_token(document, kind, text);
    document->depth += opens;
    return document->stop == STOP_NONE;
}

/* Nearly all tokens are inside an event, and matter only to it. */
static ALWAYS_INLINE int take_token(struct document *document, enum json_token_kind kind,
                                    struct text text)
{
    bool opens = kind == TOKEN_OBJECT || kind == TOKEN_ARRAY;
    unsigned outer = document->depth - (kind == TOKEN_END), depth = outer - document->events_depth;
    if (!document->events_depth || outer <= document->events_depth || document->is_in_data ||
        (opens && is_deepest(document)) || starts_data(document, depth, kind, text))
        return take_any_token(document, kind, text);
    document->tokens++;
    if (opens || kind == TOKEN_END)
        document->depth = outer + opens;
    json_event_add(&document->event, depth, kind, text);
    return true;
}

static int on_null(void *document)
{
    return take_token(document, TOKEN_NULL, TEXT("null"));
}

static int on_boolean(void *document, int value)
{
    return take_token(document, TOKEN_BOOLEAN, value ? TEXT("true") : TEXT("false"));
}

static int on_number(void *document, const char *digits, size_t size)
{
    return take_token(document, TOKEN_NUMBER, (struct text){digits, size});
}

static int on_string(void *document, const unsigned char *text, size_t size)
{
    return take_token(document, TOKEN_STRING, (struct text){(const char *)text, size});
}

static int on_key(void *document, const unsigned char *text, size_t size)
{
    return take_token(document, TOKEN_KEY, (struct text){(const char *)text, size});
}

static int on_object(void *document)
{
    return take_token(document, TOKEN_OBJECT, TEXT("{"));
}

static int on_array(void *document)
{
    return take_token(document, TOKEN_ARRAY, TEXT("["));
}

static int on_end(void *document)
{
    return take_token(document, TOKEN_END, TEXT(""));
}

void document_restart(struct document *document, const char *prefix)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,      NULL,
                                             on_number, on_string,  on_object, on_key,
                                             on_end,    on_array,   on_end};
    if (document->parser)
        yajl_free(document->parser);
    document->parser = memory_require(yajl_alloc(&callbacks, NULL, document));
    yajl_config(document->parser, yajl_dont_validate_strings, 1);
    document->depth = document->events_depth = 0;
    document->stop = STOP_NONE;
    document_parse(document, text_as_bytes(text_from(prefix)), 0);
}

size_t document_parse(struct document *document, struct bytes piece, uint64_t offset)
{
    document->offset = offset;
    if (yajl_parse(document->parser, piece.data, piece.size) == yajl_status_error) {
        unsigned char *message = yajl_get_error(document->parser, false, NULL, 0);
        error_set(&document->error, "%.*s", TEXT_ARGS(text_trim(text_from((char *)message))));
        yajl_free_error(document->parser, message);
        document->stop = STOP_AT_ERROR;
    }
    return document->stop ? MIN(yajl_get_bytes_consumed(document->parser), piece.size) : piece.size;
}

bool document_read(struct document *document, struct reader *reader)
{
    uint64_t last_token = reader->offset;
    while (!document->stop) {
        struct bytes piece = reader_peek(reader, 1);
        uint64_t tokens = document->tokens;
        if (piece.size == 0)
            return false;
        size_t used = document_parse(document, piece, reader->offset);
        reader_skip(reader, document->stop == STOP_AT_ERROR && used ? used - 1 : used);
        last_token = document->tokens > tokens ? reader->offset : last_token;
        if (reader->offset - last_token > MAX_TOKEN) {
            error_set(&document->error, "a value is longer than %d MB", MAX_TOKEN >> 20);
            document->stop = STOP_AT_ERROR;
        }
    }
    return true;
}

void document_finish(struct document *document)
{
    if (document->parser)
        yajl_free(document->parser);
    phases_finish(&document->phases);
    json_event_finish(&document->event);
}
