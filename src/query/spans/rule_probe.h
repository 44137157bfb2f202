/* A first look at the events of each rule, which decides how they pair. */
#pragma once

#include "query/spans/edges.h"
#include "query/spans/losses.h"

enum rule_probe_result {
    RULE_PROBE_FAILED,  /* a given rule does not fit what was seen, or it was cancelled */
    RULE_PROBE_PARTIAL, /* it stopped at `most_edges`, and the rest of the trace may say otherwise
                         */
    RULE_PROBE_WHOLE
};

struct rule_probe_order {
    struct span_rules *rules;
    struct event_reader *reader;
    const struct losses *losses;
    uint64_t most_edges;
    struct progress *progress;
    struct edge_queue *edge_queue; /* gets every edge that is read; may be NULL */
};

/* Settles the rules' `pairing`, `field` and `unique`. */
enum rule_probe_result rule_probe_rules(struct rule_probe_order order, struct error *error);
