/* A first look at the events of each rule, which decides how they pair. */
#pragma once

#include "query/spans/edges.h"
#include "query/spans/losses.h"

enum survey_result {
    SURVEY_FAILED,  /* a given rule does not fit what was seen, or it was cancelled */
    SURVEY_PARTIAL, /* it stopped at `most_edges`, and the rest of the trace may say otherwise */
    SURVEY_WHOLE
};

struct survey_order {
    struct span_rules *rules;
    struct event_reader *reader;
    const struct losses *losses;
    uint64_t most_edges;
    struct progress *progress;
    struct relay *relay; /* gets every edge that is read; may be NULL */
};

/* Settles the rules' `pairing`, `field` and `unique`. */
enum survey_result survey_rules(struct survey_order order, struct error *error);
