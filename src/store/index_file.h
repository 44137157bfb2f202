/* The append-only file that holds a store's bulk data: its writing end. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/array.h"
#include "base/pool.h"
#include "base/scratch.h"
#include "store/image.h"

/* Several threads may append and read at once; all else is for one alone. The first failure is kept
 * and later writes are dropped, so callers check now and then. */
struct index_file {
    struct folder folder;
    struct file file; /* NO_FILE if it is opened for each use */
    bool holding;     /* what is appended now is for one image, and never reaches the file */

    pthread_mutex_t appending; /* for these two */
    uint64_t written;          /* bytes that are in the file, or on their way there */
    struct buffer pending;     /* those that follow them */

    struct pool *pool, *own_pool;
    /* The rest belongs to this task. To use it, hold `appending` and wait for the task. */
    struct task writing;
    struct buffer leaving;
    place leaving_at;
    struct scratch hashes;       /* 32 bits for each full page that is written, */
    struct buffer latest_hashes; /* but for the last few */
    uint64_t salt;               /* a hash of those */
    struct buffer last_page;     /* what is written of the next */
    atomic_bool failed;          /* set after `error` */
    struct error error;
};

/* Takes over the file, which is the columns of the folder. */
void index_file_init(struct index_file *index, struct file file, struct folder folder);
void index_file_finish(struct index_file *index);
/* For one of very many that are written at once: it keeps no descriptor, and gives no snapshot. */
void index_file_close_between_uses(struct index_file *index);
/* From now on a thread of its own checksums and writes the file. Nothing may be appending. */
void index_file_start_thread(struct index_file *index);
/* The same with a borrowed pool, until this is called with NULL. */
void index_file_use_pool(struct index_file *index, struct pool *pool);

place index_file_append(struct index_file *index, struct bytes bytes);
place index_file_append_block(struct index_file *index, const int64_t *values, uint32_t rows,
                              column_id columns);
/* For structs that readers use where they lie. */
place index_file_append_aligned(struct index_file *index, const void *items, size_t size);
/* Up to `size` bytes of what was appended earlier. */
void index_file_read(struct index_file *index, place at, size_t size, struct buffer *out);

/* Gives the index up, as a failed write does. */
void index_file_fail(struct index_file *index, const char *reason);

/* Ends the file with its checksums, and gives the salt that image_open() needs. */
uint64_t index_file_complete(struct index_file *index);

/* Starts to hold appends back. */
void index_file_hold(struct index_file *index);
/* Gives the image, and continues the file from where it was when holding began. */
bool index_file_release(struct index_file *index, struct image *image, struct error *error);
