#include <unistd.h>

#include "cli/arranging.h"
#include "cli/display_options.h"
#include "cli/script.h"
#include "cli/span_options.h"
#include "ui/app/arranging.h"
#include "ui/app/narrowing.h"
#include "ui/terminal/run.h"

/* A fault is printed only after the terminal has been given back. */
struct launch {
    struct screen_setup setup;
    const struct options *options;
    struct option_error fault;
    bool selected;
};

static void on_opened(struct screen_setup *setup, struct app *app)
{
    apply_settings(app, CONTAINER_OF(setup, struct launch, setup)->options);
}

/* Times, commands and keys wait for the whole trace, and so does the word that a name is not in it.
 */
static bool on_loaded(struct screen_setup *setup, struct app *app)
{
    struct launch *launch = CONTAINER_OF(setup, struct launch, setup);
    struct workspace *workspace = app->ui.workspace;
    if (!arrange_after_loading(launch->options, workspace, &launch->fault) ||
        (workspace->span_builder.failure == SPANS_BAD_RULE && launch->options->spans.count))
        return false;
    if (launch->options->alignments.count) {
        app_update(app);
        arranging_say_news(app);
    }
    const struct selectors *selectors = &launch->options->selectors;
    launch->selected = !(selectors_have_filter(selectors) || selectors_have_times(selectors)) ||
                       selectors_apply(selectors, workspace, &launch->fault);
    if (launch->selected)
        narrowing_say_warning(app);
    return launch->selected && script_run(app, launch->options, &launch->fault);
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    if (!isatty(STDOUT_FILENO))
        return render_command.run(options, workspace);
    struct launch launch = {
        .setup = {wants_ascii(options), wanted_colours(options), on_opened, on_loaded},
        .options = options};
    struct error error;
    /* For the snapshots. Whether it fits the trace is judged once that is whole. */
    selectors_apply_filter(&options->selectors, workspace, &launch.fault);
    switch (run_screen(workspace, &launch.setup, &error)) {
    case SCREEN_FAILED:
        return fail_with(EXIT_CANNOT, error.text);
    case SCREEN_REFUSED_BY_SETUP:
        if (!launch.selected && workspace->span_builder.failure == SPANS_BAD_RULE)
            return report_span_failure(options, workspace);
        return fail_option(&launch.fault);
    default:
        return EXIT_DONE;
    }
}

const struct command screen_command = {
    "",
    "[FILE...]",
    "Show a trace as a timeline; press ? for the keys. Without a FILE, ttv reads trace.dat, "
    "or else perf.data. A FILE of - is standard input.",
    TAKES_FILES | TAKES_SELECTORS | TAKES_SCREEN,
    .check = check_looks,
    .run = run,
    .live = true,
};
