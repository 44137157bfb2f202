#include "cli/with_files.h"

#include <unistd.h>

#include "base/safe_text.h"
#include "cli/arranging.h"
#include "cli/loading.h"
#include "cli/script.h"
#include "cli/span_options.h"
#include "query/trace/listing.h"
#include "workspace/user_files.h"

/* Commands can set the filter and the range for a subcommand too, as a saved view does. */
static enum exit_status run_commands(const struct options *options, struct workspace *workspace)
{
    struct app *app = script_make_app(workspace, options);
    struct option_error error = {0};
    bool done = script_run(app, options, &error);
    app_destroy(app);
    return done ? EXIT_DONE : fail_option(&error);
}

static enum exit_status run_on_whole_trace(const struct command *command,
                                           const struct options *options,
                                           struct workspace *workspace)
{
    struct option_error error = {0};
    if (!wait_until_loaded(workspace, &error.error))
        return fail_with(EXIT_CANNOT, error.error.text);
    if (!arrange_after_loading(options, workspace, &error))
        return fail_option(&error);
    enum exit_status status = report_span_failure(options, workspace);
    if (status != EXIT_DONE)
        return status;
    if (!selectors_apply(&options->selectors, workspace, &error))
        return fail_option(&error);
    if (options->commands.count && !(command->options & TAKES_SCREEN))
        status = run_commands(options, workspace);
    if (status != EXIT_DONE)
        return status;
    warn_of_filter(workspace);
    if (command->options & TAKES_SELECTORS)
        report_placements(workspace);
    if ((command->options & TAKES_SELECTORS) && !command->lists_losses)
        warn_of_caveats(workspace);
    return command->run(options, workspace);
}

static enum exit_status open_and_run(const struct command *command, const struct options *options,
                                     const struct thread_listing *listing)
{
    struct workspace workspace;
    struct error error;
    enum exit_status status;
    bool live = command->live && isatty(STDOUT_FILENO);
    struct open_request request = {
        .paths = options->files.items,
        .count = options->files.count,
        .symbols = {options->kallsyms, options->symfs, options->binaries.items,
                    options->binaries.count},
        .jobs = (unsigned)MIN(options->jobs, UINT16_MAX),
        .snapshots = live,
        .follow = options->follow,
    };
    bool opened = workspace_open(&workspace, &request, &error);
    workspace.listing = listing;
    workspace.files_apart = command->files_apart;
    workspace.arrangement.unmerged = command->compares && !options->against;
    struct option_error fault = {0};
    status = !opened ? fail_with(EXIT_CANNOT, error.text)
             : !arrange_before_loading(options, &workspace, &fault)
                 ? fail_option(&fault)
                 : give_span_rules(options, &workspace);
    if (status == EXIT_DONE)
        status = live ? command->run(options, &workspace)
                      : run_on_whole_trace(command, options, &workspace);
    if (!workspace_check_sources(&workspace, &error))
        status = fail_with(EXIT_CANNOT, error.text);
    workspace_finish(&workspace);
    return status;
}

enum exit_status run_with_files(const struct command *command, struct options *options)
{
    struct option_error error = {0};
    if (!selectors_check(&options->selectors, &error))
        return fail_option(&error);
    if (options->files.count == 0)
        array_push(&options->files, default_file());

    struct buffer text = {0};
    struct thread_listing listing = {0};
    bool listed =
        !options->listing || (user_file_read(options->listing, &text, &error.error) &&
                              (listing_parse(&listing, buffer_text(&text), &error.error) ||
                               FAIL_WITHIN(&error.error, "%s", options->listing)));
    enum exit_status status =
        listed ? open_and_run(command, options, options->listing ? &listing : NULL)
               : fail_with(EXIT_CANNOT, error.error.text);
    array_finish(&listing.threads);
    buffer_finish(&text);
    return status;
}
