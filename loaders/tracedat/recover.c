#include "loaders/tracedat/recover.h"

#include "loaders/tracedat/metadata.h"

static uint64_t align_up(const struct dat *dat, uint64_t offset)
{
    return (offset + dat->alignment - 1) / dat->alignment * dat->alignment;
}

/* Each CPU starts on a page boundary, with the number of its chunks. */
static void find_chunks(struct dat *dat, struct dat_buffer *buffer, uint64_t start, uint64_t end)
{
    while (start < end && buffer->cpus.count < MAX_CPUS) {
        struct file_cursor cursor = {dat, start, false};
        uint64_t chunks = file_unsigned(&cursor, 4), found = 0;
        for (; found < chunks && !cursor.overrun; found++) {
            uint64_t stored_size = file_unsigned(&cursor, 4), size = file_unsigned(&cursor, 4);
            if (stored_size == 0 || size == 0 || size % buffer->page_size)
                break;
            file_skip(&cursor, stored_size);
        }
        if (found)
            dat_add_cpu(dat, buffer, buffer->cpus.count, start, cursor.at - start);
        if (cursor.overrun)
            return;
        start = align_up(dat, cursor.at);
    }
}

/* One CPU's pages follow another's directly, so a new CPU shows only in time going back. */
static void find_pages(struct dat *dat, struct dat_buffer *buffer, uint64_t start, uint64_t end)
{
    uint64_t at = start, last_time = 0;
    for (; at < end && buffer->cpus.count < MAX_CPUS; at += buffer->page_size) {
        uint64_t time = file_unsigned(&(struct file_cursor){dat, at, false}, 8);
        if (time < last_time) {
            dat_add_cpu(dat, buffer, buffer->cpus.count, start, at - start);
            start = at;
        }
        last_time = time;
    }
    dat_add_cpu(dat, buffer, buffer->cpus.count, start, at - start);
}

void recover_buffer(struct dat *dat, uint64_t section, uint64_t body, uint64_t size,
                    enum codec codec)
{
    char *name = dat->buffers.count ? string_printf("buffer%zu", dat->buffers.count) : NULL;
    struct dat_buffer *buffer = dat_add_buffer(dat, text_from(name ? name : ""), section);
    free(name);
    if (!buffer)
        return;
    buffer->codec = codec;
    buffer->page_size = metadata_page_layout(dat).size;
    uint64_t end = body + MIN(size, dat->source.size - body);
    (codec == CODEC_NONE ? find_pages : find_chunks)(dat, buffer, align_up(dat, body), end);
    if (buffer->cpus.count)
        dat_report(dat, "guessed_cpus", NO_ID, section,
                   "the table of CPUs is lost; data was found for %zu, and the numbers 0 to %zu "
                   "are guessed from its order",
                   buffer->cpus.count, buffer->cpus.count - 1);
}
