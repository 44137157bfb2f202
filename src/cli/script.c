#include "cli/script.h"

#include <langinfo.h>

#include "cli/command.h"
#include "ui/commands.h"

bool wants_ascii(const struct options *options)
{
    return options->ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
}

struct app *script_make_app(struct workspace *workspace, const struct options *options)
{
    struct app *app =
        app_create(workspace, options->color ? COLOURS_256 : COLOURS_NONE, wants_ascii(options));
    app_draw(app, options->columns, options->rows);
    return app;
}

bool script_run(struct app *app, const struct options *options, struct script_error *error)
{
    app_scope_changed(app);
    if (workspace_has_range(app->ui.workspace))
        timeline_show_range(app->timeline, app->ui.workspace->range);
    array_each(command, &options->commands) {
        struct command_error fault;
        app_settle(app);
        if (!command_run(app, text_from(*command), &fault)) {
            *error = (struct script_error){fault.error, *command, fault.at};
            return false;
        }
    }
    error->command = NULL;
    if (!options->keys)
        return true;
    app_settle(app);
    return app_press_all(app, text_from(options->keys), &error->error);
}

enum exit_status fail_script(const struct script_error *error)
{
    return error->command ? fail_at(error->error.text, text_from(error->command), error->at)
                          : fail_with(EXIT_USAGE, error->error.text);
}
