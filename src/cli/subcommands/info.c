#include "analysis/info.h"
#include "cli/command.h"
#include "export/info_text.h"

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    const struct trace *trace = workspace->trace;
    if (options->format == FORMAT_TABLE) {
        print_info(stdout, trace);
        return EXIT_DONE;
    }
    struct table table = summarise_files(trace);
    print_table(stdout, options->format, &table, trace->unit);
    table_finish(&table);
    return EXIT_DONE;
}

const struct command info_command = {"info",
                                     "FILE...",
                                     "Say what the trace holds, and what is wrong with it.",
                                     TAKES_FILES | TAKES_SELECTORS | TAKES_FORMAT,
                                     .run = run,
                                     .lists_losses = true,
                                     .files_apart = true};
