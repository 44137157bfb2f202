/* A view is a small table of callbacks. `struct ui` is the state that all views share. */
#pragma once

#include "analysis/flame/callers.h"
#include "ui/actions.h"
#include "ui/canvas.h"
#include "ui/filter_state.h"
#include "ui/marks.h"
#include "workspace/workspace.h"

/* A place to show on the timeline: an item if it has a kind, else its range and maybe a thread. */
struct destination {
    struct item item;
    thread_id thread;
};

/* Two runs to compare; the same one twice stands for none. */
struct machine_pair {
    machine_index before, after;
};

#define NO_MACHINES ((struct machine_pair){0, 0})
#define FIRST_TWO_MACHINES ((struct machine_pair){0, 1})

/* What the two ends of a wake-up or a flow are marked with. */
enum {
    LINK_SOURCE_MARK = U'○',
    LINK_TARGET_MARK = U'●'
};

struct ui {
    struct workspace *workspace;
    struct keymap keymap;
    struct filter_state filter_state;
    struct marks marks;
    nanos range_anchor;    /* the one end of a range that has been set; else NO_TIME */
    struct scope baseline; /* what `D` set aside to compare with; it has no trace until then */
    struct machine_pair compared; /* in place of a baseline */
    bool folds_numbers;           /* in statistics and flame graphs */
    bool only_lays_out;           /* what is being drawn will not be shown */
    struct event_reader events;   /* for this thread */
    struct trace *trace;          /* the one that `events` and the views are on */

    struct buffer message; /* shown until the next key */
    enum role message_role;
    bool wants_timeline; /* set with `destination` by a view, for the app to act on */
    struct destination destination;
};

void ui_say(struct ui *ui, enum role role, const char *format, ...) PRINTF_LIKE(3);
/* What a message tells the user to type for an action: its key, or else its command. */
struct label ui_key(const struct ui *ui, enum action action);
/* False until both machines are there. */
bool ui_compares_machines(const struct ui *ui);
/* With a baseline, or one machine with another. */
bool ui_compares(const struct ui *ui);
void ui_go_to(struct ui *ui, struct item item, thread_id thread);

/* One or two keys, and what they do in this view. A list of them ends with an empty one. */
struct hint {
    enum action first, second;
    const char *label;
};

/* What has changed. CHANGE_FILTER is also sent when the range or the baseline changes. */
enum change {
    CHANGE_TRACE,
    CHANGE_FILTER,
    CHANGE_PROGRESS
};

/* The mouse within a view: where it is, and where it was when its button went down. */
struct mouse_drag {
    struct mouse_event now, start;
    int last_x;
};

struct view;

/* All but `hints`, `draw`, `act` and `destroy` may be NULL. */
struct view_type {
    const struct hint *hints;
    void (*draw)(struct view *view, struct canvas *canvas, struct area area, bool focused);
    /* False if the action means nothing here. */
    bool (*act)(struct view *view, enum action action);
    void (*destroy)(struct view *view);
    void (*changed)(struct view *view, enum change change);
    struct item (*selection)(struct view *view);
    /* The selected function, where that is not the selected item's. False if there is none. */
    bool (*function)(struct view *view, struct chosen_function *chosen);
    /* Appends the selection as safe text, where that is no item. */
    void (*copy)(struct view *view, struct buffer *out);
    /* For a view that searches its own contents rather than the trace: moves to the next match,
     * which may be where it is if `from_here`. False if there is none. */
    bool (*find)(struct view *view, struct text word, enum direction direction, bool from_here);
    /* Its job, while one is running. The app shows its progress, cancels it on Ctrl-C, and sends
     * CHANGE_PROGRESS now and then and when it is done. */
    struct job *(*job)(struct view *view);
    /* Positions are relative to the view's corner. False asks for the default handling of lists. */
    bool (*mouse)(struct view *view, const struct mouse_drag *drag);
};

struct view {
    const struct view_type *type;
    struct ui *ui;
    struct area area; /* where it was drawn in the last frame */
};

#define DECLARE_NUMBERED(id, command, key, help, title, create, traits) \
    struct view *create(struct ui *ui);
#define DECLARE_OTHER(id, create, traits) struct view *create(struct ui *ui);
EACH_VIEW(DECLARE_NUMBERED, DECLARE_OTHER)

/* A cursor in a list that is longer than its window. */
struct scroller {
    size_t count, cursor, top;
    int height;
};

/* The keys that move among rows. False for any other action. */
bool scroller_act(struct scroller *scroller, enum action action);
/* Brings the cursor into a window of this height. */
void scroller_fit(struct scroller *scroller, size_t count, int height);

/* A line across the row, with a title in it. Returns a pen for more, before the line's end. */
struct pen draw_rule(struct canvas *canvas, struct area area, struct text title, bool focused);
/* A title that was too long for its rule takes up to `most` rows from the top of the area. */
void draw_whole_title(struct canvas *canvas, struct area *area, struct text title, int most);
bool rule_holds_title(struct area area, struct text title);
/* In the middle of the area: why it is empty, and what to press. */
void draw_notice(struct canvas *canvas, struct area area, const char *format, ...) PRINTF_LIKE(3);
/* Gives a row that has been drawn the look of the selection. */
void highlight_row(struct canvas *canvas, struct area area, int row, bool focused);
/* Takes as much of a line of safe text as fits, breaking between two facts, or else at a space. */
struct text take_wrapped(struct text *line, int width);
/* How many rows that makes of the line, up to `most`. */
int wrapped_height(struct text line, int width, int most);
