#include "ui/app/findings.h"

#include "base/safe_text.h"
#include "ui/app/delays.h"
#include "ui/views/findings.h"

enum {
    LINE_MIN_ROWS = 10
};

#define PAUSE_AFTER_KEY (300 * MILLISECOND)

void findings_update(struct app *app)
{
    if ((app->findings.are_sought && app->has_had_keys) || !app->ui.trace->finished ||
        workspace_is_loading(app->ui.workspace) || app->canvas.height == 0)
        return;
    app->findings.are_sought = true;
    findings_view_prepare(app->views[VIEW_FINDINGS], !app->has_terminal);
}

void findings_pause_for_input(struct app *app)
{
    struct view *view = app->views[VIEW_FINDINGS];
    struct job *job = view->type->job(view);
    if (job)
        progress_pause(&job->progress, app->current == VIEW_FINDINGS ? 0 : PAUSE_AFTER_KEY);
}

static void go_to_finding(struct app *app, const struct finding *finding)
{
    delays_show(app, finding);
    app->findings.visited = app->timeline->place;
    app->findings.last = finding;
}

static bool is_visited(struct app *app)
{
    const struct timeline_position *here = &app->timeline->place, *there = &app->findings.visited;
    return app->current == VIEW_TIMELINE && app->findings.last && !app->timeline->deselected &&
           app->findings.last == findings_view_chosen(app->views[VIEW_FINDINGS]) &&
           here->viewport.cursor == there->viewport.cursor &&
           row_key(&here->row) == row_key(&there->row) &&
           items_equal(&here->chosen, &there->chosen);
}

/* View 8 says why there is none to go to. */
static void go_to_next_finding(struct app *app)
{
    struct view *view = app->views[VIEW_FINDINGS];
    findings_view_prepare(view, !app->has_terminal);
    if (is_visited(app))
        findings_view_choose_next(view);
    if (findings_view_chosen(view))
        go_to_finding(app, findings_view_chosen(view));
    else
        app_show(app, VIEW_FINDINGS);
}

bool findings_act(struct app *app, enum action action)
{
    struct view *view = app->views[VIEW_FINDINGS];
    bool is_listed = app->current == VIEW_FINDINGS && findings_view_chosen(view);
    if (action != ACTION_FINDING && !(action == ACTION_ENTER && is_listed))
        return false;
    go_to_next_finding(app);
    return true;
}

void findings_draw_line(struct app *app, struct area *area)
{
    struct view *view = app->views[VIEW_FINDINGS];
    const struct path_overlay *overlay = &app->timeline->overlay;
    if (app->current != VIEW_TIMELINE || area->height < LINE_MIN_ROWS ||
        (!findings_view_chosen(view) && !overlay->trace))
        return;
    struct pen pen = pen_at(&app->canvas, area_take_bottom(area, 1), 0);
    struct buffer text = {0};
    path_overlay_describe(overlay, app->timeline->place.viewport.cursor, &text);
    if (text.size && !is_visited(app)) {
        pen_printf(&pen, ROLE_HEADING, " %s", buffer_string(&text));
    } else if (findings_view_chosen(view)) {
        const struct keymap *keymap = &app->ui.keymap;
        pen_add_button(&pen, pen.x, pen.right, ACTION_FINDING);
        pen_printf(&pen, ROLE_KEY, " %s ", keymap_key(keymap, ACTION_FINDING).text);
        bool offers_next = is_visited(app) && findings_view_count(view) > 1;
        text.size = 0;
        if (offers_next)
            buffer_add_string(&text, "next finding");
        else
            findings_view_name_chosen(view, &text);
        pen_text(&pen, offers_next ? ROLE_FAINT : ROLE_WARNING, buffer_text(&text));
        if (pen.x + (int)sizeof "  8 all findings" <= pen.right) {
            pen_printf(&pen, ROLE_KEY, "  %s", keymap_key(keymap, ACTION_VIEW_FINDINGS).text);
            pen_text(&pen, ROLE_FAINT, TEXT(" all findings"));
        }
    }
    buffer_finish(&text);
}

void findings_describe_visited(struct app *app, struct buffer *out)
{
    if (!is_visited(app))
        return;
    struct buffer name = {0};
    findings_view_name_chosen(app->views[VIEW_FINDINGS], &name);
    safe_text_add(out, buffer_text(&name), KEEP_NO_CONTROLS);
    buffer_add_char(out, '\n');
    safe_text_add(out, app->findings.last->text, KEEP_NO_CONTROLS);
    buffer_finish(&name);
}
