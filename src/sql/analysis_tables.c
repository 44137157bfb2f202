/* A table for each analysis. Its rows are computed when a query first reads them. */
#include "analysis/analysis.h"
#include "sql/module.h"

/* No condition narrows a scan, so in a join these tables should be the outermost loop. */
static const double SCAN_COST = 1e15;

struct analysis_table {
    sqlite3_vtab base;
    struct sql *sql;
    const struct analysis *analysis;
    struct analysis_result result;
    bool computed;
};

struct analysis_cursor {
    sqlite3_vtab_cursor base;
    size_t row;
};

static struct analysis_table *table_of(sqlite3_vtab *base)
{
    return CONTAINER_OF(base, struct analysis_table, base);
}

static struct analysis_cursor *cursor_of(sqlite3_vtab_cursor *base)
{
    return CONTAINER_OF(base, struct analysis_cursor, base);
}

static int connect_table(sqlite3 *database, void *sql, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **message)
{
    (void)count, (void)message;
    const struct analysis *analysis = analysis_named(text_from(arguments[2]));
    struct buffer schema = {0};
    for (size_t i = 0; i < analysis->column_count; i++)
        buffer_printf(&schema, "%s\"%s\"", i ? ", " : "CREATE TABLE x(", analysis->columns[i].name);
    buffer_add_char(&schema, ')');
    int status = sqlite3_declare_vtab(database, buffer_string(&schema));
    buffer_finish(&schema);
    if (status == SQLITE_OK) {
        struct analysis_table *table = NEW(struct analysis_table);
        *table = (struct analysis_table){.sql = sql, .analysis = analysis};
        *result = &table->base;
    }
    return status;
}

/* A function of its own: were it the same as the one above, the module would be a table too. */
static int create_table(sqlite3 *database, void *sql, int count, const char *const *arguments,
                        sqlite3_vtab **result, char **message)
{
    return connect_table(database, sql, count, arguments, result, message);
}

static int disconnect_table(sqlite3_vtab *base)
{
    analysis_result_finish(&table_of(base)->result);
    free(table_of(base));
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    (void)base;
    info->estimatedCost = SCAN_COST;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    (void)table;
    *result = &NEW(struct analysis_cursor)->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor_of(cursor));
    return SQLITE_OK;
}

static int first_row(sqlite3_vtab_cursor *cursor, int number, const char *plan, int count,
                     sqlite3_value **values)
{
    (void)number, (void)plan, (void)count, (void)values;
    struct analysis_table *table = table_of(cursor->pVtab);
    cursor_of(cursor)->row = 0;
    if (table->computed)
        return SQLITE_OK;
    struct analysis_request request = {.progress = table->sql->progress};
    struct error error;
    table->computed =
        analysis_run(table->analysis, table->sql->scope, &request, &table->result, &error);
    buffer_add(&table->sql->notes, buffer_text(&table->result.notes));
    if (table->computed)
        return SQLITE_OK;
    analysis_result_finish(&table->result);
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("table %s: %s", table->analysis->name, error.text);
    return SQLITE_ERROR;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    cursor_of(cursor)->row++;
    return SQLITE_OK;
}

static int is_past_end(sqlite3_vtab_cursor *cursor)
{
    return cursor_of(cursor)->row >= analysis_result_rows(&table_of(cursor->pVtab)->result);
}

static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    give_value(context, analysis_result_cell(&table_of(cursor->pVtab)->result,
                                             cursor_of(cursor)->row, (size_t)column));
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)cursor_of(cursor)->row;
    return SQLITE_OK;
}

int analysis_tables_create(struct sql *sql)
{
    static const sqlite3_module module = {
        .xCreate = create_table,
        .xConnect = connect_table,
        .xBestIndex = plan_scan,
        .xDisconnect = disconnect_table,
        .xDestroy = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = first_row,
        .xNext = next_row,
        .xEof = is_past_end,
        .xColumn = read_column,
        .xRowid = read_row_id,
    };
    int status = sqlite3_create_module(sql->database, "ttv_analysis", &module, sql);
    for (size_t i = 0; i < analysis_count && status == SQLITE_OK; i++) {
        char *create =
            string_printf("CREATE VIRTUAL TABLE %s USING ttv_analysis", analyses[i]->name);
        status = sqlite3_exec(sql->database, create, NULL, NULL, NULL);
        free(create);
    }
    return status;
}
