/* Gives spans and tracks the names that their rules make of fields. Each name is printed once. */
#pragma once

#include "query/rules/edges.h"
#include "query/rules/track_writer.h"

/* Zero all but the first two, which are borrowed. */
struct namer {
    struct edges *edges;
    struct track_writer *writer;
    struct map names; /* by rule, file, use and the hash of the fields */
    struct buffer text;
};

void namer_finish(struct namer *namer);

/* Makes it a span with the rule, the owner and the names that the edge gives it, and no more. */
void namer_place(struct namer *namer, const struct edge *edge, struct span *span);
/* The name of the counter of open spans beside the edge's track. */
string_id namer_depth_track(struct namer *namer, const struct edge *edge);
/* For a span whose name needs a field that only its end has. */
void namer_name_at_end(struct namer *namer, const struct edge *end, struct span *span);
