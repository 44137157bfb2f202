/* From a name on the command line to a source that a loader can read. */
#pragma once

#include "base/job.h"
#include "loaders/loader.h"

struct input {
    struct file file;
    uint64_t size;     /* 0 for a stream: a pipe, a device, or a file such as those of tracefs */
    uint64_t identity; /* of a file that is no stream: it changes whenever the content may have */
};

/* "-" is standard input. */
bool input_open(struct input *input, const char *path, struct error *error);

/* A source and the loader that reads it. */
struct loadable {
    struct source source;
    const struct loader *loader;
    struct error damage; /* what went wrong in unpacking, if `source.damage` points here */
};

/* A stream, or a packed file, is first copied to a new file at `spool_path`. The caller closes
 * `loadable->source.file`, whether this succeeds or not. */
bool input_prepare(const struct input *input, const char *spool_path, struct progress *progress,
                   struct loadable *loadable, struct error *error);
