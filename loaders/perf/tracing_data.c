#include "loaders/perf/tracing_data.h"

#include "loaders/perf/features.h"
#include "loaders/perf/header.h"

#define MAGIC "\x17\x08\x44tracing"

static bool read_head(struct byte_cursor *cursor, struct abi *abi)
{
    if (!text_is(bytes_as_text(cursor_take(cursor, strlen(MAGIC))), MAGIC))
        return false;
    cursor_string(cursor); /* the version */
    cursor->order = abi->order = cursor_unsigned(cursor, 1) ? ORDER_BIG : ORDER_LITTLE;
    abi->long_size = cursor_unsigned(cursor, 1) == 4 ? 4 : 8;
    cursor_take(cursor, 4); /* the page size */
    for (int header = 0; header < 2; header++) {
        cursor_string(cursor);
        cursor_take(cursor, cursor_unsigned(cursor, 8));
    }
    return !cursor->overrun;
}

static void add_table(struct session *session, enum kernel_table table, struct byte_cursor *cursor,
                      uint64_t offset)
{
    uint32_t size = (uint32_t)cursor_take(cursor, cursor_unsigned(cursor, 4)).size;
    if (size)
        session->sink->add_table(
            session->sink, table,
            (struct extent){offset + cursor->at - size, size, size, .codec = CODEC_NONE}, 0);
}

void tracing_data_read(struct session *session, uint64_t offset, uint64_t size)
{
    if (session->tracing_data.size) /* the formats point into it */
        return;
    /* Of a file that is cut here, the formats before the cut still serve. */
    if (!session->source.growth)
        size = MIN(size, session->source.size - MIN(offset, session->source.size));
    section_read(session, offset, size, &session->tracing_data);
    struct byte_cursor cursor = {.bytes = buffer_bytes(&session->tracing_data)};
    feature_check_zeros(session, FEATURE_TRACING_DATA, cursor.bytes, offset);
    if (!read_head(&cursor, &session->formats.abi)) {
        report_damage(session->sink, "bad_section", offset,
                      "the formats of tracepoints should be here, in at most %d MiB",
                      MAX_SECTION_SIZE >> 20);
        return;
    }
    formats_list(&session->formats, FORMATS_OF_FTRACE, &cursor, offset);
    if (!cursor.overrun)
        formats_list(&session->formats, FORMATS_BY_SYSTEM, &cursor, offset);
    add_table(session, TABLE_SYMBOLS, &cursor, offset);
    add_table(session, TABLE_STRINGS, &cursor, offset);
}
