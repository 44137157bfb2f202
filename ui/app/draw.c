/* Lays the screen out: the title, the view with its panes, and the hint line. */
#include "analysis/info/caveats.h"
#include "base/safe_text.h"
#include "ui/app/app.h"
#include "ui/app/findings.h"
#include "ui/app/hint_line.h"
#include "ui/canvas_svg.h"
#include "ui/theme_file.h"
#include "ui/views/details.h"
#include "ui/views/events.h"
#include "ui/views/timeline/rows/labels.h"

static int width_of_tabs(const struct app *app, enum view_id first_unnamed)
{
    size_t width = 0;
    for (enum view_id id = 0; id < VIEWS; id++) {
        const struct view_entry *entry = &view_entries[id];
        if (!entry->key)
            continue;
        width += safe_text_width(text_from(keymap_key(&app->ui.keymap, entry->action).text)) + 2;
        width += id < first_unnamed || id == app->current ? strlen(entry->title) + 1 : 0;
    }
    return (int)width;
}

/* The current view has its name, and so have as many of the first ones as fit in `room`. */
static void draw_tabs(const struct app *app, struct pen *pen, int room)
{
    struct buffer tab = {0};
    enum view_id first_unnamed = VIEWS;
    while (first_unnamed > 0 && width_of_tabs(app, first_unnamed) > room)
        first_unnamed--;
    for (enum view_id id = VIEWS; id-- > 0;) {
        const struct view_entry *entry = &view_entries[id];
        if (!entry->key)
            continue;
        bool current = id == app->current;
        tab.size = 0;
        buffer_printf(&tab,
                      current && app->canvas.theme->depth == COLOURS_NONE ? "[%s %s]"
                      : current || id < first_unnamed                     ? " %s %s "
                                                                          : " %s ",
                      keymap_key(&app->ui.keymap, entry->action).text, entry->title);
        int right = pen->right;
        pen_right(pen, current ? ROLE_TITLE_ACTIVE : ROLE_TITLE, buffer_text(&tab));
        pen_add_button(pen, pen->right, right, entry->action);
    }
    buffer_finish(&tab);
}

static void add_caveats(const struct trace *trace, struct buffer *facts)
{
    for (enum caveat caveat = 0; caveat < CAVEATS; caveat++) {
        bool applies = false;
        array_each(file, &trace->files)
            applies = applies || caveat_applies(file, caveat, ALL_TIME);
        if (applies)
            buffer_printf(facts, "  %s\n", caveat_label(caveat));
    }
}

/* Each ends in a newline. */
static void add_facts(const struct trace *trace, struct buffer *facts)
{
    int64_t threads = (int64_t)(trace->threads.count - trace->idle_thread_count);
    if (trace->cpus.count)
        buffer_printf(facts, "  %zu CPU%s\n", trace->cpus.count,
                      plural((int64_t)trace->cpus.count));
    buffer_printf(facts, "  %s thread%s\n  %s event%s\n  %s\n", format_count(threads).text,
                  plural(threads), format_count(trace->event_count).text,
                  plural(trace->event_count),
                  format_duration(MAX(range_length(trace->bounds), 1) - 1, trace->unit).text);
    add_caveats(trace, facts);
}

static int width_of_facts(struct text facts)
{
    size_t width = 0;
    while (facts.size)
        width += safe_text_width(text_split(&facts, '\n'));
    return (int)width;
}

/* The file's name, its size, and a tab for each numbered view. Where room is short, the tabs lose
 * their names, and then the first facts are dropped: the last matter most. */
static void draw_title_line(const struct app *app, struct pen pen)
{
    enum {
        LEAST_FOR_TABS = 41
    };
    const struct opener *opener = &app->ui.workspace->opener;
    const char *path = opener->files[0].path;
    struct buffer name = {0}, facts = {0};
    buffer_printf(&name, opener->file_count > 1 ? " %s +%zu" : " %s",
                  strrchr(path, '/') ? strrchr(path, '/') + 1 : path, opener->file_count - 1);
    if (app->ui.trace->files.count)
        add_facts(app->ui.trace, &facts);

    struct pen background = pen;
    pen_fill(&background, ROLE_TITLE, ' ');
    struct text rest = buffer_text(&facts);
    if (pen.right >= LEAST_FOR_TABS)
        draw_tabs(app, &pen,
                  pen.right - (int)safe_text_width(buffer_text(&name)) - width_of_facts(rest) - 1);
    pen_text(&pen, ROLE_TITLE, buffer_text(&name));
    while (rest.size && width_of_facts(rest) >= pen.right - pen.x)
        text_split(&rest, '\n');
    while (rest.size)
        pen_text(&pen, ROLE_TITLE, text_split(&rest, '\n'));
    buffer_finish(&name);
    buffer_finish(&facts);
}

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
        buffer_printf(out, "\n%s %s it.", ui_key(&app->ui, ACTION_FOLD).text,
                      row->open && !(row->kind == ROW_CPUS && row->hidden) ? "folds" : "unfolds");
    else
        buffer_printf(out, "\nNothing is selected here. %s and %s step to this row's nearest item.",
                      ui_key(&app->ui, ACTION_PREVIOUS_ITEM).text,
                      ui_key(&app->ui, ACTION_NEXT_ITEM).text);
    buffer_finish(&name);
}

/* The text of a finding, unless that is empty, takes the place of the selection's. */
static void draw_details(struct app *app, struct area area, struct text finding)
{
    const struct viewport *viewport = &app->timeline->place.viewport;
    struct view *details = app->views[VIEW_DETAILS];
    if (app->focus != VIEW_DETAILS) {
        struct buffer otherwise = {0}, corner = {0};
        struct item item = finding.size ? (struct item){0} : app_selection(app);
        if (finding.size)
            buffer_add(&otherwise, finding);
        else
            describe_row(app, &otherwise);
        if (app->current == VIEW_EVENTS)
            events_view_describe_position(app->views[VIEW_EVENTS], &corner);
        else
            buffer_printf(
                &corner, "cursor %s",
                format_grouped_time(viewport->cursor, viewport->axis.step, app->ui.trace->unit)
                    .text);
        details_view_show(details, &item, viewport->cursor, buffer_text(&otherwise),
                          buffer_text(&corner),
                          app->blocks_on_jobs                         ? RANK_NOW
                          : item_exists(&app->timeline->place.chosen) ? RANK_WHEN_READY
                                                                      : RANK_IF_QUICK);
        buffer_finish(&otherwise);
        buffer_finish(&corner);
    }
    draw_view(app, VIEW_DETAILS, area);
    struct item_links links = details_view_links(details);
    if (app->current == VIEW_TIMELINE && !app->timeline->untouched) {
        timeline_mark_link(app->timeline, &app->canvas, &links.in);
        timeline_mark_link(app->timeline, &app->canvas, &links.out);
    }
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
        LARGE_DETAILS_MIN_ROWS = 36
    };
    if ((app->focus == VIEW_DETAILS && !app_has_details_pane(app)) ||
        (app->focus == VIEW_EVENTS && app->current != VIEW_EVENTS && !app_has_event_pane(app)))
        app->focus = app->current;
    struct buffer finding = {0};
    findings_describe_visited(app, &finding);
    int details_height = app->focus == VIEW_DETAILS                              ? area.height / 2
                         : area.height >= LARGE_DETAILS_MIN_ROWS || finding.size ? 5
                                                                                 : 3;
    findings_draw_line(app, &area);
    struct area details = area_take_bottom(&area, app_has_details_pane(app) ? details_height : 0);
    struct area events =
        area_take_bottom(&area, app_has_event_pane(app) ? MAX(area.height / 5, 4) : 0);
    for (enum view_id id = 0; id < VIEWS; id++)
        app->views[id]->area = (struct area){0};
    draw_view(app, app->current, area);
    if (events.height)
        draw_event_pane(app, events);
    if (details.height)
        draw_details(app, details, buffer_text(&finding));
    else
        details_view_hide(app->views[VIEW_DETAILS]);
    buffer_finish(&finding);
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

void app_lay_out(struct app *app, int width, int height)
{
    app->ui.only_lays_out = true;
    app_draw(app, width, height);
    app->ui.only_lays_out = false;
}

void app_print_screen(struct app *app, struct buffer *out)
{
    struct theme shown = app->theme;
    app->theme = theme_default(COLOURS_NONE);
    app_draw(app, app->canvas.width, app->canvas.height);
    canvas_print(&app->canvas, false, out);
    app->theme = shown;
}

void app_print_svg(struct app *app, struct buffer *out)
{
    struct canvas *canvas = &app->canvas;
    bool was_ascii = canvas->ascii;
    canvas->theme = &app->picture_theme;
    canvas->ascii = false;
    app_draw(app, canvas->width, canvas->height);
    canvas_print_svg(canvas, (struct area){0, 0, canvas->width, canvas->height}, out);
    canvas->theme = &app->theme;
    canvas->ascii = was_ascii;
}
