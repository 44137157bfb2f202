#include "analysis/stats.h"
#include "cli/profile.h"

static bool check(const struct options *options, struct error *error)
{
    return read_keys(options, &(struct stats_keys){0}, error);
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    struct stats_keys keys;
    struct stats stats;
    struct error error;
    if (!read_keys(options, &keys, &error) ||
        !stats_compute(workspace_scope(workspace), &keys, NULL, &stats, &error))
        return fail_with(EXIT_USAGE, error.text);
    enum exit_status status =
        print_ranking(options, &stats.table, keys.count + STATS_INDEX, workspace->trace->unit);
    if (status == EXIT_DONE)
        note_incomplete(stats.incomplete);
    stats_finish(&stats);
    return status;
}

const struct command stats_command = {
    "stats",
    "FILE... [--by KEY[,KEY]]",
    "Sum up counts, times and percentiles by name, thread, CPU and more.",
    TAKES_FILES | TAKES_SELECTORS | TAKES_FORMAT | TAKES_KEYS | TAKES_TOP,
    .check = check,
    .run = run,
    .print_more_help = print_keys_help,
};
