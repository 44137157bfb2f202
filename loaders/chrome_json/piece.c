#include "loaders/chrome_json/piece.h"

enum {
    OVERLAP = 32 << 10, /* for its last event, which starts in the piece and ends after it */
    /* It is read in parts that stay in the processor's cache. Each is a little more than an eighth,
     * so that the last one usually holds the end of that event. */
    PART_SIZE = PIECE_SIZE / 8 + 256,
    PART_OVERLAP = 4 << 10, /* for simdjson, which needs the end of a part's last event */
    MAX_PACKED = 8 * PIECE_SIZE
};

_Static_assert(PART_SIZE + PART_OVERLAP + sizeof "{}]" <= TOKENIZER_MAX_SIZE, "a part must fit");

static void begin_event(struct event_collector *collector, uint64_t offset)
{
    array_push(&CONTAINER_OF(collector, struct piece, collector)->events,
               (struct parsed_event){.offset = offset});
}

static void end_event(struct event_collector *collector, const struct json_event *event)
{
    struct piece *piece = CONTAINER_OF(collector, struct piece, collector);
    if (piece->packed.size > MAX_PACKED || !phases_need_only_event(event))
        return;
    array_last(&piece->events)->packed_at = (uint32_t)piece->packed.size;
    array_last(&piece->events)->is_packed = true;
    json_event_pack(event, &piece->packed);
}

static void break_sequence(struct piece *piece)
{
    if (piece->events.count)
        array_last(&piece->events)->is_packed = false;
}

/* After a wrong guess, or a fault in the file, it guesses again. False if the piece is over. */
static bool parse_part(struct piece *piece, struct text part, uint64_t offset)
{
    struct document *document = &piece->document;
    for (size_t at = 0; at < part.size && document->stop != STOP_AT_EVENT;) {
        if (document->stop) {
            break_sequence(piece);
            at += json_find_event(text_skip(part, at), part.size - at, &(char){','});
            if (at == part.size || offset + at >= document->pause_offset)
                return offset + at < document->pause_offset;
            document_restart(document, "[");
        }
        size_t used = document_parse(document, text_as_bytes(text_skip(part, at)), offset + at);
        at += MAX(used, 1);
    }
    return part.size && document->stop != STOP_AT_EVENT;
}

/* Returns where the last event starts, or `otherwise`. */
static uint64_t last_offset(const struct piece *piece, uint64_t otherwise)
{
    return piece->events.count ? array_last(&piece->events)->offset : otherwise;
}

static void begin_object(struct object_handler *handler, const char *brace)
{
    struct piece *piece = CONTAINER_OF(handler, struct piece, handler);
    uint64_t offset = piece->part_offset + (uint64_t)(brace - piece->part.data);
    if (offset != last_offset(piece, 0)) /* each part starts where the last one stopped */
        begin_event(&piece->collector, offset);
}

static void end_object(struct object_handler *handler, const struct json_token *tokens,
                       size_t count)
{
    struct piece *piece = CONTAINER_OF(handler, struct piece, handler);
    json_event_read(&piece->document.event, tokens, count);
    if (piece->document.event.texts.size)
        end_event(&piece->collector, &piece->document.event);
}

/* Reads a part from `offset` on, and makes an array of its events. An empty object stands for the
 * event after them, and so shows whether one does start there. Empty if no events are in sight. */
static struct text read_as_array(struct piece *piece, uint64_t offset)
{
    struct buffer *part = &piece->part;
    piece->part_offset = offset - 1; /* with room for a bracket */
    size_t wanted = (size_t)MIN(piece->start + PIECE_SIZE - piece->part_offset, PART_SIZE);
    if (!file_read(piece->file, piece->part_offset, wanted + PART_OVERLAP, part,
                   &piece->document.error) ||
        part->size <= wanted)
        return TEXT("");
    struct text text = buffer_text(part);
    size_t bracket = json_find_event(text_skip(text, 1), wanted, &(char){','}),
           end =
               wanted + json_find_event(text_skip(text, wanted), text.size - wanted, &(char){':'});
    if (bracket == wanted || end == text.size)
        return TEXT("");
    part->data[bracket] = '[';
    part->size = end;
    buffer_add(part, TEXT("{}]"));
    size_t size = part->size - bracket;
    buffer_repeat(part, '\0', TOKENIZER_PADDING);
    return (struct text){part->data + bracket, size};
}

/* Returns the offset at which it can get no further. */
static uint64_t tokenize_parts(struct piece *piece)
{
    struct tokenizer *tokenizer = tokenizer_create();
    uint64_t offset = MAX(piece->start, 1), before = 0;
    while (tokenizer && offset > before && offset < piece->start + PIECE_SIZE) {
        struct text array = read_as_array(piece, offset);
        break_sequence(piece);
        if (array.size)
            tokenizer_read_array(tokenizer, array.data, array.size, &piece->handler);
        before = offset;
        offset = last_offset(piece, offset);
    }
    tokenizer_destroy(tokenizer);
    return offset;
}

static void parse_parts(struct piece *piece, uint64_t offset)
{
    struct document *document = &piece->document;
    document->pause_offset = piece->start + PIECE_SIZE;
    document->stop = STOP_AT_ERROR;
    while (offset < document->pause_offset + OVERLAP &&
           file_read(piece->file, offset, PART_SIZE, &piece->part, &document->error) &&
           parse_part(piece, buffer_text(&piece->part), offset))
        offset += piece->part.size;
}

static void parse(struct task *task)
{
    struct piece *piece = CONTAINER_OF(task, struct piece, task);
    piece->events.count = piece->packed.size = 0;
    uint64_t offset = tokenize_parts(piece);
    if (offset < piece->start + PIECE_SIZE)
        parse_parts(piece, offset);
    break_sequence(piece);
    buffer_finish(&piece->part);
}

void piece_init(struct piece *piece, struct file file)
{
    piece->task.run = parse;
    piece->file = file;
    piece->handler = (struct object_handler){begin_object, end_object};
    piece->collector = (struct event_collector){begin_event, end_event};
    piece->document.collector = &piece->collector;
}

void piece_finish(struct piece *piece)
{
    document_finish(&piece->document);
    buffer_finish(&piece->packed);
    array_finish(&piece->events);
}
