#include "analysis/latency_tables.h"
#include "analysis/why.h"
#include "base/safe_text.h"
#include "cli/ranking.h"

enum {
    ROWS_FOR_PEOPLE = 20
};

static bool is_by(const struct options *options, const char *key)
{
    return options->by && strcmp(options->by, key) == 0;
}

static bool check(const struct options *options, struct error *error)
{
    if (options->by && !is_by(options, "thread") && !is_by(options, "dur"))
        return FAIL(error, "latencies go --by thread, or --by dur for a histogram; not by '%s'",
                    options->by);
    return !options->sort || options->by ||
           FAIL(error, "single latencies come worst first; --sort needs --by");
}

static size_t row_limit(const struct options *options)
{
    if (options->top)
        return options->top;
    return options->format == FORMAT_TABLE && !is_by(options, "dur") ? ROWS_FOR_PEOPLE
                                                                     : EVERY_LATENCY;
}

static void print_worst(const struct latencies *latencies, const struct trace *trace,
                        enum table_format format)
{
    struct event_reader reader;
    struct holders holders = {0};
    struct table_printer printer;
    event_reader_init(&reader, trace);
    size_t shown = format == FORMAT_TABLE ? LATENCY_COLUMNS_FOR_PEOPLE : LATENCY_COLUMNS;
    struct column columns[LATENCY_COLUMNS + 1];
    memcpy(columns, latency_columns, sizeof latency_columns);
    columns[shown] = (struct column){"machine", DISPLAY_PLAIN};
    table_printer_begin(&printer, stdout, format, columns, shown + (trace->machines.count > 1),
                        trace->unit);
    for (size_t i = 0; i < latencies->worst.count && !ferror(stdout); i++) {
        const struct latency *latency = &latencies->worst.items[i];
        struct value row[LATENCY_COLUMNS + 1];
        latency_row(&reader, &holders, latency, row);
        row[shown] = text_value(file_machine_name(trace->threads.items[latency->thread].file));
        table_printer_row(&printer, row);
    }
    table_printer_end(&printer);
    holders_finish(&holders);
    event_reader_finish(&reader);
}

static bool print_groups(const struct latencies *latencies, const struct trace *trace,
                         const struct options *options, struct error *error)
{
    struct table table = is_by(options, "thread") ? latency_thread_table(trace, latencies)
                                                  : latency_histogram_table(latencies);
    bool sorted = !options->sort || sort_by_name(&table, table.column_count, options->sort, error);
    table.row_count = MIN(table.row_count, row_limit(options));
    if (sorted)
        print_table(stdout, options->format, &table, trace->unit);
    table_finish(&table);
    return sorted;
}

static void print_summary(const struct latencies *latencies, const struct trace *trace,
                          const struct options *options)
{
    struct buffer summary = {0};
    summarise_latencies(&latencies->histogram, trace->unit, &summary);
    printf("\n%s.\n", buffer_string(&summary));
    buffer_finish(&summary);

    int64_t rows = options->by ? (int64_t)latencies->threads.count : latencies->histogram.count;
    if ((size_t)rows > row_limit(options))
        printf("These are the %s %zu of %s%s; --top N lists more, and --format csv all.\n",
               options->sort ? "first" : "worst", row_limit(options), format_count(rows).text,
               options->by ? " threads" : "");
}

static void warn_of_omissions(const struct latencies *latencies)
{
    if (latencies->incomplete)
        warn_user(
            "note: left out %s incomplete wait%s, cut by missing events or by the trace's end",
            format_count(latencies->incomplete).text, plural(latencies->incomplete));
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    struct latency_request request = {options->by ? 0 : row_limit(options),
                                      is_by(options, "thread")};
    struct latencies latencies;
    struct error error;
    if (!latencies_compute(workspace_scope(workspace), request, NULL, &latencies, &error))
        return fail_with(EXIT_USAGE, error.text);

    bool printed = true;
    if (options->by)
        printed = print_groups(&latencies, workspace->trace, options, &error);
    else
        print_worst(&latencies, workspace->trace, options->format);
    if (printed && options->format == FORMAT_TABLE && latencies.histogram.count)
        print_summary(&latencies, workspace->trace, options);
    if (printed)
        warn_of_omissions(&latencies);
    latencies_finish(&latencies);
    return printed ? EXIT_DONE : fail_with(EXIT_USAGE, error.text);
}

static void print_more_help(FILE *out)
{
    fprintf(out,
            "\nA KEY is thread, or dur for a histogram. Without --top, a table has the\n"
            "worst %d rows, and CSV and JSON have all. 'ttv why' explains a row from its tid and "
            "ts.\n",
            ROWS_FOR_PEOPLE);
}

const struct command latency_command = {
    "latency",
    "FILE...",
    "List wake-up latencies, worst first, with the waker and who held the CPU.",
    TAKES_FILES | TAKES_SELECTORS | TAKES_FORMAT | TAKES_KEYS | TAKES_TOP,
    .check = check,
    .run = run,
    .print_more_help = print_more_help};
