/* Lays the screen out: the title, the view with its panes, and the hint line. */
#include "base/safe_text.h"
#include "ui/app/app.h"
#include "ui/app/hint_line.h"
#include "ui/app/title_line.h"
#include "ui/theme_file.h"
#include "ui/views/details.h"
#include "ui/views/events.h"
#include "ui/views/timeline/labels.h"

static void draw_view(struct app *app, enum view_id id, struct area area)
{
    app->views[id]->area = area;
    app->views[id]->type->draw(app->views[id], &app->canvas, area, app->focus == id);
}

static void describe_row(const struct app *app, struct buffer *out)
{
    const struct timeline_row *row = &app->timeline->place.row;
    struct buffer name = {0};
    if (app->current != VIEW_TIMELINE)
        return;
    name_row(app->ui.trace, row, app->timeline->place.viewport.cursor, &name);
    safe_text_add(out, buffer_text(&name), KEEP_NO_CONTROLS);
    if (row->kind == ROW_PROCESS)
        buffer_printf(out, "\n%u thread%s", row->hidden, plural(row->hidden));
    if (row->foldable && row->kind != ROW_THREAD && row->kind != ROW_CPU)
        buffer_printf(out, "\nSpace %s it.",
                      row->open && !(row->kind == ROW_CPUS && row->hidden) ? "folds" : "unfolds");
    else
        buffer_add_string(out,
                          "\nNothing is selected here. , and . step to this row's nearest item.");
    buffer_finish(&name);
}

static void draw_details(struct app *app, struct area area)
{
    const struct viewport *viewport = &app->timeline->place.viewport;
    struct view *details = app->views[VIEW_DETAILS];
    if (app->focus != VIEW_DETAILS) {
        struct buffer otherwise = {0}, corner = {0};
        struct item item = app_selection(app);
        describe_row(app, &otherwise);
        if (app->current == VIEW_EVENTS)
            events_view_describe_position(app->views[VIEW_EVENTS], &corner);
        else
            buffer_printf(
                &corner, "cursor %s",
                format_grouped_time(viewport->cursor, viewport->axis.step, app->ui.trace->unit)
                    .text);
        details_view_show(details, &item, buffer_text(&otherwise), buffer_text(&corner),
                          app->unhurried                              ? RANK_NOW
                          : item_exists(&app->timeline->place.chosen) ? RANK_WHEN_READY
                                                                      : RANK_IF_QUICK);
        buffer_finish(&otherwise);
        buffer_finish(&corner);
    }
    draw_view(app, VIEW_DETAILS, area);
}

static void draw_event_pane(struct app *app, struct area area)
{
    struct view *events = app->views[VIEW_EVENTS];
    struct buffer position = {0};
    struct pen rule =
        draw_rule(&app->canvas, area_take_top(&area, 1), TEXT("events"), app->focus == VIEW_EVENTS);
    app_follow_cursor(app);
    draw_view(app, VIEW_EVENTS, area);
    buffer_add_char(&position, ' ');
    events_view_describe_position(events, &position);
    buffer_add_char(&position, ' ');
    pen_right(&rule, ROLE_FAINT, buffer_text(&position));
    buffer_finish(&position);
}

static void draw_views(struct app *app, struct area area)
{
    enum {
        ROOMY = 36
    };
    if ((app->focus == VIEW_DETAILS && !app_has_details_pane(app)) ||
        (app->focus == VIEW_EVENTS && app->current != VIEW_EVENTS && !app_has_event_pane(app)))
        app->focus = app->current;
    int details_height = app->focus == VIEW_DETAILS ? area.height / 2
                         : area.height >= ROOMY     ? 5
                                                    : 3;
    struct area details = area_take_bottom(&area, app_has_details_pane(app) ? details_height : 0);
    struct area events =
        area_take_bottom(&area, app_has_event_pane(app) ? MAX(area.height / 5, 4) : 0);
    for (enum view_id id = 0; id < VIEWS; id++)
        app->views[id]->area = (struct area){0};
    draw_view(app, app->current, area);
    if (events.height)
        draw_event_pane(app, events);
    if (details.height)
        draw_details(app, details);
    else
        details_view_hide(app->views[VIEW_DETAILS]);
}

void app_draw(struct app *app, int width, int height)
{
    struct area screen = {0, 0, width, height}, area = screen;
    canvas_reset(&app->canvas, width, height);
    area_take_bottom(&area, 1);
    draw_title_line(app, pen_at(&app->canvas, area_take_top(&area, 1), 0));
    draw_views(app, area);
    draw_hint_line(app, screen);
}

void app_print_screen(struct app *app, struct buffer *out)
{
    struct theme shown = app->theme;
    app->theme = theme_default(COLOURS_NONE);
    app_draw(app, app->canvas.width, app->canvas.height);
    canvas_print(&app->canvas, false, out);
    app->theme = shown;
}
