/* An input as the source and the trace that it makes, by the shortest way: with no cache entry and
 * no catalog on disk, so that one takes a millisecond or so. */
#pragma once

#include "loaders/input/members.h"
#include "loaders/loader.h"
#include "query/trace/trace.h"

/* In an input, this parts the files of a folder. The first marks it, as CTF's metadata does. */
#define NEXT_FILE "\n--next file--\n"

struct specimen {
    const struct loader *loader;
    struct source source;
    struct members members;
    struct trace_file file;
    struct trace *trace; /* once it is indexed */
};

/* False if the input is not in the loader's format. Finish it either way. */
bool specimen_init(struct specimen *specimen, const struct loader *loader, struct bytes input);
void specimen_finish(struct specimen *specimen);
/* False if the loader refuses it, which must be with a cause. */
bool specimen_index(struct specimen *specimen);

struct buffer read_input(const char *path);
