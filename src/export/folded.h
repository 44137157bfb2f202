/* A flame as text: a line or a row for each stack that has weight of its own. */
#pragma once

#include "analysis/flame.h"
#include "export/table_printer.h"

/* FORMAT_TABLE gives "type;outer;inner WEIGHT", as flame graph tools read it. */
void print_folded(FILE *out, enum table_format format, const struct flame *flame);
