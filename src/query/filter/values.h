/* Whether a trace has anything that one value of a term could match. */
#pragma once

#include "query/filter/filter.h"
#include "query/trace.h"

/* If not, the error says so and suggests what was meant. The term's negation is left aside. Where
 * finding out would take long, the answer is yes. */
bool trace_has_value(struct trace *trace, const struct term *term, const struct literal *value,
                     struct error *error);
