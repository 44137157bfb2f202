/* One row for each life of a thread. */
#pragma once

#include "analysis/table.h"
#include "query/trace.h"

struct table list_threads(const struct trace *trace);
