/* Bundles of kernel events: each is a stretch of one CPU's ring buffer. */
#pragma once

#include "loaders/perfetto/decoder.h"

void bundles_init(struct decoder *decoder);
void bundles_finish(struct decoder *decoder);
void bundles_add(struct decoder *decoder, const Pb__Bundle *bundle);
/* Ends the load: see the sink's `merge`. */
bool bundles_merge(struct decoder *decoder, struct error *error);
