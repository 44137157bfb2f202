/* What a crash or a bad copy leaves in a binary file: blocks of zeros, and bytes after the end. */
#pragma once

#include "loaders/common/inspector.h"
#include "loaders/source.h"

#define MISTAKE_ZEROED "blocks of the file were never written, as after a crash or on a full disk"

enum {
    /* More zeros in a row than any text has, even compressed. It is half a sector, since one may
     * lie across two parts of a file. */
    ZEROED_BLOCK = 256
};

/* Where the first such block starts, or the size. */
size_t find_zeroed_block(struct bytes bytes);

/* Says what follows the trace that ends at `end`. Files of its format start with `magic`. */
struct phrase describe_trailing(const struct source *source, uint64_t end, struct text magic);
