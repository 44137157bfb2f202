/* A step of trace_create(): the threads and processes, each once however many files know it. */
#pragma once

#include "query/trace/trace.h"

/* After the machines. It gives each file its maps of ids. The threads' further parts hold only what
 * is their own. */
void merge_threads(struct trace *trace);
