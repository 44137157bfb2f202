/* An event that is enabled in several buffers is written to each. Trackers must see it once. */
#pragma once

#include "ingest/tracker.h"

/* Whether the last event of this type on this CPU was the same one, just now, in another buffer. */
bool duplicates_is_copy(struct ingest *ingest, const struct event *event);
