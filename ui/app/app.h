/* The whole screen, without a terminal: keys go in, and a canvas comes out. */
#pragma once

#include "ui/app/commands/settings.h"
#include "ui/app/prompt/editor.h"
#include "ui/views/timeline/timeline.h"

/* A row of EACH_VIEW. Only a numbered view has a key, a title and an action. */
struct view_entry {
    struct view *(*create)(struct ui *ui);
    const char *key, *title;
    enum view_traits traits;
    enum action action;
};

extern const struct view_entry view_entries[VIEWS];

enum pane_choice {
    PANE_IF_TALL,
    PANE_SHOWN,
    PANE_HIDDEN
};

/* The state when the prompt was opened. A search moves the view as you type, and Esc restores this.
 */
struct prompt_origin {
    struct timeline_position place;
    struct folds folds;
    size_t top;
    bool untouched;
    struct item from;
    struct filter *search;
    size_t skipped; /* matches of a track's name */
};

/* Sleeps until a job may have ended, and attends to the terminal meanwhile. */
struct app_waiter {
    void (*wait)(struct app_waiter *waiter);
};

struct mouse_state {
    bool wanted;
    bool pressed;           /* the button went down in a view, which gets the drag */
    enum view_id view;      /* that view */
    struct mouse_drag last; /* what it was last sent */
};

/* A plot or a drawing whose track the cursor is to go to, once it is there. */
struct awaited_rule {
    enum rule_kind kind;
    struct text name; /* empty if there is none */
    size_t tracks_before;
};

struct app {
    struct ui ui;
    struct theme theme;
    struct theme picture_theme; /* the same in full colour, whatever the terminal has */
    enum colour_depth colours;  /* that the terminal has */
    struct mouse_state mouse;
    struct settings settings;
    struct canvas canvas;
    struct view *views[VIEWS];
    struct timeline *timeline;
    enum view_id current, before; /* `before` is what an overlay covers */
    enum view_id focus;           /* the current view, or one of its panes */
    enum pane_choice event_pane, details_pane;
    enum view_id jumped_from;          /* to the timeline; `u` goes back there */
    size_t jump_number;                /* that jump's place in the timeline's history */
    struct timeline_position followed; /* where the event list was last moved to */

    struct prompt prompt;
    struct prompt_origin origin;
    struct buffer word;        /* the last search in a view that searches its own contents */
    struct item hit;           /* the last hit that was visited */
    int64_t hit_number;        /* its rank among all hits; 0 until they are counted */
    bool wants_longest;        /* go to the longest hit once they are counted */
    struct exporter *exporter; /* NULL unless a file is being written */
    struct {
        struct item item;
        int64_t rank;
    } slowest; /* the span that `S` last went to */
    struct awaited_rule awaited_rule;
    struct {
        bool are_sought;
        const struct finding *last; /* that was gone to; only to compare with the chosen one */
        struct timeline_position visited; /* where that put the cursor */
    } findings;
    bool has_had_keys;
    bool was_working, fully_indexed;
    bool followed_source; /* true even after following has stopped */
    bool blocks_on_jobs;  /* drawing may block until its jobs have ended */

    bool has_terminal;         /* so it has a clipboard, and marks are kept for the next time */
    struct app_waiter *waiter; /* for app_wait_until_idle(); may be NULL */
    bool old_marks_imported, warned_of_history;
    bool sourcing; /* a saved view or the config file is being applied */

    /* Requests that the terminal's loop carries out and then clears: */
    bool quits, suspends, redraws;
    struct buffer clipboard;
};

struct app *app_create(struct workspace *workspace, enum colour_depth colours, bool ascii);
void app_destroy(struct app *app);

/* Picks up new snapshots and the results of jobs. */
void app_update(struct app *app);
bool app_is_working(const struct app *app);
/* Draws and updates until no job is running. */
void app_wait_until_idle(struct app *app);

void app_press(struct app *app, keypress key);
void app_mouse(struct app *app, struct mouse_event mouse);
/* Pastes into the prompt, as one line. The text is never treated as keys. */
void app_paste(struct app *app, struct text text);
/* Presses keys written as for --keys, each after the previous one has had its effect. */
bool app_press_all(struct app *app, struct text keys, struct error *error);
void app_act(struct app *app, enum action action);

/* Draws into `canvas`. */
void app_draw(struct app *app, int width, int height);
/* The same for a frame that will not be shown. It leaves out the bars, which cost the most. */
void app_lay_out(struct app *app, int width, int height);
/* Appends the screen as plain text that reads without colours. */
void app_print_screen(struct app *app, struct buffer *out);
void app_print_svg(struct app *app, struct buffer *out);

/* For the app's own files. */

void app_show(struct app *app, enum view_id view);
/* Shows it on the timeline. `u` goes back to the view that was open. */
void app_jump(struct app *app, const struct destination *destination);
bool app_view_has(const struct app *app, enum view_traits trait);
/* Call it after the workspace's filter or range has been set. */
void app_scope_changed(struct app *app);
struct item app_selection(struct app *app);
/* False if no function is selected. */
bool app_selected_function(struct app *app, struct chosen_function *function);
bool app_has_event_pane(const struct app *app);
bool app_has_details_pane(const struct app *app);
/* Moves the event list to the timeline's cursor, if that has moved. */
void app_follow_cursor(struct app *app);
/* The running job of the current view, or NULL. */
struct job *app_view_job(const struct app *app);
