#include "loaders/tracedat/dat.h"

#include <inttypes.h>

enum {
    LONGEST_STRING = 512
};

void file_skip(struct file_cursor *cursor, uint64_t size)
{
    uint64_t file_size = cursor->dat->source.size;
    if (cursor->at > file_size || size > file_size - cursor->at)
        cursor->overrun = true;
    if (!cursor->overrun)
        cursor->at += size;
}

struct bytes file_take(struct file_cursor *cursor, uint64_t size)
{
    struct buffer *piece = &cursor->dat->reader.packed;
    uint64_t at = cursor->at;
    cursor->overrun |= size > EXTENT_LIMIT;
    file_skip(cursor, size);
    if (!cursor->overrun &&
        !(file_read(cursor->dat->source.file, at, (size_t)size, piece, &(struct error){0}) &&
          piece->size == size))
        cursor->overrun = true;
    return cursor->overrun ? (struct bytes){0} : buffer_bytes(piece);
}

uint64_t file_unsigned(struct file_cursor *cursor, size_t size)
{
    struct bytes bytes = file_take(cursor, size);
    return bytes.size ? load_unsigned(bytes.data, size, cursor->dat->page.abi.order) : 0;
}

struct text file_take_string(struct file_cursor *cursor)
{
    struct file_cursor ahead = *cursor;
    uint64_t left = cursor->dat->source.size - MIN(cursor->at, cursor->dat->source.size);
    struct bytes bytes = file_take(&ahead, MIN(left, LONGEST_STRING));
    struct text text = bytes_as_string(bytes);
    cursor->overrun |= text.size == bytes.size;
    file_skip(cursor, text.size + 1);
    return cursor->overrun ? TEXT("") : text;
}

bool file_expect(struct file_cursor *cursor, const char *tag)
{
    struct file_cursor ahead = *cursor;
    if (!text_is(file_take_string(&ahead), tag))
        return false;
    *cursor = ahead;
    return true;
}

void dat_report(struct dat *dat, const char *kind, cpu_id cpu, uint64_t offset, const char *format,
                ...)
{
    struct buffer detail = {0};
    buffer_printf(&detail, "at byte %" PRIu64 ": ", offset);
    va_list args;
    va_start(args, format);
    buffer_vprintf(&detail, format, args);
    va_end(args);
    dat->sink->add_problem(dat->sink, &(struct problem_report){kind, SEVERITY_DAMAGE, NO_TIME, cpu,
                                                               1, buffer_string(&detail)});
    if (dat->damage_reports++ == 0)
        error_set(&dat->first_damage, "%s", buffer_string(&detail));
    buffer_finish(&detail);
}

struct dat_buffer *dat_add_buffer(struct dat *dat, struct text name, uint64_t section)
{
    if (dat->buffers.count == MAX_BUFFERS) {
        dat_report(dat, "too_many_buffers", NO_ID, section,
                   "buffers after the first %d are left out", MAX_BUFFERS);
        return NULL;
    }
    array_push(&dat->buffers, (struct dat_buffer){.name = arena_copy(&dat->arena, name),
                                                  .section = section,
                                                  .page_size = dat->page.size});
    return array_last(&dat->buffers);
}

void dat_add_cpu(struct dat *dat, struct dat_buffer *buffer, uint64_t cpu, uint64_t offset,
                 uint64_t size)
{
    if (size == 0)
        return;
    if (cpu >= MAX_CPUS || buffer->cpus.count == MAX_CPUS)
        dat_report(dat, "bad_cpu", NO_ID, offset,
                   "this data is for CPU %" PRIu64 ", and the limit is %d CPUs", cpu, MAX_CPUS);
    else
        array_push(&buffer->cpus, (struct dat_cpu){(cpu_id)cpu, offset, size});
}

static int by_offset(const void *left, const void *right)
{
    const struct dat_cpu *a = *(struct dat_cpu *const *)left, *b = *(struct dat_cpu *const *)right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(b->cpu, a->cpu);
}

void dat_separate_cpus(struct dat *dat)
{
    ARRAY(struct dat_cpu *) places = {0};
    array_each(buffer, &dat->buffers)
        array_each(place, &buffer->cpus)
            array_push(&places, place);
    array_sort(&places, by_offset);
    for (size_t i = 1; i < places.count; i++) {
        struct dat_cpu *place = places.items[i - 1];
        const struct dat_cpu *next = places.items[i];
        if (place->size <= next->offset - place->offset)
            continue;
        dat_report(dat, "bad_cpu", place->cpu, place->offset,
                   "this CPU's %" PRIu64 " bytes run into CPU %u's, which start at byte %" PRIu64,
                   place->size, next->cpu, next->offset);
        place->size = next->offset - place->offset;
    }
    array_finish(&places);
}

struct byte_cursor dat_read_section(struct dat *dat, enum section_id id, struct buffer *storage)
{
    struct error error;
    if (!extent_read(&dat->reader, dat->sections[id], storage, &error))
        dat_report(dat, "bad_section", NO_ID, dat->sections[id].offset, "section %u: %s", id,
                   error.text);
    return (struct byte_cursor){.bytes = buffer_bytes(storage), .order = dat->page.abi.order};
}

bool is_page_size(uint64_t size)
{
    return size >= MIN_PAGE_SIZE && size <= MAX_PAGE_SIZE && size % 4 == 0;
}
