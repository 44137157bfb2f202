/* Whether a filter can match the kinds of row that a subcommand or a view reads. */
#pragma once

#include "query/scope.h"

enum row_kinds {
    ROWS_EVENTS = 1 << 0,
    ROWS_SAMPLES = 1 << 1,
    ROWS_SLICES = 1 << 2,
    ROWS_SPANS = 1 << 3,
    ROWS_RUNS = 1 << 4,
    ROWS_STATES = 1 << 5,
    ROWS_WAITS = 1 << 6, /* for a CPU */
    ROWS_VALUES = 1 << 7,
    ROWS_ANY = (1 << 8) - 1
};

/* Fails if the filter asks for something that no such row has, whichever thread or machine it
 * belongs to. The error names the term, and `error_at`, which may be NULL, is where that starts. */
bool scope_check_rows(struct scope scope, enum row_kinds kinds, struct error *error,
                      size_t *error_at);
