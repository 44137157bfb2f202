/* Merges stretches of records that are each in time order. They are read where they lie: in the
 * source, or in a temporary file if they had to be unpacked. */
#pragma once

#include "base/scratch.h"
#include "base/sorter.h"
#include "loaders/perf/decoder.h"

struct strand {
    nanos ts; /* of its first record */
    uint64_t start, end;
    uint64_t origin; /* in the source, for reports on one that is unpacked */
    bool is_unpacked;
};

struct strands {
    struct session *session;
    struct sorter *waiting;
    ARRAY(struct open_strand *) heap; /* with the earliest first */
    struct open_strand *next;         /* the first of the waiting, once it is out of the sorter */
    bool is_top_taken, may_be_waiting;
    nanos until; /* at the last taking */
    uint64_t count, opened;
    size_t windows_size;

    struct scratch unpacked;
    struct buffer unwritten; /* what is to follow in that file */
    bool failed;
    struct error error;
};

struct stranded_record {
    struct raw_record raw;
    nanos ts;
};

void strands_init(struct strands *strands, struct session *session);
void strands_finish(struct strands *strands);
/* NULL unless a file could not be written or read. */
const struct error *strands_failure(const struct strands *strands);

/* Saves a record that is not in the source as it is, and returns its place. */
uint64_t strands_keep(struct strands *strands, const struct raw_record *record);
void strands_add(struct strands *strands, struct strand strand);
/* The first record, unless it is later than `until`. It is valid until the next is taken. */
bool strands_take(struct strands *strands, nanos until, struct stranded_record *record);
