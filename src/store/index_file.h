/* The append-only file that holds a store's bulk data: its writing end, and a reader's image. */
#pragma once

#include "base/file.h"
#include "store/summary.h"

/* The first failure is kept and later writes are dropped, so callers check now and then. */
struct index_file {
    struct file file;
    uint64_t written;      /* bytes that are in the file */
    struct buffer pending; /* those that follow them */
    bool holding;          /* what is appended now is for one image, and never reaches the file */
    bool failed;
    struct error error;
};

void index_file_init(struct index_file *index, struct file file);
void index_file_finish(struct index_file *index);

place index_file_append(struct index_file *index, struct bytes bytes);
place index_file_append_block(struct index_file *index, const int64_t *values, uint32_t rows,
                              column_id columns);
/* For structs that readers use where they lie. */
place index_file_append_aligned(struct index_file *index, const void *items, size_t size);
void index_file_flush(struct index_file *index);
/* Up to `size` bytes of what was appended earlier. */
void index_file_read(struct index_file *index, place at, size_t size, struct buffer *out);

/* The file as it was at one moment, followed by whatever was held back for this image. */
struct image {
    struct bytes mapped;
    struct buffer held;
};

bool image_map(struct image *image, struct file file, uint64_t size, struct error *error);
void image_finish(struct image *image);
/* Of all of a small image. Of a large one, its end and evenly spread samples, so that opening costs
 * the same at any size. */
uint64_t image_checksum(const struct image *image);

/* Starts to hold appends back. */
void index_file_hold(struct index_file *index);
/* Gives the image, and continues the file from where it was when holding began. */
bool index_file_release(struct index_file *index, struct image *image, struct error *error);

/* From `at` to the end of its part of the image; empty if there is no such place. */
static inline struct bytes image_from(const struct image *image, place at)
{
    struct bytes part = image->mapped;
    if (at >= part.size) {
        at -= part.size;
        part = buffer_bytes(&image->held);
    }
    return at < part.size ? (struct bytes){part.data + at, part.size - (size_t)at}
                          : (struct bytes){0};
}

/* An aligned array of `size` bytes, or NULL if it is not wholly there. */
static inline const void *image_items(const struct image *image, place at, uint64_t size)
{
    struct bytes bytes = image_from(image, at);
    return at % 8 == 0 && bytes.size >= size ? bytes.data : NULL;
}
