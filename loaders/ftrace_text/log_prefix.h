/* What a console, dmesg, a logger or a terminal program puts before each line of the kernel's. */
#pragma once

#include "base/text.h"

/* Takes all such parts off the line, and the one space after each. False if it has none. */
bool take_log_prefix(struct text *line);

/* Most lines of a trace start with a space, and no prefix does. */
static inline bool strip_log_prefix(struct text *line)
{
    return line->size && line->data[0] != ' ' && take_log_prefix(line);
}
