/* Writes spans into the supplement of each file. Those that pair by thread nest on one track of
 * that thread. The others lie side by side, on as many tracks of their rule as they need. */
#pragma once

#include "query/spans/rule.h"
#include "store/writer.h"

enum {
    MAX_SPAN_DEPTH = 64,
    MAX_FURTHER_SPAN_TRACKS = 1 << 16
};

/* Its ids are those of the file's store. */
struct span_owner {
    file_index file;
    thread_id thread;
    process_id process; /* if there is no thread */
};

struct span {
    struct range range; /* on the trace's axis */
    int64_t key;
    struct span_owner owner;
    uint32_t rule;
    event_id event, end_event; /* NO_ID for none */
    uint8_t key_kind;          /* an enum span_key_kind */
    uint8_t edges;             /* enum edge_flags */
};

/* What became of one rule in one file. */
struct span_counts {
    int64_t complete, unmatched;
    int64_t cut; /* of the unmatched: pairs for which there was no room */
};

/* There is a writer for each file of the trace. All are borrowed. */
struct span_writer *span_writer_create(const struct trace *trace, const struct span_rules *rules,
                                       struct store_writer *const *writers);
void span_writer_destroy(struct span_writer *span_writer);

/* Gives the span what the stars of its rule matched. */
void span_writer_set_key(struct span_writer *span_writer, struct span *span, struct text key);

/* Complete spans must come in the order of their ends. This fails if the place is taken. */
bool span_writer_put_nested(struct span_writer *span_writer, const struct span *span,
                            lane_number depth);
void span_writer_put_aside(struct span_writer *span_writer, struct span span);

struct span_counts span_writer_counts(const struct span_writer *span_writer, file_index file,
                                      size_t rule);

/* The same for all spans that would share tracks. */
static inline uint64_t span_track_group_key(struct span_owner owner, uint32_t rule)
{
    return map_key((uint64_t)owner.file << 32 | rule, (uint64_t)owner.thread << 32 | owner.process);
}
