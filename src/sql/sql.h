/* Read-only SQL over a trace, in SQLite's dialect. */
#pragma once

#include "base/arena.h"
#include "base/job.h"
#include "query/scope.h"
#include "query/value.h"

/* The tables hold what is in the scope, which is borrowed. It belongs to one thread at a time.
 * `progress` may be NULL. */
struct sql *sql_create(struct scope scope, struct progress *progress, struct error *error);
void sql_destroy(struct sql *sql);
/* What the analyses that have been read say about their rows. Each note ends with a NUL. */
struct text sql_notes(const struct sql *sql);

struct sql_query {
    struct sql *sql;
    struct sqlite3_stmt *statement;
    struct column *columns;
    struct value *row; /* valid until the next step */
    size_t column_count;
    struct arena names;
};

/* On failure `error_at` is the byte of the text that is at fault, or its size if none is. */
bool sql_query_init(struct sql_query *query, struct sql *sql, struct text text, struct error *error,
                    size_t *error_at);
void sql_query_finish(struct sql_query *query);

enum sql_step {
    SQL_ROW,
    SQL_DONE,
    SQL_FAILED
};
enum sql_step sql_query_step(struct sql_query *query, struct error *error);

/* Each appends lines of a name and its columns: for the trace's own tables and views, and for the
 * tables of the analyses. */
void sql_describe_tables(struct buffer *out);
void sql_describe_analyses(struct buffer *out);
