/* Sources that grow: a file that is still being written, or a pipe, which is copied as it comes. */
#pragma once

#include "loaders/input/input.h"

/* As input_next(). It waits until enough has arrived to tell the format. */
bool follow_begin(struct input *input, struct folder folder, struct progress *progress,
                  struct loadable *loadable, struct error *error);
