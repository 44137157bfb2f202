/* A table for each analysis. Its rows are computed when a query first reads them. */
#include "analysis/analysis.h"
#include "sql/module.h"

/* So high that a join has these tables as its outermost loop wherever it can. */
static const double SCAN_COST = 1e15;

struct keyed_row {
    uint64_t key; /* an integer, or the hash of a text */
    size_t row;
};

/* The rows in the order of one column, for `column = value` in an inner loop. */
struct value_index {
    ARRAY(struct keyed_row) rows; /* without those that are NULL */
    unsigned kinds;               /* a bit for each kind of value in them */
    bool built;
};

struct analysis_table {
    sqlite3_vtab base;
    struct sql *sql;
    const struct analysis *analysis;
    struct analysis_result result;
    bool computed;
    struct value_index indexes[MAX_RESULT_COLUMNS];
};

struct analysis_cursor {
    sqlite3_vtab_cursor base;
    const struct keyed_row *order; /* NULL for the rows' own */
    size_t at, end;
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
    for (size_t i = 0; i < MAX_RESULT_COLUMNS; i++)
        array_finish(&table_of(base)->indexes[i].rows);
    analysis_result_finish(&table_of(base)->result);
    free(table_of(base));
    return SQLITE_OK;
}

/* The plan's number is 0, or one more than a column that must equal a value. */
static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    (void)base;
    for (int i = 0; i < info->nConstraint && !info->idxNum; i++) {
        if (info->aConstraint[i].usable && info->aConstraint[i].iColumn >= 0 &&
            info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ &&
            sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0) {
            info->idxNum = info->aConstraint[i].iColumn + 1;
            info->aConstraintUsage[i].argvIndex = 1;
        }
    }
    info->estimatedCost = info->idxNum ? SCAN_COST / 2 : SCAN_COST;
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

static bool compute(struct analysis_table *table)
{
    struct analysis_request request = {.progress = table->sql->progress};
    struct error error;
    table->computed =
        analysis_run(table->analysis, table->sql->scope, &request, &table->result, &error);
    buffer_add(&table->sql->notes, buffer_text(&table->result.notes));
    if (table->computed)
        return true;
    analysis_result_finish(&table->result);
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("table %s: %s", table->analysis->name, error.text);
    return false;
}

static uint64_t key_of(struct value value)
{
    return value.kind == VALUE_TEXT      ? text_hash(value.text)
           : value.kind == VALUE_INTEGER ? (uint64_t)value.integer
                                         : 0;
}

static int compare_rows(const void *left, const void *right)
{
    const struct keyed_row *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->row, b->row);
}

static const struct value_index *index_of(struct analysis_table *table, size_t column)
{
    struct value_index *index = &table->indexes[column];
    if (index->built)
        return index;
    for (size_t row = 0;
         row < analysis_result_rows(&table->result) && !progress_cancelled(table->sql->progress);
         row++) {
        struct value value = analysis_result_cell(&table->result, row, column);
        if (value.kind != VALUE_NULL) {
            array_push(&index->rows, (struct keyed_row){key_of(value), row});
            index->kinds |= 1u << value.kind;
        }
    }
    array_sort(&index->rows, compare_rows);
    index->built = true;
    return index;
}

static size_t first_from(const struct value_index *index, struct keyed_row wanted)
{
    size_t low = 0, high = index->rows.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_rows(&index->rows.items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* SQLite checks each row again. It may convert values of unlike kinds, so those narrow nothing. */
static void narrow(struct analysis_cursor *cursor, const struct value_index *index,
                   struct value value)
{
    if (value.kind == VALUE_NULL) {
        cursor->end = 0;
    } else if ((index->kinds & ~(1u << value.kind)) == 0) {
        cursor->order = index->rows.items;
        cursor->at = first_from(index, (struct keyed_row){key_of(value), 0});
        cursor->end = first_from(index, (struct keyed_row){key_of(value), SIZE_MAX});
    }
}

static int first_row(sqlite3_vtab_cursor *base, int number, const char *plan, int count,
                     sqlite3_value **values)
{
    (void)plan, (void)count;
    struct analysis_table *table = table_of(base->pVtab);
    if (!table->computed && !compute(table))
        return SQLITE_ERROR;
    *cursor_of(base) = (struct analysis_cursor){*base, .end = analysis_result_rows(&table->result)};
    if (number)
        narrow(cursor_of(base), index_of(table, (size_t)number - 1), take_value(values[0]));
    return progress_cancelled(table->sql->progress) ? SQLITE_INTERRUPT : SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    cursor_of(cursor)->at++;
    return SQLITE_OK;
}

static int is_past_end(sqlite3_vtab_cursor *cursor)
{
    return cursor_of(cursor)->at >= cursor_of(cursor)->end;
}

static size_t current_row(const struct analysis_cursor *cursor)
{
    return cursor->order ? cursor->order[cursor->at].row : cursor->at;
}

static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    give_value(context, analysis_result_cell(&table_of(cursor->pVtab)->result,
                                             current_row(cursor_of(cursor)), (size_t)column));
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)current_row(cursor_of(cursor));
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
