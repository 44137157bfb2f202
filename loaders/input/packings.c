#include "loaders/input/packings.h"

#include <archive.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#include "base/memory.h"
#include "loaders/input/decompressor.h"

enum {
    MAGIC_SIZE = 10,
    STEPS_OF_PADDING = 16,
    XZ_ALIGNMENT = 4,
    /* What is still compressed is about as large as the file, and may be empty streams, each of
     * which is slow to start. So it counts so many times. */
    WEIGHT_OF_PACKED = 32
};

enum packing {
    PACKING_NONE,
    PACKING_GZIP,
    PACKING_ZSTD,
    PACKING_XZ,
    PACKING_BZIP2,
    PACKING_UTF16LE,
    PACKING_UTF16BE
};

/* The feed itself, or what one packing holds. */
struct layer {
    struct packings *packings;
    struct layer *outer;
    enum packing packing;
    unsigned weight; /* of each of its bytes, in the unpack limit */

    struct archive *archive; /* of xz and bzip2 */
    uint64_t fed;            /* to it */
    bool is_after_zero;
    struct decompressor decompressor; /* of gzip and zstd; libarchive checks no CRC of gzip's */
    struct bytes unread;              /* by it */
    iconv_t converter;                /* of UTF-16 */
    struct buffer unconverted;

    struct buffer out;
    struct buffer head; /* what was read to tell the next packing */
    bool has_head, has_ended;
};

static enum packing packing_of(struct bytes head)
{
    static const struct {
        enum packing packing;
        uint8_t offset;
        const char *magic;
    } known[] = {
        {PACKING_GZIP, 0, "\x1f\x8b\x08"},  {PACKING_ZSTD, 0, "\x28\xb5\x2f\xfd"},
        {PACKING_ZSTD, 1, "\x2a\x4d\x18"}, /* a frame to skip, as pzstd writes */
        {PACKING_XZ, 0, "\3757zXZ"},        {PACKING_BZIP2, 4, "1AY&SY"},
        {PACKING_BZIP2, 4, "\x17rE8P\x90"}, /* an empty stream */
        {PACKING_UTF16LE, 0, "\xff\xfe"},   {PACKING_UTF16BE, 0, "\xfe\xff"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_starts_with(text_skip(bytes_as_text(head), known[i].offset), known[i].magic))
            return known[i].packing;
    return PACKING_NONE;
}

static bool is_utf16(enum packing packing)
{
    return packing == PACKING_UTF16LE || packing == PACKING_UTF16BE;
}

bool starts_packing(struct bytes head)
{
    return packing_of(head) != PACKING_NONE;
}

/* The first fault is the cause of those that follow in the layers within. */
static struct bytes fail(struct packings *packings, const char *packing, const char *cause)
{
    if (!packings->fault.text[0])
        error_set(&packings->fault, "%s%s", packing, cause ? cause : "it is cut short or damaged");
    return (struct bytes){0};
}

static struct bytes read_layer(struct layer *layer);

static struct bytes read_decompressed(struct layer *layer)
{
    struct decompressor *decompressor = &layer->decompressor;
    layer->out.size = 0;
    while (layer->out.size == 0 && !decompressor->fault) {
        if (decompressor_step(decompressor, &layer->unread, &layer->out) || decompressor->fault)
            continue;
        layer->unread = read_layer(layer->outer);
        if (layer->unread.size == 0) {
            decompressor_end(decompressor);
            break;
        }
    }
    if (layer->out.size || !decompressor->fault)
        return buffer_bytes(&layer->out);
    return fail(layer->packings,
                layer->packing == PACKING_GZIP ? "gzip: " : "zstd: ", decompressor->fault);
}

/* Half of a surrogate pair becomes U+FFFD. A character that is not yet whole stays. */
static void convert(struct layer *layer)
{
    char *in = layer->unconverted.data;
    size_t left = layer->unconverted.size, room = 2 * left;
    char *start = buffer_reserve(&layer->out, room), *out = start;
    while (iconv(layer->converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ) {
        out = mempcpy(out, "\xef\xbf\xbd", 3);
        room -= 3;
        in += 2;
        left -= 2;
    }
    layer->out.size = (size_t)(out - start);
    memmove(layer->unconverted.data, in, left);
    layer->unconverted.size = left;
}

static struct bytes read_converted(struct layer *layer)
{
    layer->out.size = 0;
    for (struct bytes more; layer->out.size == 0 && (more = read_layer(layer->outer)).size;) {
        buffer_add(&layer->unconverted, bytes_as_text(more));
        convert(layer);
    }
    return layer->out.size || !layer->unconverted.size
               ? buffer_bytes(&layer->out)
               : fail(layer->packings, "UTF-16: ", "it ends within a character");
}

static struct bytes read_filtered(struct layer *layer)
{
    const void *block = NULL;
    size_t size = 0;
    int status = archive_read_data_block(layer->archive, &block, &size, &(la_int64_t){0});
    return status == ARCHIVE_OK || status == ARCHIVE_EOF
               ? (struct bytes){block, size}
               : fail(layer->packings, "", archive_error_string(layer->archive));
}

static struct bytes read_layer(struct layer *layer)
{
    struct packings *packings = layer->packings;
    if (layer->has_head) {
        layer->has_head = false;
        return buffer_bytes(&layer->head);
    }
    struct bytes bytes = layer->has_ended   ? (struct bytes){0}
                         : !layer->outer    ? packings->feed->read(packings->feed, &packings->fault)
                         : layer->archive   ? read_filtered(layer)
                         : layer->converter ? read_converted(layer)
                                            : read_decompressed(layer);
    struct error error;
    if (!unpack_limit_spend(packings->unpack_limit, (uint64_t)layer->weight * bytes.size, &error))
        bytes = fail(packings, "", error.text);
    else if (progress_cancelled(packings->progress))
        bytes = fail(packings, "", "cancelled");
    layer->has_ended = bytes.size == 0;
    return bytes;
}

/* liblzma takes zeros after a stream only in fours, and libarchive would then drop its end. */
static la_ssize_t feed_filter(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    static const uint8_t zeros[XZ_ALIGNMENT];
    struct layer *layer = context;
    struct bytes bytes = read_layer(layer->outer);
    if (bytes.size == 0 && layer->packing == PACKING_XZ && layer->is_after_zero)
        bytes = (struct bytes){zeros, (size_t)(-layer->fed % XZ_ALIGNMENT)};
    layer->fed += bytes.size;
    layer->is_after_zero = bytes.size && bytes.data[bytes.size - 1] == 0;
    *block = bytes.data;
    return (la_ssize_t)bytes.size;
}

static void open_filter(struct layer *layer, int filter)
{
    struct archive *archive = layer->archive = memory_require(archive_read_new());
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    /* A stream that is cut before its first output opens as an empty one, but leaves a message. */
    if (archive_read_append_filter(archive, filter) == ARCHIVE_OK &&
        archive_read_open(archive, layer, NULL, feed_filter, NULL) == ARCHIVE_OK &&
        !archive_error_string(archive)) {
        layer->has_ended =
            archive_read_next_header(archive, &(struct archive_entry *){NULL}) != ARCHIVE_OK;
        return;
    }
    layer->has_ended = true;
    fail(layer->packings, "", archive_error_string(archive));
}

static void open_converter(struct layer *layer, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    layer->packings->is_utf16 = true;
    layer->has_ended = (intptr_t)converter == -1;
    if (layer->has_ended)
        fail(layer->packings, "UTF-16: ",
             "this system's iconv lacks it; convert it elsewhere with 'iconv -f UTF-16 -t UTF-8'");
    else
        layer->converter = converter;
}

/* Returns the packing that it holds in its turn. */
static enum packing add_layer(struct packings *packings, enum packing packing)
{
    struct layer *layer = NEW(struct layer), *outer = packings->innermost;
    *layer = (struct layer){packings, outer, packing, .weight = outer != NULL,
                            .decompressor = {packing == PACKING_ZSTD ? CODEC_ZSTD : CODEC_ZLIB,
                                             .takes_long_windows = true}};
    packings->innermost = layer;
    if (outer && !is_utf16(packing) && (outer->outer || packings->is_member))
        outer->weight = WEIGHT_OF_PACKED;
    if (packing == PACKING_XZ || packing == PACKING_BZIP2)
        open_filter(layer, packing == PACKING_XZ ? ARCHIVE_FILTER_XZ : ARCHIVE_FILTER_BZIP2);
    else if (is_utf16(packing))
        open_converter(layer, packing == PACKING_UTF16LE ? "UTF-16LE" : "UTF-16BE");
    while (layer->head.size < MAGIC_SIZE && !layer->has_ended)
        buffer_add(&layer->head, bytes_as_text(read_layer(layer)));
    layer->has_head = layer->head.size > 0;
    return is_utf16(packing) ? PACKING_NONE : packing_of(buffer_bytes(&layer->head));
}

void packings_begin(struct packings *packings)
{
    enum packing packing = add_layer(packings, PACKING_NONE);
    for (int count = 0; packing != PACKING_NONE && count < MAX_PACKINGS; count++)
        packing = add_layer(packings, packing);
    if (packing == PACKING_NONE)
        return;
    error_set(&packings->fault, "it is packed more than %d times, which is the limit",
              MAX_PACKINGS);
    packings->innermost->has_head = false;
    packings->innermost->has_ended = true;
}

void packings_finish(struct packings *packings)
{
    for (struct layer *layer; (layer = packings->innermost); free(layer)) {
        packings->innermost = layer->outer;
        archive_read_free(layer->archive);
        decompressor_finish(&layer->decompressor);
        if (layer->converter)
            iconv_close(layer->converter);
        buffer_finish(&layer->unconverted);
        buffer_finish(&layer->out);
        buffer_finish(&layer->head);
    }
}

struct bytes packings_read(struct packings *packings)
{
    return read_layer(packings->innermost);
}

void packings_reach_checksums(struct packings *packings)
{
    for (int step = 0; packings->innermost->outer && step < STEPS_OF_PADDING; step++)
        packings_read(packings);
}
