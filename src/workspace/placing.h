/* Puts files on one time axis, each by its most trusted tie to another. */
#pragma once

#include "query/align/alignment.h"

/* Sets each file's tie and offset. Their indexes and machines must be set. */
void place_files(const struct alignment *alignment, bool by_clocks, struct trace_file *files,
                 size_t count);
