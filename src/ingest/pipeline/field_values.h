/* Reads out the fields that trackers ask for. That needs none of their state, so it can be done on
 * any thread, and spares the one that must take all events in order. */
#pragma once

#include "ingest/tracker.h"

/* Fills in the values of each record that is an event with a rule. */
void field_values_read(const struct bound_type *types, const struct record *records, size_t count,
                       struct field_values *values);
