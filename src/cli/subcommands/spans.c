#include "analysis/spans.h"
#include "analysis/contents.h"
#include "base/safe_text.h"
#include "cli/ranking.h"
#include "query/filter/row_kinds.h"
#include "query/suggestions.h"
#include "sql/sql.h"

static enum exit_status print_summary(const struct options *options, struct scope scope)
{
    struct table table;
    struct error error;
    enum exit_status status =
        summarise_spans(scope, &table, &error)
            ? print_ranking(options, &table, table.column_count, scope.trace->unit)
            : fail_with(EXIT_USAGE, error.text);
    table_finish(&table);
    return status;
}

static bool print_rows(const struct options *options, const struct span_pivot *pivot,
                       struct sql_query *query, enum time_unit unit, struct error *error)
{
    struct table_printer printer;
    table_printer_begin(&printer, stdout, options->format, pivot->columns.items,
                        pivot->columns.count, unit);
    enum sql_step step = SQL_ROW;
    for (size_t left = options->top ? options->top : SIZE_MAX;
         left && !ferror(stdout) && (step = sql_query_step(query, error)) == SQL_ROW;) {
        if (query->row[0].kind != VALUE_NULL) {
            table_printer_row(&printer, query->row);
            left--;
        }
    }
    table_printer_end(&printer);
    return step != SQL_FAILED;
}

static enum exit_status print_by_key(const struct options *options, struct scope scope)
{
    struct error error;
    struct span_pivot pivot;
    struct sql_query query = {0};
    struct sql *sql = NULL;
    if (span_pivot_init(&pivot, scope.trace, options->by, options->sort, &error))
        sql = sql_create(scope, NULL, &error);
    bool printed = sql &&
                   sql_query_init(&query, sql, buffer_text(&pivot.query), &error, &(size_t){0}) &&
                   print_rows(options, &pivot, &query, scope.trace->unit, &error);
    sql_query_finish(&query);
    if (sql)
        sql_destroy(sql);
    span_pivot_finish(&pivot);
    return printed ? EXIT_DONE : fail_with(EXIT_USAGE, error.text);
}

/* Info tells of events that have the names of a pair, and could not be paired. */
static enum exit_status explain_absence(const struct trace *trace, const char *message)
{
    struct buffer names = {0};
    suggest_names(trace, TEXT("_begin _end"), &names);
    warn_user("%s%s%s", message, names.size ? ". This trace has " : "", buffer_string(&names));
    buffer_finish(&names);
    array_each(file, &trace->files)
        array_each(fact, &file->store->catalog.facts)
            if (text_is(file_string(file, fact->name), "span"))
                warn_user("note: %s", file_string(file, fact->value).data);
    return EXIT_USAGE;
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    struct scope scope = workspace_scope(workspace);
    struct error error;
    if (!scope_require(scope, HOLDS_SPANS, &error))
        return explain_absence(scope.trace, error.text);
    if (!scope_check_rows(scope, ROWS_SPANS, &error, NULL))
        return fail_with(EXIT_USAGE, error.text);
    return (options->by ? print_by_key : print_summary)(options, scope);
}

static void print_rule_help(FILE *out)
{
    fputs("\nEvents named X_begin and X_end (or start and stop, entry and exit) pair by themselves."
          "\nA RULE is NAME=BEGIN..END[/KEY]. It pairs events or slices by the field KEY, by what *"
          "\nmatches, or else by thread. --by takes a field, or 'key' for what * matches.\n",
          out);
}

const struct command spans_command = {
    "spans",
    "FILE... [--by KEY]",
    "Time pairs of events: in sum for each rule, or with a row for each frame.",
    TAKES_FILES | TAKES_SELECTORS | TAKES_FORMAT | TAKES_KEYS | TAKES_TOP,
    .run = run,
    .print_more_help = print_rule_help,
};
