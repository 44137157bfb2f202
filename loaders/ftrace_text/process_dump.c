#include "loaders/ftrace_text/process_dump.h"

#include "base/scan.h"
#include "loaders/common/metadata_records.h"

/* Between a process's PPID and its NAME: VSZ, RSS, WCHAN, PC and S. */
enum {
    UNUSED_COLUMNS = 5
};

static struct text take_column(struct text *rest)
{
    struct text column = scan_word(rest);
    scan_spaces(rest);
    return column;
}

static bool take_id(struct text *rest, int64_t *id)
{
    return scan_count(rest, id) && (scan_spaces(rest) || rest->size == 0);
}

/* ps shows a kernel thread's name in brackets, and the trace has it without. */
static void put_process(int64_t pid, int64_t parent, struct text rest, struct sink *sink)
{
    for (size_t i = 0; i < UNUSED_COLUMNS; i++)
        take_column(&rest);
    struct text name = take_column(&rest);
    struct record record = process_record(NO_TIME, pid, 0);
    record.process.parent_pid = parent ? parent : NO_NUMBER;
    if (name.size && name.data[0] != '[')
        record.process.name = sink->add_string(sink, name);
    sink->put(sink, &record, 1);
}

static void put_thread(int64_t pid, int64_t tid, struct text name, struct sink *sink)
{
    struct record record =
        thread_record(NO_TIME, pid, tid, text_is(name, "<...>") ? TEXT("") : name);
    sink->put(sink, &record, 1);
}

bool process_dump_read(enum dump_part *part, struct text line, struct sink *sink)
{
    if (text_is(line, PROCESS_DUMP_TITLE)) {
        *part = DUMP_BEGUN;
        return true;
    }
    if (*part == DUMP_NONE)
        return false;
    if (text_is(take_column(&line), "USER")) {
        *part = text_contains(line, TEXT(" TID ")) ? DUMP_THREADS : DUMP_PROCESSES;
        return true;
    }
    int64_t pid, other;
    if (*part == DUMP_BEGUN || !take_id(&line, &pid) || !take_id(&line, &other))
        return false;
    if (pid && *part == DUMP_PROCESSES)
        put_process(pid, other, line, sink);
    else if (pid && other)
        put_thread(pid, other, line, sink);
    return true;
}
