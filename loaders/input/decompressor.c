#include "loaders/input/decompressor.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"

enum {
    STEP = 256 << 10,
    WITH_EITHER_HEADER = 32,
    GZIP_FIRST_BYTE = 0x1f,
    ZSTD_FIRST_BYTE = ZSTD_MAGICNUMBER & 0xff,
    ZSTD_SKIPPED_FIRST_BYTE = ZSTD_MAGIC_SKIPPABLE_START & 0xff /* and the fifteen after it */
};

void decompressor_finish(struct decompressor *decompressor)
{
    inflateEnd(decompressor->zlib);
    free(decompressor->zlib);
    ZSTD_freeDCtx(decompressor->zstd);
}

void decompressor_restart(struct decompressor *decompressor)
{
    inflateReset(decompressor->zlib);
    if (decompressor->zstd)
        ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
    decompressor->fault = NULL;
    decompressor->wanted = 0;
    decompressor->has_begun = decompressor->in_stream = decompressor->may_hold_output = false;
}

/* Both return how many bytes they have put after the end of `out`: up to STEP. */
static size_t step_zlib(struct decompressor *decompressor, struct bytes *packed, struct buffer *out)
{
    if (!decompressor->zlib) {
        decompressor->zlib = NEW(z_stream);
        if (inflateInit2(decompressor->zlib, MAX_WBITS + WITH_EITHER_HEADER) != Z_OK)
            memory_exhausted();
    }
    z_stream *stream = decompressor->zlib;
    uInt given = (uInt)MIN(packed->size, STEP);
    stream->next_in = packed->data;
    stream->avail_in = given;
    stream->next_out = (Bytef *)buffer_reserve(out, STEP);
    stream->avail_out = STEP;
    int status = inflate(stream, Z_NO_FLUSH);
    *packed = (struct bytes){stream->next_in, packed->size - (given - stream->avail_in)};
    decompressor->in_stream = status != Z_STREAM_END;
    if (status == Z_MEM_ERROR)
        memory_exhausted();
    if (status == Z_STREAM_END)
        inflateReset(stream);
    else if (status != Z_OK && status != Z_BUF_ERROR)
        decompressor->fault = stream->msg ? stream->msg : zError(status);
    return STEP - stream->avail_out;
}

static const char *zstd_fault(const struct decompressor *decompressor, size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        memory_exhausted();
    if (ZSTD_getErrorCode(result) != ZSTD_error_frameParameter_windowTooLarge)
        return ZSTD_getErrorName(result);
    return !decompressor->takes_long_windows ? "its window is over 128 MiB, which is the limit"
           : sizeof(size_t) == 4             ? "its window is over 1 GiB, which is the limit"
                                             : "its window is over 2 GiB, which is the limit";
}

/* A block at a time, because a call that fails does not tell what it had unpacked. */
static size_t step_zstd(struct decompressor *decompressor, struct bytes *packed, struct buffer *out)
{
    if (!decompressor->zstd) {
        decompressor->zstd = memory_require(ZSTD_createDCtx());
        if (decompressor->takes_long_windows)
            ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax,
                                   ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    ZSTD_inBuffer in = {packed->data, MIN(packed->size, MAX(decompressor->wanted, 1)), 0};
    ZSTD_outBuffer room = {buffer_reserve(out, STEP), STEP, 0};
    decompressor->wanted = ZSTD_decompressStream(decompressor->zstd, &room, &in);
    *packed = text_as_bytes(text_skip(bytes_as_text(*packed), in.pos));
    decompressor->in_stream = decompressor->wanted != 0;
    if (ZSTD_isError(decompressor->wanted))
        decompressor->fault = zstd_fault(decompressor, decompressor->wanted);
    return room.pos;
}

static bool is_padding(uint8_t byte)
{
    return byte == 0 || byte == '\r' || byte == '\n';
}

static bool find_next_stream(struct decompressor *decompressor, struct bytes *packed)
{
    while (packed->size && is_padding(packed->data[0]))
        *packed = (struct bytes){packed->data + 1, packed->size - 1};
    if (packed->size == 0)
        return false;
    uint8_t first = packed->data[0];
    if (decompressor->codec == CODEC_ZSTD
            ? first != ZSTD_FIRST_BYTE && (first & 0xf0) != ZSTD_SKIPPED_FIRST_BYTE
            : first != GZIP_FIRST_BYTE && (first & 0x0f) != Z_DEFLATED)
        decompressor->fault = "other bytes follow its end";
    return !decompressor->fault;
}

bool decompressor_step(struct decompressor *decompressor, struct bytes *packed, struct buffer *out)
{
    if (decompressor->fault || (packed->size == 0 && !decompressor->may_hold_output))
        return false;
    if (decompressor->has_begun && !decompressor->in_stream &&
        !find_next_stream(decompressor, packed))
        return false;
    size_t size = decompressor->codec == CODEC_ZSTD ? step_zstd(decompressor, packed, out)
                                                    : step_zlib(decompressor, packed, out);
    out->size += size;
    decompressor->has_begun = true;
    decompressor->may_hold_output = decompressor->in_stream && size == STEP;
    return true;
}

void decompressor_end(struct decompressor *decompressor)
{
    if (decompressor->in_stream && !decompressor->fault)
        decompressor->fault = "it is cut short";
}
