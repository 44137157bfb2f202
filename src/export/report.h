/* Events as text, a line each, in the columns of `trace-cmd report`. */
#pragma once

#include <stdio.h>

#include "query/event_filter/event_filter.h"
#include "query/scope.h"

struct report_style {
    bool nanoseconds;  /* else times are rounded to microseconds */
    bool plain_events; /* else function graph is a call tree */
};

/* Prints the events in the scope that `chosen` passes too. It stops at a write error, which is
 * left on `out`. False if a filter fails. */
bool print_report(FILE *out, struct scope scope, struct event_filter *chosen,
                  struct report_style style, unsigned threads, struct error *error);
