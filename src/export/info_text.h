/* The description of each file of a trace, for people. */
#pragma once

#include <stdio.h>

#include "query/trace.h"

void print_info(FILE *out, const struct trace *trace);
