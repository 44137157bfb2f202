/* A rule that makes slices from pairs of events or slices: NAME=BEGIN..END[/KEY]. */
#pragma once

#include "query/search/pattern.h"
#include "query/trace/trace.h"

enum {
    MAX_SPAN_RULES = 256 /* that are given; as many again may be found in each file */
};

enum pairing {
    PAIR_BY_THREAD,
    PAIR_BY_FIELD,
    PAIR_BY_STARS,
    /* A rule that was found makes no spans with these: */
    PAIR_UNCLEAR,   /* its events do not show how they belong together */
    PAIR_NOT_EDGES, /* they only have such names, as functions may */
};

struct span_rule {
    struct text source, name;
    struct pattern begin, end;
    enum pairing pairing;
    /* The key. Where they pair by thread, the one integer field that they share, or empty. */
    struct text field;
    const struct trace_file *file; /* in which the rule was found; NULL if it was given */
    bool drawn; /* the events that it was found by are slices, and it holds only if they are
                   instants */
    size_t shared_fields;
    bool unique; /* no value of the key or the field is used twice, so a gap cannot mislead */
};

/* A zeroed list is empty. */
struct span_rules {
    ARRAY(struct span_rule) list;
    struct arena arena;
};

/* The rule takes the place of one with its name, and "NAME=" alone removes that. On failure
 * nothing changes, and `error_at` is the byte at fault. */
bool span_rules_add(struct span_rules *rules, struct text text, struct error *error,
                    size_t *error_at);
/* Those that were given. */
void span_rules_copy(struct span_rules *to, const struct span_rules *from);
void span_rules_finish(struct span_rules *rules);

static inline struct store *store_without_spans(const struct trace_file *file)
{
    return file->store->base ? file->store->base : file->store;
}
