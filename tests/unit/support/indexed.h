/* A source that a loader has read, to be asked questions in SQL. */
#pragma once

#include "ingest/ingest.h"
#include "query/trace/trace.h"
#include "support/testing.h"

struct indexed {
    struct trace *trace; /* NULL if the load failed */
    struct error error;
    struct file source;
    struct decoder *decoder;
    struct sql *sql;
    struct buffer rows;
};

/* `watcher` may be NULL. */
struct indexed indexed_load(const struct loader *loader, struct bytes source,
                            struct ingest_watcher *watcher);
void indexed_finish(struct indexed *indexed);

/* Rows parted by "; " and values by spaces, with "-" for NULL. Valid until the next query. */
const char *indexed_rows(struct indexed *indexed, const char *query);

#define assert_rows(indexed, query, expected) \
    assert_string_equal(indexed_rows(indexed, query), expected)

#define PROBLEMS "SELECT kind, count FROM problem"
