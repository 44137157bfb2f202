/* Copies the traces of a stream, a packed file or an archive to disk, unpacked, so that payloads
 * can be found again. */
#pragma once

#include "loaders/input/input.h"

/* The file in an index's folder that holds such a copy: a new one, and the one that is there or
 * NO_FILE. */
bool spool_create(struct folder folder, struct file *file, struct error *error);
struct file spool_open(const char *folder);
/* Its path, for the caller to free. */
char *spool_path(const char *folder);

/* The input's file and `progress` are borrowed. */
struct spooler *spooler_create(const struct input *input, struct progress *progress);
/* Accepts NULL. */
void spooler_destroy(struct spooler *spooler);

/* As input_next(). The files that make up a folder's trace come last, as one. */
bool spooler_next(struct spooler *spooler, struct folder folder, struct loadable *loadable,
                  struct error *error);
