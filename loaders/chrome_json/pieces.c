#include "loaders/chrome_json/pieces.h"

#include "base/bisect.h"
#include "loaders/chrome_json/piece.h"

enum {
    SPARE_PIECES = 12, /* so that the pool has work while the sorter writes a run */
    MAX_PIECES = 32,
    LOOK_AHEAD = 1024, /* bytes that are asked for early: another core has written them */
    USUAL_PACKED_SIZE = 384
};

struct pieces {
    struct sink *sink;
    uint64_t file_size;
    struct piece *ring; /* piece N of the file is at N % count */
    size_t count;
    uint64_t started; /* the number of the first piece that has not been */
};

struct pieces *pieces_create(struct source source, struct sink *sink)
{
    struct tokenizer *tokenizer = tokenizer_create();
    bool pays = sink->pool && (tokenizer || pool_worker_count(sink->pool));
    tokenizer_destroy(tokenizer);
    if (!pays || source.growth || source.size < 2 * (uint64_t)PIECE_SIZE)
        return NULL;
    struct pieces *pieces = NEW(struct pieces);
    pieces->sink = sink;
    pieces->file_size = source.size;
    pieces->count = MIN(2 * pool_worker_count(sink->pool) + SPARE_PIECES, MAX_PIECES);
    pieces->ring = NEW_ARRAY(struct piece, pieces->count);
    for (struct piece *piece = pieces->ring; piece < pieces->ring + pieces->count; piece++)
        piece_init(piece, source.file);
    return pieces;
}

void pieces_destroy(struct pieces *pieces)
{
    if (!pieces)
        return;
    for (struct piece *piece = pieces->ring; piece < pieces->ring + pieces->count; piece++) {
        pool_cancel(pieces->sink->pool, &piece->task);
        piece_finish(piece);
    }
    free(pieces->ring);
    free(pieces);
}

/* NULL if the document has gone back to before the pieces that are kept. */
static const struct piece *await_piece(struct pieces *pieces, uint64_t number)
{
    struct pool *pool = pieces->sink->pool;
    for (pieces->started = MAX(pieces->started, number);
         pieces->started < number + pieces->count &&
         pieces->started * PIECE_SIZE < pieces->file_size;
         pieces->started++) {
        struct piece *piece = &pieces->ring[pieces->started % pieces->count];
        pool_cancel(pool, &piece->task);
        piece->start = pieces->started * PIECE_SIZE;
        pool_start(pool, &piece->task);
    }
    struct piece *piece = &pieces->ring[number % pieces->count];
    pool_wait(pool, &piece->task);
    return piece->start == number * PIECE_SIZE ? piece : NULL;
}

/* Returns the offset of the first event that it has not put. */
static uint64_t put_events(const struct piece *piece, uint64_t offset, struct document *document)
{
    size_t at = array_count_up_to(&piece->events, offset, offset);
    if (at == 0 || piece->events.items[at - 1].offset != offset)
        return offset;
    const struct parsed_event *event = &piece->events.items[at - 1];
    for (; event->is_packed; event++) {
        for (size_t line = 0; line < USUAL_PACKED_SIZE; line += CACHE_LINE)
            prefetch_ahead(piece->packed.data + event->packed_at, LOOK_AHEAD + line);
        json_event_unpack(&document->event, piece->packed.data + event->packed_at);
        document->event_offset = event->offset;
        document_put_element(document);
    }
    return event->offset;
}

uint64_t pieces_put(struct pieces *pieces, struct document *document)
{
    for (uint64_t offset = document->event_offset;;) {
        uint64_t number = offset / PIECE_SIZE, end = (number + 1) * PIECE_SIZE;
        const struct piece *piece =
            pieces->sink->reach(pieces->sink, offset) ? await_piece(pieces, number) : NULL;
        offset = piece ? put_events(piece, offset, document) : offset;
        if (offset >= end)
            continue;
        size_t next = piece ? array_count_up_to(&piece->events, offset, offset) : 0;
        while (piece && next < piece->events.count && !piece->events.items[next].is_packed)
            next++;
        document->pause_offset =
            piece && next < piece->events.count ? piece->events.items[next].offset : end;
        return offset;
    }
}
