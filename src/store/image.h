/* A store's bulk data as a reader sees it: the mapped file, followed by whatever was held back for
 * a snapshot.
 *
 * A finished file is whole pages, and then a 32-bit checksum for each. A page is checked when it is
 * first read, so opening costs the same at any size and no reader is ever given a damaged byte. */
#pragma once

#include <stdatomic.h>

#include "base/file.h"
#include "base/map.h"
#include "store/summary.h"

enum {
    CHECKED_PAGE_SIZE = 4096
};

enum page_state {
    PAGE_UNREAD,
    PAGE_ASKED_FOR, /* by image_prefetch() */
    PAGE_CHECKED
};

struct image {
    struct bytes mapped; /* without the checksums */
    struct buffer held;

    /* Of a finished file: */
    char *path;
    size_t file_size;
    uint64_t salt;
    atomic_uchar *pages;           /* an enum page_state for each; NULL in a snapshot */
    atomic_uchar *read_in_stretch; /* how many of its pages were read without being asked for */
};

/* What the file keeps for a page with this hash. The salt ties it to one catalog. */
static inline uint32_t page_checksum(uint32_t hash, size_t page, uint64_t salt)
{
    return hash ^ (uint32_t)map_key(salt, page);
}

static inline uint32_t page_hash(const char *page)
{
    return checksum_of((struct bytes){(const uint8_t *)page, CHECKED_PAGE_SIZE});
}

/* The start of a file that is still being written. */
bool image_map(struct image *image, struct file file, uint64_t size, struct error *error);
/* A finished file. All from `needed` on is checked at once. */
bool image_open(struct image *image, const char *path, uint64_t size, uint64_t salt, place needed,
                struct error *error);
void image_finish(struct image *image);
/* Replaces the file with a finished one, in one step. It adds the checksums to `pages`. */
bool image_save(const char *path, struct buffer *pages, uint64_t salt, struct error *error);

/* The reader has no way to go on from a damaged page. So the file is then removed, to be built
 * again, and the program ends with a message. */
void image_require_page(const struct image *image, size_t page);

static inline enum page_state image_page_state(const struct image *image, size_t page)
{
    return atomic_load_explicit(&image->pages[page], memory_order_relaxed);
}

static inline void image_require(const struct image *image, place at, size_t size)
{
    if (!image->pages || size == 0)
        return;
    for (size_t page = (size_t)at / CHECKED_PAGE_SIZE; page * CHECKED_PAGE_SIZE < at + size; page++)
        if (image_page_state(image, page) != PAGE_CHECKED)
            image_require_page(image, page);
}

/* The same for what lies at an address in the image. */
static inline void image_require_at(const struct image *image, const void *start, size_t size)
{
    image_require(image, (uintptr_t)start - (uintptr_t)image->mapped.data, size);
}

/* Up to `size` bytes at each of these places are about to be read. */
void image_prefetch(const struct image *image, const place *places, size_t count, size_t size);

/* From `at` to the end of its part of the image, for what tells its own size: image_require() must
 * follow. Empty if there is no such place. */
static inline struct bytes image_peek(const struct image *image, place at)
{
    struct bytes part = image->mapped;
    if (at >= part.size) {
        at -= part.size;
        part = buffer_bytes(&image->held);
    }
    return at < part.size ? (struct bytes){part.data + at, part.size - (size_t)at}
                          : (struct bytes){0};
}

/* Empty unless they are all there. */
static inline struct bytes image_bytes(const struct image *image, place at, uint64_t size)
{
    struct bytes bytes = image_peek(image, at);
    if (bytes.size < size)
        return (struct bytes){0};
    image_require(image, at, (size_t)size);
    return (struct bytes){bytes.data, (size_t)size};
}

/* An aligned array of `size` bytes, or NULL if it is not wholly there. */
static inline const void *image_items(const struct image *image, place at, uint64_t size)
{
    return at % 8 == 0 ? image_bytes(image, at, size).data : NULL;
}
