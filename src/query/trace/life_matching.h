/* Finds the threads, or the processes, that two files of one machine both know. */
#pragma once

#include "base/array.h"
#include "base/nanos.h"

/* What is known of one life of a tid or a pid. */
struct life {
    int64_t id;        /* NO_NUMBER matches nothing */
    int64_t pid;       /* of its process; NO_NUMBER if unknown */
    nanos start, end;  /* NO_TIME unless the file shows its birth, or its death */
    struct range seen; /* holds all that it did */
    uint32_t same;     /* its number in the trace; NO_ID while it has none */
};

struct lives {
    ARRAY(struct life) list;
};

/* Gives each of `own` that has no number that of the known life which it is, unless another has it.
 * `known` is reordered. */
void lives_match(struct lives *known, struct lives *own);
