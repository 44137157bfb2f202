/* The description of each file of a trace, for people. */
#pragma once

#include <stdio.h>

#include "analysis/info/file_counts.h"

void print_info(FILE *out, struct scope scope, const struct trace_counts *counts);
