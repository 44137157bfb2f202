/* What the flags of `trace-cmd report` add to its events: -w, --boundary and --debug. */
#pragma once

#include "base/text.h"

/* Zeroed, it has seen nothing. */
struct report_extras {
    bool has_offsets; /* each event ends with its place in its page */
};

/* Whether the line, which is trimmed, is one that they add. */
bool report_extras_read(struct report_extras *extras, struct text line);
/* Takes what they add off the end of an event's line. */
void report_extras_strip(const struct report_extras *extras, struct text *line);
