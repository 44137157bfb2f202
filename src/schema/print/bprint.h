/* The bprint event of trace_printk: the address of a format, and its arguments packed in a row. */
#pragma once

#include "schema/print/plan.h"

/* False for any other type. */
bool bprint_plan(const struct event_type *type, struct print_plan *plan);

void bprint_print(const struct print_plan *plan, const struct print_input *input,
                  struct buffer *out);
