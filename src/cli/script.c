#include "cli/script.h"

#include "cli/display_options.h"
#include "ui/app/commands.h"

struct app *script_make_app(struct workspace *workspace, const struct options *options)
{
    struct app *app = app_create(
        workspace, options->color || options->colors ? wanted_colours(options) : COLOURS_NONE,
        wants_ascii(options));
    app_draw(app, options->columns, options->rows);
    return app;
}

bool script_run(struct app *app, const struct options *options, struct option_error *error)
{
    app_scope_changed(app);
    if (workspace_has_range(app->ui.workspace))
        timeline_show_range(app->timeline, app->ui.workspace->range);
    settings_continue(app);
    array_each(command, &options->commands) {
        struct command_error fault;
        app_settle(app);
        if (app->waiter && app->quits)
            return true;
        if (!command_run(app, text_from(*command), &fault)) {
            *error = (struct option_error){fault.error, *command, fault.at, fault.is_of_file};
            return false;
        }
    }
    error->typed = NULL;
    if (!options->keys)
        return true;
    app_settle(app);
    return app_press_all(app, text_from(options->keys), &error->error);
}
