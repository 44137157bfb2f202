/* Takes batches of merged records through the stages that follow reading. Each stage does one batch
 * at a time, in order, on whichever thread is free. So the work evens out over the cores, whether
 * reading or interpreting is the slower, and the result is the same with any number of them. */
#pragma once

#include <pthread.h>

#include "base/array.h"
#include "base/pool.h"
#include "ingest/pipeline/declarations.h"
#include "ingest/pipeline/event_log.h"

enum {
    BATCH_RECORDS = 2048,
    QUEUED_BATCHES = 8
};

struct new_extent {
    struct extent extent;
    uint32_t buffer;
};

/* Self-contained: its records' data lies in `bytes`. */
struct batch {
    _Alignas(CACHE_LINE) struct record records[BATCH_RECORDS];
    struct field_values values[BATCH_RECORDS];
    size_t count;
    struct buffer bytes;
    ARRAY(struct new_extent) extents; /* that its records are the first to refer to */
    struct declarations declarations;
    struct logged_event events[BATCH_RECORDS];
    size_t event_count;
    struct task preparation;
    struct batch_handler *handler;
};

enum batch_stage {
    BATCH_INTERPRET,
    BATCH_LIST,
    BATCH_STAGES
};

struct batch_handler {
    /* Before the stages, on any thread, and perhaps for several batches at once. */
    void (*prepare)(struct batch_handler *handler, struct batch *batch);
    void (*run)(struct batch_handler *handler, enum batch_stage stage, struct batch *batch);
    /* On the sender's thread. It may drain the queue. */
    void (*after_send)(struct batch_handler *handler, size_t records);
};

/* `threads` counts the caller's, which alone may use the queue. */
struct batch_queue *batch_queue_create(struct batch_handler *handler, unsigned threads);
void batch_queue_destroy(struct batch_queue *queue);
/* It has the threads that the stages do not need. If those are few, the stages' threads help. */
struct pool *batch_queue_pool(struct batch_queue *queue);

/* The batch to fill. It stays the same until it is sent. */
struct batch *batch_queue_current(struct batch_queue *queue);
/* Returns the next batch, empty, as soon as there is one. */
struct batch *batch_queue_send(struct batch_queue *queue);
/* Returns when all that was sent has been through every stage, so that those are at rest. */
void batch_queue_drain(struct batch_queue *queue);
