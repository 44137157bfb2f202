#include "ui/app/commands.h"

#include "base/nearest.h"
#include "base/time_text.h"
#include "query/filter/scanner.h"
#include "ui/app/arranging.h"
#include "ui/app/bookmarking.h"
#include "ui/app/exporting.h"
#include "ui/app/narrowing.h"
#include "ui/app/saved_view.h"
#include "ui/app/search.h"
#include "ui/app/spanning.h"
#include "ui/views/result.h"
#include "ui/views/sql.h"
#include "ui/views/timeline/address.h"
#include "workspace/exporter.h"
#include "workspace/user_files.h"

static bool run_goto(struct app *app, struct text arguments, struct command_error *fault)
{
    nanos time;
    if (!workspace_parse_time(app->ui.workspace, arguments, &time, &fault->error))
        return false;
    timeline_remember(app->timeline);
    timeline_go_to_time(app->timeline, time);
    app_follow_cursor(app);
    return true;
}

/* A time may have spaces in it, so the second starts at the last word with a point or a sign. */
static bool parse_range(const struct app *app, struct text text, struct range *range,
                        struct error *error)
{
    const struct trace *trace = app->ui.trace;
    size_t split = 0, last_space = 0;
    for (size_t i = 1; i < text.size; i++) {
        last_space = text.data[i] == ' ' ? i : last_space;
        split = strchr(".+", text.data[i]) ? last_space : split;
    }
    split = split ? split : last_space;
    if (split == 0)
        return FAIL(error, "give two times, FROM and TO");
    if (!parse_time((struct text){text.data, split}, trace->unit, trace->bounds.start,
                    &range->start, error) ||
        !parse_time(text_skip(text, split), trace->unit, trace->bounds.start, &range->end, error))
        return false;
    return workspace_check_range(app->ui.workspace, *range, error);
}

static bool run_zoom(struct app *app, struct text arguments, struct command_error *fault)
{
    struct range range;
    if (!parse_range(app, arguments, &range, &fault->error))
        return false;
    timeline_remember(app->timeline);
    timeline_show_range(app->timeline, range);
    return true;
}

static bool run_range(struct app *app, struct text arguments, struct command_error *fault)
{
    struct range range;
    return parse_range(app, arguments, &range, &fault->error) &&
           narrow_to_range(app, range, &fault->error);
}

/* In a view, later lines say where the cursor goes. */
static bool run_search(struct app *app, struct text arguments, struct command_error *fault)
{
    if (app->sourcing)
        return search_highlight(app, arguments, &fault->error, &fault->at);
    return search_start(app, arguments, search_origin(app), &fault->error, &fault->at);
}

static bool run_filter(struct app *app, struct text arguments, struct command_error *fault)
{
    return narrow_by_filter(app, arguments, &fault->error, &fault->at);
}

static bool run_span(struct app *app, struct text arguments, struct command_error *fault)
{
    return spanning_add_rule(app, arguments, &fault->error, &fault->at);
}

static bool run_sql(struct app *app, struct text arguments, struct command_error *fault)
{
    if (!sql_view_run(app->views[VIEW_SQL], arguments, &fault->error, &fault->at))
        return false;
    app_show(app, VIEW_SQL);
    return true;
}

static bool run_table(struct app *app, struct text arguments, struct command_error *fault)
{
    const struct analysis *analysis = analysis_named(arguments);
    if (analysis) {
        result_view_choose(app->views[VIEW_TABLE], analysis);
        app_show(app, VIEW_TABLE);
        return true;
    }
    struct buffer names = {0};
    for (size_t i = 0; i < analysis_count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", analyses[i]->name);
    error_set(&fault->error, "there is no analysis '%.*s'; there are %s", TEXT_ARGS(arguments),
              buffer_string(&names));
    buffer_finish(&names);
    return false;
}

static bool run_track(struct app *app, struct text arguments, struct command_error *fault)
{
    timeline_remember(app->timeline);
    app_show(app, VIEW_TIMELINE);
    return timeline_find_track(app->timeline, arguments, 0) ||
           FAIL(&fault->error, "no track%s has '%.*s' in its name",
                app->ui.workspace->filter ? " that the filter keeps" : "", TEXT_ARGS(arguments));
}

/* A word, or a text in quotes. It lives in the arena. */
static struct text take_argument(struct text *rest, struct arena *arena)
{
    struct scanner scanner = {.source = *rest, .arena = arena, .error = &(struct error){""}};
    struct text word =
        scanner_peek(&scanner) == '"' ? scanner_quoted(&scanner) : scanner_word(&scanner, "");
    *rest = text_trim(text_skip(*rest, scanner.at));
    return word;
}

static bool take_row(const struct app *app, struct text arguments, struct timeline_row *row,
                     struct error *error)
{
    struct arena arena = {0};
    struct text address = take_argument(&arguments, &arena);
    bool found =
        row_at_address(app->ui.trace, address, row) ||
        FAIL(error, "this trace has no row %s; rows are like cpu:2 or thread:186", address.data);
    arena_finish(&arena);
    return found;
}

static bool run_row(struct app *app, struct text arguments, struct command_error *fault)
{
    struct timeline_row row;
    if (!take_row(app, arguments, &row, &fault->error))
        return false;
    timeline_go_to_row(app->timeline, row);
    return true;
}

static bool set_fold(struct app *app, struct text arguments, bool open, struct error *error)
{
    struct timeline_row row;
    if (!take_row(app, arguments, &row, error))
        return false;
    folds_set(&app->timeline->folds, &row, open);
    timeline_invalidate(app->timeline);
    return true;
}

static bool run_fold(struct app *app, struct text arguments, struct command_error *fault)
{
    return set_fold(app, arguments, false, &fault->error);
}

static bool run_unfold(struct app *app, struct text arguments, struct command_error *fault)
{
    return set_fold(app, arguments, true, &fault->error);
}

static bool run_pin(struct app *app, struct text arguments, struct command_error *fault)
{
    struct timeline_row row;
    if (!take_row(app, arguments, &row, &fault->error))
        return false;
    folds_toggle_pin(&app->timeline->folds, &row);
    timeline_invalidate(app->timeline);
    return true;
}

static bool run_note(struct app *app, struct text arguments, struct command_error *fault)
{
    return bookmark_cursor(app, arguments, &fault->error);
}

/* The row need not exist: a note must outlive a change in how rows are told apart. */
static bool run_bookmark(struct app *app, struct text arguments, struct command_error *fault)
{
    struct arena arena = {0};
    nanos time;
    bool right = parse_time(take_argument(&arguments, &arena), app->ui.trace->unit,
                            app->ui.trace->bounds.start, &time, &fault->error);
    struct text row = take_argument(&arguments, &arena);
    struct text note =
        text_starts_with(arguments, "\"") ? take_argument(&arguments, &arena) : arguments;
    right = right && bookmark_address(app, time, row, note, &fault->error);
    arena_finish(&arena);
    return right;
}

static bool write_file(struct app *app, struct text name, struct buffer *content,
                       struct command_error *fault)
{
    char *path = user_path(name);
    const struct workspace *workspace = app->ui.workspace;
    bool may_write = workspace_check_not_source(workspace, path, &fault->error);
    bool written =
        may_write && user_file_share(path, buffer_text(content), &workspace->opener, &fault->error);
    fault->is_of_file = may_write && !written;
    if (written)
        ui_say(&app->ui, ROLE_TEXT, "wrote %s", path);
    free(path);
    buffer_finish(content);
    return written;
}

static bool run_screenshot(struct app *app, struct text arguments, struct command_error *fault)
{
    struct buffer screen = {0};
    app_print_screen(app, &screen);
    return write_file(app, arguments, &screen, fault);
}

static bool run_save(struct app *app, struct text arguments, struct command_error *fault)
{
    struct buffer view = {0};
    saved_view_describe(app, &view);
    return write_file(app, arguments, &view, fault);
}

static bool run_export(struct app *app, struct text arguments, struct command_error *fault)
{
    char *name = text_duplicate(arguments);
    fault->is_of_file = export_writer_for(name, &fault->error) != NULL;
    free(name);
    return exporting_start(app, arguments, &fault->error);
}

static bool run_source(struct app *app, struct text arguments, struct command_error *fault)
{
    char *path = user_path(arguments);
    bool sourced = saved_view_source(app, path, fault);
    free(path);
    bookmarks_keep(app);
    return sourced;
}

const struct typed_command typed_commands[] = {
    {"goto", "TIME", run_goto, COMMAND_SHOWING,
     "move the cursor to 34.2103, whole ns, or +1.5ms from the start"},
    {"zoom", "FROM TO", run_zoom, COMMAND_SHOWING, "show this stretch of time"},
    {"range", "FROM TO", run_range, COMMAND_SHOWING, "mark this stretch of time"},
    {"search", "EXPR", run_search, COMMAND_SHOWING, "search, as / does"},
    {"filter", "EXPR", run_filter, COMMAND_SHOWING, "filter, as f does"},
    {"span", "NAME=BEGIN..END[/KEY]", run_span, COMMAND_SHOWING,
     "make slices from pairs of events"},
    {"sql", "QUERY", run_sql, COMMAND_SHOWING, "run a query, as ; does"},
    {"table", "ANALYSIS", run_table, COMMAND_SHOWING,
     "show the rows of an analysis, such as threads or spans"},
    {"track", "NAME", run_track, COMMAND_SHOWING, "go to a track by its name"},
    {"row", "ROW", run_row, COMMAND_SHOWING,
     "go to a row, such as cpu:2, thread:186 or process:183"},
    {"fold", "ROW", run_fold, COMMAND_SHOWING, "fold a row"},
    {"unfold", "ROW", run_unfold, COMMAND_SHOWING, "unfold a row"},
    {"pin", "ROW", run_pin, COMMAND_SHOWING, "pin a row to the top"},
    {"note", "TEXT", run_note, COMMAND_SHOWING, "put a bookmark with a note at the cursor"},
    {"bookmark", "TIME ROW [NOTE]", run_bookmark, COMMAND_SHOWING, "put a bookmark anywhere"},
    {"offset", "N DURATION", arranging_run_offset, COMMAND_SHOWING, "shift the Nth file"},
    {"align", "RULE, or off", arranging_run_align, COMMAND_SHOWING,
     "line the files up by their events"},
    {"machine", "N NAME", arranging_run_machine, COMMAND_SHOWING, "name the Nth file's machine"},
    {"theme", "NAME", settings_run_theme, COMMAND_SETTING, "change the theme"},
    {"bind", "KEY ACTION", settings_run_bind, COMMAND_SETTING,
     "put an action or a command on a key"},
    {"mouse", "on, or off", settings_run_mouse, COMMAND_SETTING,
     "take the wheel, clicks and drags"},
    {"screenshot", "FILE", run_screenshot, COMMAND_OUTWARD, "write the screen as text"},
    {"export", "FILE", run_export, COMMAND_OUTWARD, "write what the filter and the range keep"},
    {"save", "FILE", run_save, COMMAND_OUTWARD, "write this view"},
    {"source", "FILE", run_source, COMMAND_OUTWARD, "apply a saved view"},
};
const size_t typed_command_count = COUNT_OF(typed_commands);

const struct typed_command *command_named(struct text name)
{
    for (size_t i = 0; i < typed_command_count; i++)
        if (text_is(name, typed_commands[i].name))
            return &typed_commands[i];
    return NULL;
}

struct text command_take_word(struct text *line)
{
    struct text word = {line->data, 0};
    while (word.size < line->size && word.data[word.size] != ' ' && word.data[word.size] != '\t')
        word.size++;
    *line = text_trim(text_skip(*line, word.size));
    return word;
}

/* Leaves `line` as the arguments. */
static struct text take_name(struct text *line)
{
    *line = text_trim(*line);
    *line = text_trim(text_skip(*line, text_starts_with(*line, ":")));
    struct text name = command_take_word(line);
    return text_is(name, "q") ? TEXT("quit") : name;
}

bool command_is(struct text line, const char *name)
{
    return text_is(take_name(&line), name);
}

enum command_scope command_scope(struct text line)
{
    struct text name = take_name(&line);
    enum action action = action_named(name);
    if (command_named(name) && (line.size || action == ACTION_NONE))
        return command_named(name)->scope;
    bool outward = action == ACTION_COPY || action == ACTION_COPY_SCREEN ||
                   action == ACTION_GO_TO_BOOKMARK || action >= ACTION_COMMAND;
    return outward ? COMMAND_OUTWARD : COMMAND_SHOWING;
}

bool command_is_harmless(struct text line)
{
    return command_scope(line) == COMMAND_SHOWING;
}

static bool refuse_unknown(struct text name, struct error *error)
{
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < typed_command_count; i++)
        nearest_offer(&nearest, text_from(typed_commands[i].name));
    for (size_t i = 0; i < action_entry_count; i++)
        nearest_offer(&nearest,
                      text_from(action_entries[i].command ? action_entries[i].command : "help"));
    if (nearest.best.size)
        return FAIL(error, "there is no command '%.*s'; did you mean %.*s?", TEXT_ARGS(name),
                    TEXT_ARGS(nearest.best));
    return FAIL(error, "there is no command '%.*s'", TEXT_ARGS(name));
}

bool command_check(struct text line, struct error *error)
{
    struct text name = take_name(&line);
    const struct typed_command *command = command_named(name);
    bool is_action = action_named(name) != ACTION_NONE;
    if (line.size ? command != NULL : is_action)
        return true;
    if (command || is_action)
        return FAIL(error, "%.*s takes %s", TEXT_ARGS(name),
                    command ? command->arguments : "no argument");
    return name.size == 0 || refuse_unknown(name, error);
}

bool command_run(struct app *app, struct text line, struct command_error *fault)
{
    struct text arguments = line, name = take_name(&arguments);
    fault->at = 0;
    fault->is_of_file = false;
    if (!command_check(line, &fault->error))
        return false;
    if (name.size == 0)
        return true;
    if (arguments.size == 0) {
        app_act(app, action_named(name));
        return true;
    }
    bool done = command_named(name)->run(app, arguments, fault);
    fault->at += (size_t)(arguments.data - line.data);
    return done;
}
