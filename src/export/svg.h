/* A flame as a picture with no script in it. Each type has a graph of its own, at full width. */
#pragma once

#include <stdio.h>

#include "analysis/flame.h"

/* `subject` says what the graph is of, as raw text. Write errors are left on `out`. */
void print_flame_svg(FILE *out, const struct flame *flame, struct text subject);
