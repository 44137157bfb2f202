/* Copies a stream or a packed file to disk, unpacked, so that payloads can be found again. */
#pragma once

#include "loaders/input.h"

/* Takes the first trace of an archive. Nothing is written until a loader has recognised it. */
bool spool_input(const struct input *input, const char *path, struct progress *progress,
                 struct loadable *loadable, struct error *error);
