/* What the spans of each rule took: in sum, and for each value of a key. */
#pragma once

#include "analysis/table.h"
#include "query/scope.h"

/* Fails if the scope can hold no spans, with notes on events that could not be paired. */
bool spans_check_scope(struct scope scope, struct buffer *notes, struct error *error);

/* SQL that gives a row for each value of an argument, and a column for each rule. A zeroed one is
 * empty. Its names are borrowed from the trace and from `key`. */
struct span_pivot {
    ARRAY(struct column) columns;
    struct buffer query;
};

/* The rows are in the order of the key, or with `sort`, of that column, largest first. The one
 * for spans without the argument has a NULL key. Fails if no span has it, or there is no such
 * column. */
bool span_pivot_init(struct span_pivot *pivot, struct trace *trace, const char *key,
                     const char *sort, struct error *error);
void span_pivot_finish(struct span_pivot *pivot);
