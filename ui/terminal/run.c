#include "ui/terminal/run.h"

#include "ui/app/findings.h"
#include "ui/terminal/terminal.h"

enum {
    PROGRESS_INTERVAL_MS = 100
};

/* The screen opens only after this delay, so that a small trace is never shown half indexed, and a
 * bad file never makes it flash. */
#define START_DELAY (120 * MILLISECOND)

/* A pipe is left alone until its trace has come: `ssh` at its other end may need the terminal. */
static void wait_for_start(struct workspace *workspace)
{
    nanos deadline = monotonic_time() + START_DELAY;
    while (workspace_is_loading(workspace) &&
           (monotonic_time() < deadline || opener_awaits_pipe(&workspace->opener))) {
        notifier_wait(workspace->notifier, 10);
        workspace_update(workspace);
    }
}

/* Indexing that the user has cancelled leaves what it had reached on screen. So does a source that
 * was followed, which may not be there to read again. */
static bool has_failed(const struct workspace *workspace, struct error *error)
{
    bool failed =
        workspace_failure(workspace) && !progress_cancelled(&workspace->opener.job.progress) &&
        (workspace->unit_conflict.text[0] || !opener_failed_following(&workspace->opener));
    if (failed)
        error_set(error, "%s", workspace_failure(workspace));
    return failed;
}

/* The app on its terminal. */
struct screen {
    struct app_waiter waiter;
    struct terminal *terminal;
    struct app *app;
    bool stale;               /* the terminal has yet to be shown a change */
    ARRAY(keypress) deferred; /* typed while commands were being run */
};

static void serve_requests(struct screen *screen)
{
    struct app *app = screen->app;
    if (app->clipboard.size)
        terminal_copy(screen->terminal, buffer_text(&app->clipboard));
    if (app->suspends)
        terminal_suspend(screen->terminal);
    if (app->redraws)
        terminal_invalidate(screen->terminal);
    terminal_report_mouse(screen->terminal, app->mouse.wanted);
    app->clipboard.size = 0;
    app->suspends = app->redraws = false;
}

static void lay_out(struct app *app)
{
    app_lay_out(app, terminal_area().width, terminal_area().height);
}

static void show_if_due(struct screen *screen)
{
    if (!screen->stale || terminal_is_behind(screen->terminal))
        return;
    app_draw(screen->app, terminal_area().width, terminal_area().height);
    terminal_show(screen->terminal, &screen->app->canvas);
    screen->stale = false;
}

/* The sleep has a timeout while a frame is waiting to be shown. */
static void sleep_until_needed(struct screen *screen)
{
    struct app *app = screen->app;
    bool working = app->was_working || app_is_working(app);
    screen->stale |= terminal_wait(screen->terminal, app->ui.workspace->notifier,
                                   working || screen->stale ? PROGRESS_INTERVAL_MS : -1) ||
                     working;
    app->quits |= terminal_has_ended(screen->terminal);
}

/* A command of -c may take long: it shows its progress, and Ctrl-C or a hang-up still ends it. */
static void wait_for_command(struct app_waiter *waiter)
{
    struct screen *screen = CONTAINER_OF(waiter, struct screen, waiter);
    show_if_due(screen);
    sleep_until_needed(screen);
    for (struct user_input input; (input = terminal_input(screen->terminal)).kind != INPUT_NONE;) {
        if (input.key == PRESS_CONTROL('c'))
            app_act(screen->app, ACTION_CANCEL);
        else if (input.kind == INPUT_KEY)
            array_push(&screen->deferred, input.key);
    }
}

static void take_input(struct screen *screen)
{
    struct app *app = screen->app;
    for (struct user_input input;
         !app->quits && (input = terminal_input(screen->terminal)).kind != INPUT_NONE;
         serve_requests(screen)) {
        if (input.kind == INPUT_KEY)
            app_press(app, input.key);
        else if (input.kind == INPUT_PASTE)
            app_paste(app, input.pasted);
        else
            app_mouse(app, input.mouse);
        findings_pause_for_input(app);
        screen->stale = true;
    }
}

/* A source that is followed may never end. */
static bool is_ready(const struct workspace *workspace)
{
    return (workspace->trace->finished && !workspace_is_loading(workspace)) ||
           (opener_follows(&workspace->opener) &&
            workspace->trace->files.count >= workspace->opener.file_count &&
            range_length(workspace->trace->bounds));
}

static bool run_setup(struct screen *screen, struct screen_setup *setup)
{
    struct app *app = screen->app;
    lay_out(app);
    app->waiter = &screen->waiter;
    bool accepted = setup->on_loaded(setup, app);
    app->waiter = NULL;
    for (size_t i = 0; i < screen->deferred.count && !app->quits; i++)
        app_press(app, screen->deferred.items[i]);
    array_finish(&screen->deferred);
    serve_requests(screen);
    screen->stale = true;
    return accepted;
}

static enum screen_end loop(struct screen *screen, struct screen_setup *setup, struct error *error)
{
    struct app *app = screen->app;
    serve_requests(screen);
    lay_out(app);
    for (bool set_up = false; !app->quits;) {
        take_input(screen);
        app_update(app);
        screen->stale |= app->was_working;
        if (has_failed(app->ui.workspace, error))
            return SCREEN_FAILED;
        if (!set_up && is_ready(app->ui.workspace)) {
            set_up = true;
            if (!run_setup(screen, setup))
                return SCREEN_REFUSED_BY_SETUP;
        }
        if (app->quits)
            break;
        show_if_due(screen);
        filter_state_start_jobs(&app->ui.filter_state);
        sleep_until_needed(screen);
    }
    return SCREEN_CLOSED;
}

enum screen_end run_screen(struct workspace *workspace, struct screen_setup *setup,
                           struct error *error)
{
    wait_for_start(workspace);
    struct terminal *terminal = has_failed(workspace, error) ? NULL : terminal_open(error);
    if (!terminal)
        return SCREEN_FAILED;
    struct screen screen = {
        {wait_for_command},
        terminal,
        app_create(workspace, MIN(terminal_colours(), setup->colours), setup->ascii),
        .stale = true};
    screen.app->has_terminal = true;
    setup->on_opened(setup, screen.app);
    enum screen_end end = loop(&screen, setup, error);
    app_destroy(screen.app);
    job_cancel_and_wait(&workspace->opener.job); /* before a signal can end the program */
    terminal_close(terminal);
    return end;
}
