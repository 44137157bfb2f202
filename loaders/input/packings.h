/* Undoes what is around a stream: gzip, zstd, xz, bzip2, one within another, and UTF-16. libarchive
 * would stack them by itself, but then nothing could limit or cancel what passes between two. */
#pragma once

#include "base/file.h"
#include "base/job.h"
#include "loaders/input/unpack_limit.h"

enum {
    MAX_PACKINGS = 4
};

/* Bytes in order: those of a file, or of a member of an archive. */
struct feed {
    /* The next piece, which lasts until the next call. Empty at the end, and if it sets `fault`. */
    struct bytes (*read)(struct feed *feed, struct error *fault);
};

struct packings {
    /* The caller sets these, and zeroes the rest. All are borrowed. */
    struct feed *feed;
    struct progress *progress;
    struct unpack_limit *unpack_limit; /* for what comes out of all layers together */
    bool is_member;                    /* the feed has itself been unpacked */

    struct error fault; /* why the stream ended early, if its text is not empty */
    bool is_utf16;
    struct layer *innermost;
};

bool starts_packing(struct bytes head);

/* It must stay where it is until it is finished. */
void packings_begin(struct packings *packings);
void packings_finish(struct packings *packings);

/* The next piece of the content, which lasts until the next call. Empty at the end, or a fault. */
struct bytes packings_read(struct packings *packings);
/* After the end of an archive, whose padding comes before them. Without a packing it reads nothing.
 */
void packings_reach_checksums(struct packings *packings);
