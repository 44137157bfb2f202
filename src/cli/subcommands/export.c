#include "cli/command.h"
#include "query/filter/row_kinds.h"
#include "workspace/exporter.h"

static bool check(const struct options *options, struct error *error)
{
    if (!options->output)
        return FAIL(error, "export needs a file to write: -o OUT.dat, or .pftrace, .json, .sqlite "
                           "or .csv");
    return export_writer_for(options->output, error) != NULL;
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    struct error error;
    bool holds_only_events = export_writer_for(options->output, &error) == export_event_csv;
    if (holds_only_events &&
        !scope_check_rows(workspace_scope(workspace), ROWS_EVENTS, &error, NULL))
        return fail_with(EXIT_USAGE, error.text);
    return export_and_wait(workspace, options->output, &error) ? EXIT_DONE
                                                               : fail_with(EXIT_CANNOT, error.text);
}

const struct command export_command = {
    "export",
    "FILE... -o OUT",
    "Convert a trace, or the selected part of it, for other tools.",
    TAKES_FILES | TAKES_SELECTORS | TAKES_OUTPUT,
    .check = check,
    .run = run,
    .help = "OUT's extension names its format:\n"
            "  .dat              for trace-cmd and KernelShark\n"
            "  .pftrace, .json   for Perfetto's UI\n"
            "  .sqlite           the tables of ttv sql, without those of the analyses\n"
            "  .csv              a row for each event\n",
};
