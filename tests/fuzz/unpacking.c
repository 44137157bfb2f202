/* The targets for what comes before any loader: the decompressor, and packings and archives. */
#include <stdlib.h>
#include <unistd.h>

#include "loaders/input/decompressor.h"
#include "loaders/input/input.h"
#include "targets.h"

enum {
    MOST_UNPACKED = 2 << 20,
    MOST_TRACES = 16
};

/* Returns whether the stream was sound. */
static bool decompress(enum codec codec, struct bytes input, size_t piece_size, struct buffer *out)
{
    struct decompressor decompressor = {.codec = codec};
    for (size_t at = 0; at < input.size && out->size <= MOST_UNPACKED; at += piece_size) {
        struct bytes piece = {input.data + at, MIN(piece_size, input.size - at)};
        while (out->size <= MOST_UNPACKED && decompressor_step(&decompressor, &piece, out))
            ;
        require(!piece.size || decompressor.fault || out->size > MOST_UNPACKED,
                &(struct error){"it wants more before it has taken what it was given"});
    }
    decompressor_end(&decompressor);
    decompressor_finish(&decompressor);
    return !decompressor.fault && out->size <= MOST_UNPACKED;
}

void fuzz_decompressor(struct bytes input)
{
    static const enum codec codecs[] = {CODEC_ZLIB, CODEC_ZSTD};
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        struct buffer whole = {0}, pieced = {0};
        bool is_sound = decompress(codecs[i], input, input.size, &whole);
        bool is_sound_in_pieces = decompress(codecs[i], input, 1 + input.size % 61, &pieced);
        require(!is_sound || !is_sound_in_pieces ||
                    text_equal(buffer_text(&whole), buffer_text(&pieced)),
                &(struct error){"what it unpacks to depends on how it arrives"});
        buffer_finish(&whole);
        buffer_finish(&pieced);
    }
}

static void require_whole(const struct source *source)
{
    struct stat status;
    require(fstat(source->file.descriptor, &status) == 0 &&
                (uint64_t)status.st_size == source->size && source->start < source->size,
            &(struct error){"a source is not of the size that is given for it"});
}

void fuzz_unpacking(struct bytes bytes)
{
    struct error error = {"$TTV_CACHE_DIR must name a folder"};
    struct folder folder = {.path = getenv("TTV_CACHE_DIR")};
    struct file file = NO_FILE;
    require(folder.path && file_create_temporary(folder, &file, &error) &&
                file_write(file, 0, bytes, &error),
            &error);
    char *path = string_printf("/proc/self/fd/%d", file.descriptor);
    struct input input;
    require(input_open(&input, path, false, &error), &error);
    bool has_next = true;
    for (int count = 0; has_next && count < MOST_TRACES; count++) {
        struct loadable loadable;
        error.text[0] = '\0';
        bool is_found = input_next(&input, folder, NULL, &loadable, &error);
        require(is_found || error.text[0], &(struct error){"it is refused without a cause"});
        if (is_found)
            require_whole(&loadable.source);
        has_next = is_found && loadable.has_next;
        loadable_finish(&loadable);
    }
    input_close(&input);
    free(path);
    file_close(&file);
}
