/* What to offer someone who asked for a name that no event or slice has. */
#pragma once

#include "base/buffer.h"
#include "query/trace/trace.h"

/* Appends a few names that do occur, in quotes, the most like `typed` first. */
void suggest_names(const struct trace *trace, struct text typed, struct buffer *out);
