#include "support/dat_builder.h"

#include <zlib.h>
#include <zstd.h>

#include "support/testing.h"

enum {
    TICK_ID = 5,
    OPTIONS = 0,
    BUFFER = 3,
    TRACE_CLOCK = 4,
    FIRST_METADATA = 16,
    METADATA_SECTIONS = 6
};

#define TICK_FORMAT                                                        \
    "name: tick\nID: 5\nformat:\n"                                         \
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"           \
    "\tfield:int value;\toffset:8;\tsize:4;\tsigned:1;\n\n"                \
    "print fmt: \"value=%d\", REC->value\n"

static void patch(struct output *out, size_t at, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        out->bytes.data[at + (out->abi.order == ORDER_BIG ? size - 1 - i : i)] =
            (char)(value >> 8 * i);
}

void dat_patch(struct dat_file *file, size_t at, size_t size, uint64_t value)
{
    patch(&file->out, at, size, value);
}

void put_number(struct output *out, size_t size, uint64_t value)
{
    buffer_repeat(&out->bytes, 0, size);
    patch(out, out->bytes.size - size, size, value);
}

void put_record_header(struct output *out, uint32_t type_len, uint32_t delta)
{
    put_number(out, 4,
               out->abi.order == ORDER_BIG ? type_len << 27 | delta : delta << 5 | type_len);
}

void put_page_header(struct output *out, uint64_t time, uint64_t commit)
{
    put_number(out, 8, time);
    put_number(out, out->abi.long_size, commit);
}

static void put_string(struct output *out, const char *string)
{
    buffer_add(&out->bytes, (struct text){string, strlen(string) + 1});
}

static void put_sized(struct output *out, size_t size_size, struct text text)
{
    put_number(out, size_size, text.size);
    buffer_add(&out->bytes, text);
}

static void pad_to_page(struct output *out)
{
    buffer_repeat(&out->bytes, 0, -out->bytes.size % DAT_PAGE_SIZE);
}

/* Uses the content up. */
static void put_packed(struct output *out, enum codec codec, struct output *content)
{
    struct bytes plain = buffer_bytes(&content->bytes);
    uint8_t packed[1024];
    uLongf size = sizeof packed;
    if (codec == CODEC_ZSTD)
        size = ZSTD_compress(packed, sizeof packed, plain.data, plain.size, 1);
    if (codec == CODEC_ZLIB)
        assert_int_equal(compress(packed, &size, plain.data, plain.size), Z_OK);
    if (codec != CODEC_NONE) {
        put_number(out, 4, size);
        put_number(out, 4, plain.size);
    }
    buffer_add(&out->bytes,
               bytes_as_text(codec == CODEC_NONE ? plain : (struct bytes){packed, size}));
    buffer_finish(&content->bytes);
}

static struct output page_from(struct abi abi, uint64_t first_value)
{
    struct output page = {.abi = abi};
    put_page_header(&page, 1000 * first_value, (uint64_t)DAT_PAGE_EVENTS * DAT_RECORD_SIZE);
    for (uint64_t i = 0; i < DAT_PAGE_EVENTS; i++) {
        put_record_header(&page, 3, i ? 1000 : 0);
        put_number(&page, 2, TICK_ID);
        put_number(&page, 2, 0);
        put_number(&page, 4, 7);
        put_number(&page, 4, first_value + i);
    }
    pad_to_page(&page);
    return page;
}

static void put_cpus(struct dat_file *file, enum codec codec, size_t sizes[DAT_CPUS])
{
    struct output *out = &file->out;
    for (uint64_t cpu = 0; cpu < DAT_CPUS; cpu++) {
        pad_to_page(out);
        file->cpu_data[cpu] = out->bytes.size;
        if (codec != CODEC_NONE)
            put_number(out, 4, DAT_PAGES);
        for (uint64_t i = 0; i < DAT_PAGES; i++) {
            struct output page = page_from(out->abi, (i * DAT_CPUS + cpu) * DAT_PAGE_EVENTS + 1);
            put_packed(out, codec, &page);
        }
        sizes[cpu] = out->bytes.size - file->cpu_data[cpu];
    }
}

/* In the order of version 6: headers, two kinds of formats, symbols, printk formats, cmdlines. */
static struct output metadata(struct abi abi, size_t index)
{
    struct output out = {.abi = abi};
    if (index == 0) {
        char *header =
            string_printf("\tfield: local_t commit;\toffset:8;\tsize:%u;\n", abi.long_size);
        put_string(&out, "header_page");
        put_sized(&out, 8, text_from(header));
        put_string(&out, "header_event");
        put_sized(&out, 8, TEXT(""));
        free(header);
    } else if (index == 2) {
        put_number(&out, 4, 1);
        put_string(&out, "test");
        put_number(&out, 4, 1);
        put_sized(&out, 8, TEXT(TICK_FORMAT));
    } else if (index == 5) {
        put_sized(&out, 8, TEXT("7 saved\n"));
    } else {
        put_number(&out, 4, 0);
    }
    return out;
}

static void put_options(struct output *out, const struct dat_plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(plan->options) && plan->options[i].id; i++) {
        put_number(out, 2, plan->options[i].id);
        put_sized(out, 4, plan->options[i].data);
    }
}

static void put_v6(struct dat_file *file, const struct dat_plan *plan, const char *clock)
{
    struct output *out = &file->out;
    for (size_t i = 0; i < METADATA_SECTIONS; i++) {
        struct output content = metadata(out->abi, i);
        put_packed(out, CODEC_NONE, &content);
    }
    put_number(out, 4, DAT_CPUS);
    put_string(out, "options  ");
    put_options(out, plan);
    put_number(out, 2, TRACE_CLOCK);
    put_sized(out, 4, TEXT(""));
    put_number(out, 2, 0);
    put_string(out, "flyrecord");
    for (size_t cpu = 0; cpu < DAT_CPUS; cpu++) {
        file->cpu_entries[cpu] = out->bytes.size;
        buffer_repeat(&out->bytes, 0, 16);
    }
    char *clocks = string_printf("global [%s] boot", clock);
    put_sized(out, 8, text_from(clocks));
    free(clocks);

    size_t sizes[DAT_CPUS];
    put_cpus(file, CODEC_NONE, sizes);
    for (size_t cpu = 0; cpu < DAT_CPUS; cpu++) {
        patch(out, file->cpu_entries[cpu], 8, file->cpu_data[cpu]);
        patch(out, file->cpu_entries[cpu] + 8, 8, sizes[cpu]);
    }
}

static size_t begin_section(struct output *out, uint64_t id, enum codec codec)
{
    size_t section = out->bytes.size;
    put_number(out, 2, id);
    put_number(out, 2, codec != CODEC_NONE);
    buffer_repeat(&out->bytes, 0, 12);
    return section;
}

static void end_section(struct output *out, size_t section)
{
    patch(out, section + 8, 8, out->bytes.size - section - 16);
}

static void put_pointer_option(struct output *out, uint64_t id, uint64_t offset)
{
    put_number(out, 2, id);
    put_number(out, 4, 8);
    put_number(out, 8, offset);
}

static void put_buffer_option(struct dat_file *file, size_t section, const char *clock,
                              const size_t sizes[DAT_CPUS])
{
    struct output *out = &file->out;
    put_number(out, 2, BUFFER);
    put_number(out, 4, 0);
    size_t start = out->bytes.size;
    put_number(out, 8, section);
    put_string(out, "");
    put_string(out, clock);
    put_number(out, 4, DAT_PAGE_SIZE);
    put_number(out, 4, DAT_CPUS);
    for (size_t cpu = 0; cpu < DAT_CPUS; cpu++) {
        put_number(out, 4, cpu);
        file->cpu_entries[cpu] = out->bytes.size;
        put_number(out, 8, file->cpu_data[cpu]);
        put_number(out, 8, sizes[cpu]);
    }
    patch(out, start - 4, 4, out->bytes.size - start);
}

static void put_v7(struct dat_file *file, const struct dat_plan *plan, const char *clock)
{
    struct output *out = &file->out;
    put_string(out, plan->codec == CODEC_ZSTD   ? "zstd"
                    : plan->codec == CODEC_ZLIB ? "zlib"
                                                : "none");
    put_string(out, "");
    size_t options_pointer = out->bytes.size, sections[METADATA_SECTIONS], sizes[DAT_CPUS];
    put_number(out, 8, 0);
    for (size_t i = 0; i < METADATA_SECTIONS; i++) {
        struct output content = metadata(out->abi, i);
        sections[i] = begin_section(out, FIRST_METADATA + i, plan->codec);
        put_packed(out, plan->codec, &content);
        end_section(out, sections[i]);
    }
    size_t pages = begin_section(out, BUFFER, plan->codec);
    put_cpus(file, plan->codec, sizes);
    end_section(out, pages);

    size_t options = begin_section(out, OPTIONS, CODEC_NONE);
    patch(out, options_pointer, 8, options);
    put_options(out, plan);
    for (size_t i = 0; i < METADATA_SECTIONS; i++)
        put_pointer_option(out, FIRST_METADATA + i, sections[i]);
    put_buffer_option(file, pages, clock, sizes);
    put_pointer_option(out, OPTIONS, 0);
    end_section(out, options);
}

struct dat_file dat_build(const struct dat_plan *plan)
{
    struct dat_file file = {.out = {.abi = plan->abi}};
    buffer_printf(&file.out.bytes, "\x17\x08\x44tracing%d%c", plan->version, 0);
    put_number(&file.out, 1, plan->abi.order == ORDER_BIG);
    put_number(&file.out, 1, plan->abi.long_size);
    put_number(&file.out, 4, DAT_PAGE_SIZE);
    (plan->version == 6 ? put_v6 : put_v7)(&file, plan, plan->clock ? plan->clock : "local");
    return file;
}
