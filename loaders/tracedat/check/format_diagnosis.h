/* Slips in the text of a format. */
#pragma once

#include "loaders/tracedat/check/fit.h"
#include "loaders/tracedat/format_sections.h"

/* For a payload with MISMATCH_FORMAT. It takes over the legend, which shows the record. */
void report_stray_field(struct format_sections *sections, const struct format *format,
                        size_t payload_size, struct legend legend);

/* Once the records have been read, and so the formats that they use have been parsed. */
void report_odd_formats(struct format_sections *sections);
