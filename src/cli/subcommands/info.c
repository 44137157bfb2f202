#include "analysis/info.h"
#include "cli/command.h"
#include "export/info_text.h"

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    struct scope scope = workspace_scope(workspace);
    struct trace_counts counts;
    struct error error;
    bool counted = trace_counts_compute(scope, NULL, &counts, &error);
    if (counted && options->format == FORMAT_TABLE) {
        print_info(stdout, scope, &counts);
    } else if (counted) {
        struct table table = summarise_files(scope.trace, &counts);
        print_table(stdout, options->format, &table, scope.trace->unit);
        table_finish(&table);
    }
    trace_counts_finish(&counts);
    return counted ? EXIT_DONE : fail_with(EXIT_USAGE, error.text);
}

const struct command info_command = {"info",
                                     "FILE...",
                                     "Say what the trace holds, and what is wrong with it.",
                                     TAKES_FILES | TAKES_SELECTORS | TAKES_FORMAT,
                                     .run = run,
                                     .lists_losses = true,
                                     .files_apart = true};
