#include "store/index_file.h"

#include <sys/mman.h>

#include "base/memory.h"

enum {
    WRITE_SIZE = 512 * 1024
};

static void align(struct index_file *index)
{
    buffer_repeat(&index->pending, 0, (size_t)(-(index->written + index->pending.size) % 8));
}

void index_file_init(struct index_file *index, struct file file)
{
    *index = (struct index_file){.file = file};
    buffer_add(&index->pending, TEXT("ttvindex")); /* so that nothing is at place 0 */
}

void index_file_finish(struct index_file *index)
{
    buffer_finish(&index->pending);
}

void index_file_flush(struct index_file *index)
{
    align(index);
    if (!index->failed &&
        !file_write(index->file, index->written, buffer_bytes(&index->pending), &index->error))
        index->failed = true;
    index->written += index->pending.size;
    index->pending.size = 0;
}

static place next_place(struct index_file *index)
{
    if (index->pending.size >= WRITE_SIZE && !index->holding)
        index_file_flush(index);
    return index->written + index->pending.size;
}

place index_file_append(struct index_file *index, struct bytes bytes)
{
    place at = next_place(index);
    buffer_add(&index->pending, bytes_as_text(bytes));
    return at;
}

place index_file_append_block(struct index_file *index, const int64_t *values, uint32_t rows,
                              column_id columns)
{
    place at = next_place(index);
    uint8_t *out = (uint8_t *)buffer_reserve(&index->pending, BLOCK_MAX_SIZE);
    index->pending.size += block_pack(values, rows, columns, out);
    return at;
}

place index_file_append_aligned(struct index_file *index, const void *items, size_t size)
{
    align(index);
    return index_file_append(index, (struct bytes){items, size});
}

void index_file_read(struct index_file *index, place at, size_t size, struct buffer *out)
{
    out->size = 0;
    if (at >= index->written) {
        struct text rest = text_skip(buffer_text(&index->pending), (size_t)(at - index->written));
        buffer_add(out, (struct text){rest.data, rest.size < size ? rest.size : size});
    } else if (!index->failed && !file_read(index->file, at, size, out, &index->error)) {
        index->failed = true;
    }
}

bool image_map(struct image *image, struct file file, uint64_t size, struct error *error)
{
    if (size != (size_t)size)
        return FAIL(error, "the index is too large for a 32-bit program");
    void *mapped = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, file.descriptor, 0);
    if (mapped == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot map the index");
    *image = (struct image){.mapped = {mapped, (size_t)size}};
    return true;
}

void image_finish(struct image *image)
{
    union {
        const uint8_t *readable;
        void *owned;
    } mapping = {image->mapped.data};
    if (mapping.owned)
        munmap(mapping.owned, image->mapped.size);
    buffer_finish(&image->held);
    *image = (struct image){0};
}

uint64_t image_checksum(const struct image *image)
{
    enum {
        WHOLE_TAIL = 16 << 20,
        SAMPLES = 256,
        SAMPLE_SIZE = 4096
    };
    struct text all = bytes_as_text(image->mapped);
    size_t sampled = all.size - MIN(all.size, WHOLE_TAIL);
    uint64_t checksum = text_hash(text_skip(all, sampled));
    for (size_t at = 0; at < sampled; at += MAX(sampled / SAMPLES, SAMPLE_SIZE))
        checksum = map_key(checksum, text_hash((struct text){all.data + at, SAMPLE_SIZE}));
    return checksum;
}

void index_file_hold(struct index_file *index)
{
    index_file_flush(index);
    index->holding = true;
}

bool index_file_release(struct index_file *index, struct image *image, struct error *error)
{
    struct buffer held = index->pending;
    index->pending = (struct buffer){0};
    index->holding = false;
    if (index->failed)
        *error = index->error;
    if (index->failed || !image_map(image, index->file, index->written, error)) {
        buffer_finish(&held);
        return false;
    }
    image->held = held;
    return true;
}
