/* Merges ordered streams by time into batches. */
#pragma once

#include "base/job.h"
#include "ingest/pipeline/batch_queue.h"

struct merger {
    struct batch_queue *queue;
    struct progress *progress;
    uint64_t source_size, bytes_read;
    unsigned done_before; /* the percentage that was reached before merging began */
    uint32_t extents;     /* handed on so far, which is the id of the next one */
    bool stop;            /* the store cannot go on */
};

/* Whether it has been cancelled or stopped, which ends a run early. */
bool merger_must_stop(const struct merger *merger);
void merger_run(struct merger *merger, struct stream *const *streams, size_t count);

/* Gives the extent its id. Batches carry extents to the store in that order. */
uint32_t merger_add_extent(struct merger *merger, struct extent extent, uint32_t buffer);
