/* The kernel's vocabulary in print formats: macros such as __print_flags, and bare names. */
#pragma once

#include "schema/print/parser.h"

/* The next token is a name. A call of any other function fails, as its code is not in the trace. */
const struct expression *parse_macro_or_name(struct parser *parser);
