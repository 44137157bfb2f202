/* A step of trace_create(): the machines, and their CPUs. */
#pragma once

#include "query/trace/trace.h"

/* Also decides which files give their scheduling. The CPUs' further parts are added too. */
void add_machines(struct trace *trace);
