/* Asynchronous slices nest by their keys, and there may be millions of keys. So a key borrows a
 * track while it has a slice open, from a pool of tracks that look alike. */
#pragma once

#include "ingest/tracker.h"

/* The track that the key has, or NO_ID. */
track_id async_tracks_find(const struct ingest *ingest, uint64_t key);
/* The same, or else one that is like `model` and free. NO_ID if there are too many. */
track_id async_tracks_borrow(struct ingest *ingest, track_id model, uint64_t key);
void async_tracks_return(struct ingest *ingest, uint64_t key);
