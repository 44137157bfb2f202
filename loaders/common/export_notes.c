#include "loaders/common/export_notes.h"

#include "loaders/common/metadata_records.h"

static void state_thread(struct byte_cursor *cursor, struct sink *sink)
{
    nanos ts = (nanos)cursor_unsigned(cursor, 8);
    int64_t tid = (int64_t)cursor_unsigned(cursor, 8);
    int64_t pid = (int64_t)cursor_unsigned(cursor, 8);
    int64_t uid = (int64_t)cursor_unsigned(cursor, 8);
    struct record thread = thread_record(ts, pid, tid, cursor_string(cursor));
    struct record process = process_record(ts, pid, sink->add_string(sink, cursor_string(cursor)));
    thread.thread.uid = uid;
    if (!cursor->overrun)
        sink->put(sink, (struct record[]){thread, process}, 2);
}

void export_notes_apply(struct bytes notes, struct formats *formats)
{
    struct byte_cursor cursor = {.bytes = notes, .order = formats->abi.order};
    for (uint64_t count = cursor_unsigned(&cursor, 4); count > 0 && !cursor.overrun; count--) {
        struct format *format = formats_listed(formats, cursor_unsigned(&cursor, 2));
        struct text name = cursor_string(&cursor);
        if (format && name.size)
            format->true_name = name.data;
    }
    while (cursor_left(&cursor))
        state_thread(&cursor, formats->sink);
}
