/* Opens files one after another on a thread of its own: from the cache, or by indexing them. */
#pragma once

#include "ingest/ingest.h"
#include "loaders/input.h"
#include "query/decoder.h"
#include "store/cache.h"

struct opened_file {
    const char *path;
    struct input input;
    struct cache_entry entry;
    struct decoder *decoder;
    /* Under the opener's lock: */
    struct file source;  /* where payloads are read from, once there is a store */
    struct store *store; /* the latest; NULL before the first snapshot */
};

enum opener_stage {
    STAGE_WAITING,
    STAGE_UNPACKING,
    STAGE_INDEXING
};

struct opener {
    struct job job;
    struct ingest_watcher watcher;
    struct cache cache;
    struct opened_file *files;
    size_t file_count;

    pthread_mutex_t lock;
    uint64_t changes; /* counts the stores that have been handed over */
    atomic_size_t current;
    _Atomic enum opener_stage stage;

    /* Once the job is done: */
    bool failed;
    struct error error;
};

/* The paths are borrowed. The bell rings for each new store, and at the end. Snapshots are made
 * only if asked for. Finish the opener even if this fails. */
bool opener_start(struct opener *opener, const char *const *paths, size_t count, bool snapshots,
                  const struct bell *bell, struct error *error);
void opener_finish(struct opener *opener);
