#include "support/indexed.h"

#include <inttypes.h>

#include "sql/sql.h"

struct indexed indexed_load(const struct loader *loader, struct bytes source,
                            struct ingest_watcher *watcher)
{
    char *folder = scratch_create();
    struct indexed indexed = {.source = scratch_file(folder, "source", source),
                              .decoder = decoder_create()};
    struct store_writer *writer = writer_create((struct folder){.path = folder}, &indexed.error);
    assert_non_null(writer);
    if (ingest_source(loader, (struct source){.file = indexed.source, .size = source.size}, writer,
                      watcher ? watcher : &(struct ingest_watcher){0}, &indexed.error)) {
        assert_true(writer_complete(writer, &indexed.error));
        struct trace_file file = {.store = store_open(folder, &indexed.error),
                                  .source = indexed.source,
                                  .decoder = indexed.decoder,
                                  .path = "test"};
        assert_non_null(file.store);
        indexed.trace = trace_create(&file, 1, true);
        indexed.sql =
            sql_create((struct scope){indexed.trace, NULL, ALL_TIME}, NULL, &indexed.error);
        store_release(file.store);
    }
    writer_destroy(writer);
    scratch_remove(folder);
    return indexed;
}

void indexed_finish(struct indexed *indexed)
{
    if (indexed->sql)
        sql_destroy(indexed->sql);
    trace_release(indexed->trace);
    decoder_destroy(indexed->decoder);
    file_close(&indexed->source);
    buffer_finish(&indexed->rows);
}

static void add_value(struct buffer *out, struct value value)
{
    if (value.kind == VALUE_INTEGER)
        buffer_printf(out, "%" PRId64, value.integer);
    else if (value.kind == VALUE_REAL)
        buffer_printf(out, "%.10g", value.real);
    else
        buffer_add(out, value.kind == VALUE_TEXT ? value.text : TEXT("-"));
}

const char *indexed_rows(struct indexed *indexed, const char *query)
{
    if (!indexed->trace)
        return indexed->error.text;
    struct error error = {""};
    struct sql_query running;
    struct buffer *rows = &indexed->rows;
    rows->size = 0;
    bool valid = sql_query_init(&running, indexed->sql, text_from(query), &error, &(size_t){0});
    while (valid && sql_query_step(&running, &error) == SQL_ROW) {
        for (size_t i = 0; i < running.column_count; i++) {
            buffer_add_string(rows, i ? " " : rows->size ? "; " : "");
            add_value(rows, running.row[i]);
        }
    }
    assert_string_equal(error.text, "");
    sql_query_finish(&running);
    return buffer_string(rows);
}
