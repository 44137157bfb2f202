/* The part of a trace that a result is about. */
#pragma once

#include "query/filter/filter.h"
#include "query/trace.h"

/* Both are borrowed. */
struct scope {
    struct trace *trace;
    struct filter *filter; /* NULL keeps everything */
    struct range range;
};

/* For each thread, whether it lived in the range and the filter keeps any of it. The caller frees
 * the array. NULL if the filter fails. */
bool *scope_threads(struct scope scope, struct error *error);
