/* Gives each end the latest begin that is open with its key, and never one from before a gap that
 * could have hidden another. */
#pragma once

#include "query/spans/edges.h"
#include "query/spans/losses.h"
#include "query/spans/span_writer.h"

/* Reads all the edges, unless it is cancelled. With `files_apart`, no span joins two files. */
void pair_edges(struct edges *edges, const struct losses *losses, bool files_apart,
                struct span_writer *span_writer);
