/* Reads a stream, a packed file or an archive, a member at a time. Anything else is one member. */
#pragma once

#include <locale.h>

#include "loaders/packings.h"

struct unpacker {
    struct packings packings;
    struct archive *archive;
    locale_t utf8; /* in another, libarchive gives no name where it cannot convert one */
    struct allowance allowance; /* for the members, with their holes */
    struct error trouble;       /* why it could not go on, if its text is not empty */

    /* Of the current member: */
    const char *path;      /* NULL unless it is in an archive */
    struct buffer pending; /* unpacked and not yet copied */
    uint64_t copied;
    struct text block; /* libarchive's, which follows `pending` and `hole` zeros */
    uint64_t hole;
    bool ended;
};

/* Both are borrowed. It must stay where it is until it is finished. */
void unpacker_init(struct unpacker *unpacker, struct file file, uint64_t size,
                   struct progress *progress);
void unpacker_finish(struct unpacker *unpacker);

/* Goes to the next member with any data, and unpacks `wanted` bytes of it, or all that it has. */
bool unpacker_next(struct unpacker *unpacker, size_t wanted);
/* Writes the whole member at `offset`, to a file of the folder. Damage to it is `trouble`; passing
 * the allowance is a failure. */
bool unpacker_copy(struct unpacker *unpacker, struct folder folder, struct file to, uint64_t offset,
                   struct error *error);

/* A temporary file in `folder` with the content of `path`, which may be packed. */
bool unpack_file(const char *path, struct folder folder, struct file *file, uint64_t *size,
                 struct error *error);
