/* A rule for lining files up, and the pairs of events or slices that it finds in them. */
#pragma once

#include "query/search/finder.h"

/* `sync *`, whose matches happened together; or `request *>handle *`, a cause and its effect. */
struct align_rule {
    struct text source;
    struct pattern patterns[2];
    size_t pattern_count;
};

/* It stays true when offsets change, and when files gain tracks. */
struct pair_end {
    struct range range; /* in the file's own time */
    file_index file;
    struct item_lane lane; /* a track is given by its id within the file */
    uint32_t index;
    enum edge_flags edges;
};

/* For things that happened together, the `cause` is that of the earlier file. */
struct matched_pair {
    struct pair_end cause, effect;
    bool together;
};

struct matched_pairs {
    ARRAY(struct matched_pair) list;
};

/* The rule lives in the arena. */
bool align_rule_parse(struct text text, struct arena *arena, struct align_rule *rule,
                      struct error *error, size_t *error_at);

/* Appends the pairs, each of which has its ends in two files. Fails if there are none. */
bool find_pairs(const struct trace *trace, const struct align_rule *rule,
                struct matched_pairs *pairs, struct error *error);

/* None if the trace no longer has it. */
struct item pair_end_item(const struct trace *trace, const struct pair_end *end);
