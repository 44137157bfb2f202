/* What an expression becomes under %s. */
#pragma once

#include "schema/print/expression.h"

/* An integer is taken as the address of one of the kernel's strings. Returns whether it wrote
 * words, rather than nothing or a number for which it has none. */
bool render_string(const struct expression *expression, const struct print_input *input,
                   struct buffer *out);

/* Whether render_string can look up an address. */
bool render_needs_strings(const struct expression *expression);
