#include "loaders/tracedat/cpu_table.h"

#include <inttypes.h>

#include "loaders/tracedat/fault.h"
#include "loaders/tracedat/file_cursor.h"

enum {
    SMALLEST_MACHINE_PAGE = 4096
};

enum entry_member {
    ENTRY_OFFSET = 0,
    ENTRY_SIZE = 8
};

#define MISTAKE_SIZE "the size is wrong: it is in bytes, and it is not the offset of the data's end"

struct owned_place {
    const struct dat_buffer *buffer;
    struct dat_cpu *place;
};

/* Without an entry that can be shown, the fault is put at the data. */
static struct fault entry_fault(const struct dat *dat, struct owned_place owned,
                                enum entry_member member, const char *kind, const char *expected,
                                const char *mistake)
{
    static const struct part parts[] = {
        {4, "CPU"}, {8, "offset of its data"}, {8, "size of its data"}, {0}};
    const struct dat_cpu *place = owned.place;
    struct site site =
        cpu_site(owned.buffer, place->cpu, place->entry ? place->entry + member : place->offset);
    if (!place->entry)
        return (struct fault){kind, site, expected, mistake, NULL, 0};
    if (dat->version == 6)
        return (struct fault){kind, site, expected, mistake, parts + 1, place->entry};
    site.section = section_name(SECTION_OPTIONS);
    return (struct fault){kind, site, expected, mistake, parts, place->entry - 4};
}

static const char *offset_mistake(uint64_t offset, uint64_t repaired)
{
    return swap_bytes(offset, 8) == repaired ? MISTAKE_BYTE_ORDER
           : offset < repaired
               ? "the offset leaves out the padding up to a page boundary, or does not count from "
                 "the start of the file"
               : "the offset was not filled in again once the data had its place";
}

static bool is_blank(struct dat *dat, uint64_t offset)
{
    struct file_cursor cursor = {dat, offset, false};
    uint64_t time = file_unsigned(&cursor, 8);
    return (time | file_unsigned(&cursor, 8)) == 0 && !cursor.overrun;
}

/* Where a wrong offset points, or NULL. `repaired` is where the data starts if it follows that of
 * the CPU before. An offset past the end is right, and the file cut short, unless the data fits
 * there.
 */
static const char *misplacement(struct dat *dat, struct owned_place owned, uint64_t repaired)
{
    uint64_t offset = owned.place->offset, file_size = dat->source.size;
    if (offset >= file_size)
        return repaired < file_size && owned.place->size <= file_size - repaired
                   ? "past the file's end"
                   : NULL;
    if (offset < dat->header_size ||
        (offset >= owned.buffer->section && offset < owned.buffer->data_start))
        return "among the file's headers";
    return offset < repaired && offset % dat->alignment && is_blank(dat, offset)
               ? "in the padding before a page"
               : NULL;
}

static void check_offset(struct dat *dat, struct owned_place owned, uint64_t repaired)
{
    struct dat_cpu *place = owned.place;
    const char *where = misplacement(dat, owned, repaired);
    place->is_misplaced = where != NULL;
    if (where)
        fault_report(dat,
                     entry_fault(dat, owned, ENTRY_OFFSET, "bad_cpu_offset",
                                 phrase("a page boundary within the file's %" PRIu64
                                        " bytes; the first that is free is %" PRIu64,
                                        dat->source.size, repaired)
                                     .text,
                                 offset_mistake(place->offset, repaired)),
                     "the offset of CPU %u's data is %" PRIu64 ", %s", place->cpu, place->offset,
                     where);
}

static void check_size(struct dat *dat, struct owned_place owned)
{
    struct dat_cpu *place = owned.place;
    uint64_t end = owned.buffer->data_end;
    if (place->offset < end && place->size > dat->source.size - place->offset) {
        fault_report(
            dat,
            entry_fault(
                dat, owned, ENTRY_SIZE, "bad_cpu_size",
                phrase("at most %" PRIu64 ", where its section ends", end - place->offset).text,
                swap_bytes(place->size, 8) <= end - place->offset ? MISTAKE_BYTE_ORDER
                                                                  : MISTAKE_SIZE),
            "CPU %u's data is said to have %" PRIu64 " bytes, which pass the file's end",
            place->cpu, place->size);
        place->size = end - place->offset;
    }
}

static void check_alignment(struct dat *dat, struct owned_place owned)
{
    const struct dat_cpu *place = owned.place;
    if (!place->entry || owned.buffer->codec != CODEC_NONE)
        return;
    if (place->offset % dat->alignment && place->offset % SMALLEST_MACHINE_PAGE)
        fault_advise(dat, SEVERITY_DAMAGE,
                     entry_fault(dat, owned, ENTRY_OFFSET, "unaligned_cpu",
                                 phrase("a multiple of the page size, %u", dat->alignment).text,
                                 "the padding before the CPU's first page is missing"),
                     "the offset of CPU %u's data is %" PRIu64 ", which is not a page boundary",
                     place->cpu, place->offset);
    if (place->size % owned.buffer->page_size)
        fault_advise(dat, SEVERITY_NOTE,
                     entry_fault(dat, owned, ENTRY_SIZE, "partial_page",
                                 phrase("whole pages of %u bytes", owned.buffer->page_size).text,
                                 "the last page is not filled up with zeroes"),
                     "CPU %u's data has %" PRIu64 " bytes", place->cpu, place->size);
}

static void check_entries(struct dat *dat, struct dat_buffer *buffer)
{
    uint64_t free_from = buffer->data_start;
    array_each(place, &buffer->cpus) {
        if (!place->entry)
            continue;
        uint64_t repaired = dat_align(dat, free_from);
        check_offset(dat, (struct owned_place){buffer, place}, repaired);
        if (!place->is_misplaced)
            check_size(dat, (struct owned_place){buffer, place});
        free_from = MIN(place->is_misplaced ? repaired : place->offset, dat->source.size) +
                    MIN(place->size, dat->source.size);
    }
}

static int by_offset(const void *left, const void *right)
{
    const struct dat_cpu *a = ((const struct owned_place *)left)->place,
                         *b = ((const struct owned_place *)right)->place;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(b->cpu, a->cpu);
}

static void separate(struct dat *dat, struct owned_place owned, const struct dat_cpu *next)
{
    struct dat_cpu *place = owned.place;
    uint64_t room = next->offset - place->offset;
    if (place->size <= room)
        return;
    fault_report(dat,
                 room ? entry_fault(dat, owned, ENTRY_SIZE, "bad_cpu_size",
                                    phrase("at most %" PRIu64, room).text, MISTAKE_SIZE)
                      : entry_fault(dat, owned, ENTRY_OFFSET, "bad_cpu_offset",
                                    "pages of its own for each CPU",
                                    "the offset is not moved on from one CPU to the next"),
                 "CPU %u's %" PRIu64 " bytes run into CPU %u's, which start at byte %" PRIu64,
                 place->cpu, place->size, next->cpu, next->offset);
    place->size = room;
}

/* An entry of zeros says that a CPU has no data, so its pages show only as lying between others'.
 */
static void check_unlisted(struct dat *dat, const struct dat_buffer *buffer, uint64_t from,
                           uint64_t to)
{
    from = dat_align(dat, MAX(from, buffer->data_start));
    if (from < to && to - from >= MIN_PAGE_SIZE && !dat->damage_reports &&
        file_unsigned(&(struct file_cursor){dat, from + 8, false},
                      8)) /* a commit, or a chunk's size */
        fault_report(dat,
                     (struct fault){"unlisted_data", cpu_site(buffer, NO_ID, from),
                                    "padding, or an entry for this data in the table of CPUs",
                                    .mistake = "a CPU's entry is missing or zeroed, or its size is "
                                               "too small"},
                     "the data from here to byte %" PRIu64 " is no CPU's, and is left out", to);
}

void cpu_table_check(struct dat *dat)
{
    ARRAY(struct owned_place) places = {0};
    array_each(buffer, &dat->buffers) {
        check_entries(dat, buffer);
        array_each(place, &buffer->cpus)
            if (!place->is_misplaced)
                array_push(&places, (struct owned_place){buffer, place});
    }
    array_sort(&places, by_offset);
    for (size_t i = 1; i < places.count; i++)
        separate(dat, places.items[i - 1], places.items[i].place);
    uint64_t end = 0;
    array_each(owned, &places) {
        check_alignment(dat, *owned);
        check_unlisted(dat, owned->buffer, end, owned->place->offset);
        end = owned->place->offset + owned->place->size;
    }
    array_each(buffer, &dat->buffers) {
        end = 0;
        array_each(place, &buffer->cpus)
            end = MAX(end, place->offset + place->size);
        check_unlisted(dat, buffer, end, buffer->data_end);
    }
    array_finish(&places);
}
