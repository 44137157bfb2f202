#include "loaders/perfetto/ftrace/ftrace_table.h"

extern const char perfetto_ftrace_events[];

static void read_fields(struct text words, struct ftrace_entry *entry)
{
    for (size_t number = 1; words.size && number <= MAX_FTRACE_FIELDS; number++) {
        struct text kind = text_split(&words, ' '), name = text_split(&kind, ':');
        if (kind.size)
            entry->fields[number] = (struct ftrace_field){name, (enum ftrace_kind)kind.data[0]};
    }
}

/* By either. No event has the number 0 or an empty name. */
static bool find(uint32_t wanted_number, struct text wanted_name, struct ftrace_entry *entry)
{
    for (struct text lines = text_from(perfetto_ftrace_events); lines.size;) {
        struct text line = text_split(&lines, '\n');
        int64_t number;
        if (!text_to_integer(text_split(&line, ' '), &number))
            continue;
        struct text system = text_split(&line, ' '), name = text_split(&line, ' ');
        if (number == wanted_number || text_equal(name, wanted_name)) {
            *entry =
                (struct ftrace_entry){.number = (uint32_t)number, .system = system, .name = name};
            read_fields(line, entry);
            return true;
        }
    }
    return false;
}

bool ftrace_table_by_number(uint32_t number, struct ftrace_entry *entry)
{
    return find(number, TEXT(""), entry);
}

bool ftrace_table_by_name(struct text name, struct ftrace_entry *entry)
{
    return find(0, name, entry);
}
