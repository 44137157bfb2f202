/* The output of `ps`, which supplies the pids and uids that kernel events lack. */
#pragma once

#include "query/trace/trace.h"

/* Columns are found by their header; without one they are pid, tid, uid and name. The names point
 * into the text. */
bool listing_parse(struct thread_listing *listing, struct text text, struct error *error);

/* While a trace is being made: completes the threads and processes of its latest file. What the
 * trace itself shows is never overruled. */
void listing_apply(const struct thread_listing *listing, struct trace *trace,
                   const struct trace_file *file);
