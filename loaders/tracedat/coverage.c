#include "loaders/tracedat/coverage.h"

#include "loaders/common/stray_bytes.h"
#include "loaders/tracedat/file_cursor.h"
#include "loaders/tracedat/header.h"
#include "loaders/tracedat/sections.h"

enum {
    WINDOW_SIZE = 64 << 10,
    LAST_SECTION_ID = 255 /* with room for those to come */
};

static void check_metadata(struct dat *dat, enum section_id id)
{
    struct extent extent = dat->sections[id];
    for (uint64_t at = 0; at < extent.stored_size; at += WINDOW_SIZE) {
        struct file_cursor cursor = {dat, extent.offset + at, false};
        struct bytes window =
            file_take(&cursor, MIN(extent.stored_size - at, WINDOW_SIZE + ZEROED_BLOCK));
        size_t zeros = find_zeroed_block(window);
        if (zeros < window.size)
            fault_report(dat,
                         (struct fault){"zeroed_data",
                                        site_at(section_name(id), extent.offset + at + zeros),
                                        .mistake = MISTAKE_ZEROED},
                         "the %s section has zeros in place of some of its text", section_name(id));
        if (zeros < window.size || cursor.overrun)
            return;
    }
}

/* Padding up to a page boundary may follow pages, and the tables of version 6. */
static uint64_t pass_padding(struct dat *dat, uint64_t end)
{
    uint64_t padded = MIN(dat_align(dat, end), dat->source.size);
    struct file_cursor cursor = {dat, end, false};
    return end < padded && bytes_are_zero(file_take(&cursor, padded - end)) ? padded : end;
}

/* Of all that an offset leads to. */
static uint64_t find_end(struct dat *dat)
{
    uint64_t end = dat->sections_end, data_end = 0;
    array_each(text, &dat->texts)
        end = MAX(end, text->place.offset + text->place.size);
    array_each(buffer, &dat->buffers) {
        data_end = MAX(data_end, buffer->data_start);
        array_each(place, &buffer->cpus)
            data_end = MAX(data_end, place->offset + place->size);
    }
    return data_end > end ? pass_padding(dat, data_end) : end;
}

/* Nothing points at the strings, which trace-cmd writes last. */
static uint64_t pass_sections(struct dat *dat, uint64_t end)
{
    struct section section;
    for (size_t walked = 0;
         walked < MAX_SECTIONS && section_open(dat, end, &section) &&
         section.id != SECTION_OPTIONS && (unsigned)section.id <= LAST_SECTION_ID;
         walked++) {
        if (section.size > dat->source.size - section.body) {
            fault_report(dat,
                         (struct fault){"cut_short", site_at(NULL, dat->source.size), NULL,
                                        MISTAKE_CUT_SHORT, section_header_parts, section.offset},
                         "the file ends inside its last section");
            return dat->source.size;
        }
        end = section.body + section.size;
    }
    return end;
}

void coverage_check(struct dat *dat)
{
    /* The end of a damaged layout is not known. */
    bool knows_end = dat->damage_reports == 0;
    for (enum section_id id = SECTION_HEADERS; id <= SECTION_CMDLINES; id++)
        check_metadata(dat, id);
    if (!knows_end)
        return;
    uint64_t end = dat->version == 6 ? find_end(dat) : pass_sections(dat, find_end(dat));
    if (end < dat->source.size)
        fault_report(dat,
                     (struct fault){"trailing_data", site_at(NULL, end), "the end of the file",
                                    .mistake =
                                        "something was appended, the file was written over a "
                                        "longer one, or the table of CPUs leaves out the last"},
                     "%s", describe_trailing(&dat->source, end, TEXT(DAT_MAGIC)).text);
}
