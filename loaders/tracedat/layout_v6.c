#include <inttypes.h>

#include "loaders/tracedat/layout.h"
#include "loaders/tracedat/options.h"

static void skip_sized(struct file_cursor *cursor, size_t size_size)
{
    file_skip(cursor, file_unsigned(cursor, size_size));
}

/* `budget` is how many more formats and systems the file may have. */
static void skip_formats(struct file_cursor *cursor, size_t *budget)
{
    for (uint64_t count = file_unsigned(cursor, 4); count > 0 && !cursor->overrun; count--) {
        skip_sized(cursor, 8);
        cursor->overrun |= --*budget == 0;
    }
}

static void skip_section(struct file_cursor *cursor, enum section_id id)
{
    size_t budget = MAX_FORMATS;
    if (id == SECTION_HEADERS) {
        for (int header = 0; header < 2; header++) {
            file_take_string(cursor);
            skip_sized(cursor, 8);
        }
    } else if (id == SECTION_FTRACE_FORMATS) {
        skip_formats(cursor, &budget);
    } else if (id == SECTION_EVENT_FORMATS) {
        for (uint64_t systems = file_unsigned(cursor, 4); systems > 0 && !cursor->overrun;
             systems--) {
            file_take_string(cursor);
            cursor->overrun |= --budget == 0;
            skip_formats(cursor, &budget);
        }
    } else {
        skip_sized(cursor, id == SECTION_CMDLINES ? 8 : 4);
    }
}

static bool locate_sections(struct file_cursor *cursor, struct error *error)
{
    static const char *const names[] = {"page header",    "ftrace formats", "event formats",
                                        "kernel symbols", "printk formats", "command lines"};
    for (enum section_id id = SECTION_HEADERS; id <= SECTION_CMDLINES; id++) {
        uint64_t start = cursor->at;
        skip_section(cursor, id);
        if (cursor->overrun || cursor->at - start > EXTENT_LIMIT)
            return FAIL(
                error,
                "it is cut short or damaged before any events: in the %s, from byte %" PRIu64,
                names[id - SECTION_HEADERS], start);
        cursor->dat->sections[id] = (struct extent){start, (uint32_t)(cursor->at - start),
                                                    (uint32_t)(cursor->at - start), CODEC_NONE};
    }
    return true;
}

static void read_options(struct file_cursor *cursor)
{
    struct dat *dat = cursor->dat;
    if (!file_expect(cursor, "options  "))
        return;
    for (enum option_id id; (id = (enum option_id)file_unsigned(cursor, 2)) != OPTION_DONE;) {
        struct bytes data = file_take(cursor, file_unsigned(cursor, 4));
        cursor->overrun |= ++dat->options_read > MAX_OPTIONS;
        struct byte_cursor option = {.bytes = data, .order = dat->page.abi.order};
        uint64_t section = cursor_unsigned(&option, 8);
        struct text name = cursor_string(&option);
        if (id == OPTION_BUFFER && !option.overrun)
            dat_add_buffer(dat, name, section);
        else if (!cursor->overrun)
            options_apply(dat, id, data);
    }
}

/* Each buffer has its own options, a table of CPUs, and then its clock. */
static void read_buffer(struct dat *dat, size_t index, uint32_t cpus)
{
    struct file_cursor cursor = {dat, dat->buffers.items[index].section, false};
    read_options(&cursor);
    if (file_expect(&cursor, "latency  ")) {
        dat->has_latency_text = true;
        return;
    }
    if (!file_expect(&cursor, "flyrecord")) {
        dat_report(dat, "bad_section", NO_ID, cursor.at,
                   "expected \"flyrecord\" and a table of CPUs%s",
                   cursor.overrun ? ", but the file ends" : "");
        return;
    }
    struct dat_buffer *buffer = &dat->buffers.items[index];
    for (cpu_id cpu = 0; cpu < cpus; cpu++) {
        uint64_t offset = file_unsigned(&cursor, 8), size = file_unsigned(&cursor, 8);
        dat_add_cpu(dat, buffer, cpu, offset, size);
    }
    if (cursor.overrun)
        dat_report(dat, "cut_short", NO_ID, dat->source.size, "the file ends in its table of CPUs");
    if (dat->has_clock_after_table)
        buffer->clock =
            chosen_clock(dat, bytes_as_string(file_take(&cursor, file_unsigned(&cursor, 8))));
}

bool layout_read_v6(struct file_cursor *cursor, struct error *error)
{
    struct dat *dat = cursor->dat;
    if (!locate_sections(cursor, error))
        return false;
    uint32_t cpus = (uint32_t)file_unsigned(cursor, 4);
    if (cpus > MAX_CPUS)
        return FAIL(error, "it claims %u CPUs at byte %" PRIu64 ", and the limit is %d", cpus,
                    cursor->at - 4, MAX_CPUS);
    dat->cpus = cpus;
    dat_add_buffer(dat, TEXT(""), cursor->at);
    for (size_t index = 0; index < dat->buffers.count; index++)
        read_buffer(dat, index, cpus);
    return true;
}
