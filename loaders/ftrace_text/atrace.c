#include "loaders/ftrace_text/atrace.h"

#include "base/memory.h"
#include "base/scan.h"
#include "loaders/input/decompressor.h"

enum {
    MAX_PREAMBLE = 4096,
    ZLIB_CHECK = 31
};

size_t atrace_stream_start(struct text head)
{
    struct text rest = {head.data, MIN(head.size, MAX_PREAMBLE)};
    if (!scan_past(&rest, "TRACE:"))
        return 0;
    SCAN(&rest, "\r");
    bool is_zlib = SCAN(&rest, "\n") && rest.size >= 2 && rest.data[0] == 'x' &&
                   ('x' << 8 | (uint8_t)rest.data[1]) % ZLIB_CHECK == 0;
    return is_zlib ? (size_t)(rest.data - head.data) : 0;
}

/* The next bytes of the stream, up to any CR that may have been added. */
static struct bytes peek_packed(struct reader *reader, bool has_crlf)
{
    struct bytes packed = reader_peek(reader, 2);
    if (!has_crlf || packed.size < 2)
        return packed;
    if (memcmp(packed.data, "\r\n", 2) == 0) {
        reader_skip(reader, 1);
        packed = reader_peek(reader, 1);
    }
    const uint8_t *next = memchr(packed.data + 1, '\r', packed.size - 1);
    return (struct bytes){packed.data, next ? (size_t)(next - packed.data) : packed.size};
}

void atrace_unpack(struct reader *reader, bool has_crlf, struct unpack_limit unpack_limit,
                   struct text_reader *text)
{
    struct decompressor zlib = {.codec = CODEC_ZLIB};
    struct buffer piece = {0};
    struct error error;
    bool had_ended = false; /* before the last step, and so passed its checksum */
    while (!zlib.fault && unpack_limit_spend(&unpack_limit, piece.size, &error)) {
        struct bytes packed = peek_packed(reader, has_crlf), rest = packed;
        piece.size = 0;
        had_ended = zlib.has_begun && !zlib.in_stream;
        if (!decompressor_step(&zlib, &rest, &piece) && packed.size == 0)
            break;
        reader_skip(reader, packed.size - rest.size);
        text_reader_feed(text, buffer_text(&piece));
    }
    if (zlib.fault && had_ended && piece.size == 0)
        report_note(reader->sink, "other_data",
                    "the packed text is whole, and the bytes after its end are left out");
    else if (zlib.fault)
        report_damage(reader->sink, "bad_chunk", reader->offset, "cannot unpack the text: %s",
                      zlib.fault);
    else if (unpack_limit_is_spent(&unpack_limit))
        report_damage(reader->sink, "too_large", reader->offset, "%s", error.text);
    else if (zlib.in_stream)
        report_damage(reader->sink, "cut_short", reader->offset, "the packed text ends early");
    decompressor_finish(&zlib);
    buffer_finish(&piece);
}
