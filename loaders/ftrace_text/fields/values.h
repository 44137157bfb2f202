/* The ways in which the kernel and trace-cmd print one value. Each function that fails takes
 * nothing. */
#pragma once

#include "base/text.h"

/* A function, with whatever the options add: "step.part.0+0x1d/0x40 [module] <ffffffffc0a1001d>".
 * `name` is without those. */
bool take_symbol(struct text *rest, struct text *name);

/* A string in quotes. Nothing is escaped in it, so it ends at the first quote after which the text
 * ends or a further field starts, whose name is followed by `sign`. */
bool take_quoted(struct text *rest, char sign, struct text *string);

/* "ARRAY[2a, 00, 00, 00]", as `trace-cmd report -R` prints the bytes of `count` longs. */
bool take_longs(struct text *rest, size_t count, uint64_t *longs);
