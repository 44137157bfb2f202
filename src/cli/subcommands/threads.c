#include "analysis/threads.h"
#include "base/safe_text.h"
#include "cli/command.h"
#include "query/filter/row_kinds.h"

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    struct table table;
    struct error error;
    if (!list_threads(workspace_scope(workspace), &table, &error))
        return fail_with(EXIT_USAGE, error.text);
    print_table(stdout, options->format, &table, workspace->trace->unit);
    if (table.row_count && !scope_check_rows(workspace_scope(workspace), ROWS_RUNS, &error, NULL))
        warn_user("note: cpu_dur counts the runs that the filter keeps, and this one keeps none");
    table_finish(&table);
    return EXIT_DONE;
}

const struct command threads_command = {"threads", "FILE...",
                                        "List each life of each thread, with all its names.",
                                        TAKES_FILES | TAKES_SELECTORS | TAKES_FORMAT, .run = run};
