#include <inttypes.h>

#include "loaders/tracedat/layout.h"
#include "loaders/tracedat/options.h"
#include "loaders/tracedat/recover.h"

enum {
    SECTION_COMPRESSED = 1,
    MAX_SECTIONS = 4096
};

struct section {
    uint64_t offset;
    enum section_id id;
    enum codec codec;
    uint64_t body, size; /* what follows its header */
};

static bool read_section_header(struct dat *dat, uint64_t offset, struct section *section)
{
    struct file_cursor cursor = {dat, offset, false};
    section->offset = offset;
    section->id = (enum section_id)file_unsigned(&cursor, 2);
    section->codec = file_unsigned(&cursor, 2) & SECTION_COMPRESSED ? dat->codec : CODEC_NONE;
    file_skip(&cursor, 4); /* its description */
    section->size = file_unsigned(&cursor, 8);
    section->body = cursor.at;
    return !cursor.overrun;
}

static struct extent content_of(struct dat *dat, struct section section)
{
    struct file_cursor cursor = {dat, section.body, false};
    if (section.codec == CODEC_NONE) {
        uint32_t size = (uint32_t)MIN(section.size, UINT32_MAX);
        return (struct extent){section.body, size, size, CODEC_NONE};
    }
    uint32_t stored_size = (uint32_t)file_unsigned(&cursor, 4),
             size = (uint32_t)file_unsigned(&cursor, 4);
    return (struct extent){cursor.at, stored_size, size, size ? section.codec : CODEC_NONE};
}

static bool find_section(struct dat *dat, uint64_t offset, enum section_id id,
                         struct section *section)
{
    if (!read_section_header(dat, offset, section))
        dat_report(dat, "cut_short", NO_ID, dat->source.size,
                   "the file ends, but section %u should be at byte %" PRIu64, id, offset);
    else if (section->id != id)
        dat_report(dat, "bad_section", NO_ID, offset, "expected section %u, and found %u", id,
                   section->id);
    else
        return true;
    return false;
}

static void add_buffer(struct dat *dat, struct byte_cursor option, uint64_t offset)
{
    uint64_t pages = cursor_unsigned(&option, 8);
    struct text name = cursor_string(&option), clock = cursor_string(&option);
    uint64_t page_size = cursor_unsigned(&option, 4), cpus = cursor_unsigned(&option, 4);
    if (option.overrun || cpus > cursor_left(&option) / 20 || !is_page_size(page_size)) {
        dat_report(dat, "bad_option", NO_ID, offset,
                   "a buffer of %" PRIu64 " CPUs, with pages of %" PRIu64
                   " bytes, in an option of %zu bytes",
                   cpus, page_size, option.bytes.size);
        return;
    }
    struct dat_buffer *buffer = dat_add_buffer(dat, name, pages);
    if (!buffer)
        return;
    struct section section;
    buffer->codec = find_section(dat, pages, SECTION_PAGES, &section) ? section.codec : dat->codec;
    buffer->clock = arena_copy(&dat->arena, clock);
    buffer->page_size = (uint32_t)page_size;
    while (cpus-- > 0) {
        uint64_t cpu = cursor_unsigned(&option, 4), start = cursor_unsigned(&option, 8),
                 size = cursor_unsigned(&option, 8);
        dat_add_cpu(dat, buffer, cpu, start, size);
    }
}

static bool holds_metadata(unsigned id)
{
    return id >= SECTION_HEADERS && id <= SECTION_CMDLINES;
}

/* False if the section breaks off before its last option, which points at the `next` one. */
static bool read_options(struct dat *dat, struct section options, uint64_t *next)
{
    struct buffer storage = {0};
    struct extent extent = content_of(dat, options);
    extent_read(&dat->reader, extent, &storage, &(struct error){0});
    struct byte_cursor cursor = {.bytes = buffer_bytes(&storage), .order = dat->page.abi.order};
    bool done = false;
    while (!done && ++dat->options_read <= MAX_OPTIONS) {
        uint64_t offset = extent.offset + (extent.codec == CODEC_NONE ? cursor.at : 0);
        enum option_id id = (enum option_id)cursor_unsigned(&cursor, 2);
        struct byte_cursor option = {.bytes = cursor_take(&cursor, cursor_unsigned(&cursor, 4)),
                                     .order = cursor.order};
        struct section section;
        if (cursor.overrun) {
            dat_report(dat, storage.size < extent.size ? "cut_short" : "bad_option", NO_ID, offset,
                       "the options break off");
            break;
        }
        done = id == OPTION_DONE;
        if (done)
            *next = cursor_unsigned(&option, 8);
        else if (id == OPTION_BUFFER)
            add_buffer(dat, option, offset);
        else if (!holds_metadata(id))
            options_apply(dat, id, option.bytes);
        else if (find_section(dat, cursor_unsigned(&option, 8), (enum section_id)id, &section))
            dat->sections[id] = content_of(dat, section);
    }
    buffer_finish(&storage);
    return done;
}

/* False if the chain is broken, so that options may be missing. */
static bool follow_options(struct dat *dat, uint64_t offset, struct map *visited)
{
    size_t damage = dat->damage_reports;
    struct section section;
    while (offset && visited->count < MAX_SECTIONS &&
           find_section(dat, offset, SECTION_OPTIONS, &section)) {
        map_put(visited, offset, 0);
        if (!read_options(dat, section, &offset))
            break;
        if (map_get(visited, offset) != NO_ID) {
            dat_report(dat, "bad_option", NO_ID, section.body + section.size - 8,
                       "the options point back at the section at byte %" PRIu64
                       ", and should end with 0",
                       offset);
            break;
        }
    }
    return dat->damage_reports == damage;
}

static bool is_described(const struct dat *dat, uint64_t section)
{
    array_each(buffer, &dat->buffers)
        if (buffer->section == section)
            return true;
    return false;
}

/* The table of CPUs is written last, so a file that is cut short has lost it. But sections lie end
 * to end, and so can be found without the options. */
static void walk_sections(struct dat *dat, uint64_t offset, struct map *visited)
{
    ARRAY(struct section) pages = {0};
    struct section section;
    for (size_t walked = 0; walked < MAX_SECTIONS && read_section_header(dat, offset, &section);
         walked++) {
        uint64_t left = dat->source.size - section.body;
        if (section.id == SECTION_PAGES)
            array_push(&pages, section);
        else if (holds_metadata(section.id) && dat->sections[section.id].size == 0 &&
                 section.size <= left)
            dat->sections[section.id] = content_of(dat, section);
        else if (section.id == SECTION_OPTIONS && section.size && section.size <= left &&
                 map_get(visited, offset) == NO_ID)
            read_options(dat, section, &(uint64_t){0});
        if (section.size == 0 || section.size >= left)
            break;
        offset = section.body + section.size;
    }
    /* A recorder that was killed leaves the size 0. */
    array_each(found, &pages)
        if (!is_described(dat, found->offset))
            recover_buffer(dat, found->offset, found->body, found->size ? found->size : UINT64_MAX,
                           found->codec);
    array_finish(&pages);
}

bool layout_read_v7(struct file_cursor *cursor, struct error *error)
{
    struct dat *dat = cursor->dat;
    struct text codec = arena_copy(&dat->arena, file_take_string(cursor));
    file_take_string(cursor); /* its version */
    uint64_t options = file_unsigned(cursor, 8);
    if (cursor->overrun)
        return FAIL(error, "it is cut short in its header");
    dat->codec = text_is(codec, "zstd")   ? CODEC_ZSTD
                 : text_is(codec, "zlib") ? CODEC_ZLIB
                                          : CODEC_NONE;
    if (dat->codec == CODEC_NONE && !text_is(codec, "none"))
        return FAIL(error, "it is compressed with '%.*s', and ttv reads zstd, zlib and none",
                    TEXT_ARGS(codec));
    dat->sink->add_fact(dat->sink, "compression", codec);

    struct map visited = {0};
    if (!follow_options(dat, options, &visited) || dat->buffers.count == 0)
        walk_sections(dat, cursor->at, &visited);
    map_finish(&visited);
    return true;
}
