/* A temporary file that only grows. It is made when it is first written to. */
#pragma once

#include "base/file.h"

struct scratch {
    struct folder folder;
    struct file file;
    uint64_t size; /* with any bytes that could not be written */
};

static inline struct scratch scratch_in(struct folder folder)
{
    return (struct scratch){folder, NO_FILE, 0};
}

bool scratch_append(struct scratch *scratch, struct bytes bytes, struct error *error);
/* As file_read(), but it fails with fewer than `least` bytes. */
bool scratch_read(const struct scratch *scratch, uint64_t offset, size_t least, size_t most,
                  struct buffer *out, struct error *error);
void scratch_finish(struct scratch *scratch);
