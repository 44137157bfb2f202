#include "loaders/ftrace_text/report_extras.h"

#include "base/memory.h"
#include "base/scan.h"

bool report_extras_read(struct report_extras *extras, struct text line)
{
    static const char *const starts[] = {"Average wakeup latency: ",
                                         "Maximum Latency: ",
                                         "Minimum Latency: ",
                                         "RT task timings:",
                                         "PADDING: ",
                                         "TIME EXTEND: ",
                                         "TIME STAMP: "};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(line, starts[i]))
            return true;
    if (!scan_past(&line, "CPU:") || !scan_digits(&line).size || !SCAN(&line, " [SUBBUFFER START]"))
        return false;
    extras->has_offsets = line.size > 0;
    return true;
}

/* Takes off the last word, if it has only these characters. */
static bool drop_word(struct text *line, const char *characters)
{
    size_t size = line->size;
    while (size && byte_is_in(line->data[size - 1], characters))
        size--;
    if (size == line->size || size == 0 || line->data[size - 1] != ' ')
        return false;
    line->size = size - 1;
    return true;
}

void report_extras_strip(const struct report_extras *extras, struct text *line)
{
    struct text start = *line;
    if (scan_suffix(&start, TEXT(" usecs")) && text_starts_with(start, "sched_switch:") &&
        drop_word(&start, "0123456789.") && scan_suffix(&start, TEXT(" Latency:")))
        *line = start;
    start = *line;
    if (extras->has_offsets && scan_suffix(&start, TEXT("]")) &&
        drop_word(&start, "[0123456789abcdefx:"))
        *line = text_trim(start);
}
