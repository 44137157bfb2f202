#include "ui/app/title_line.h"

#include "analysis/caveats.h"

/* Where there is little room, only the current view has its name. */
static void draw_tabs(const struct app *app, struct pen *pen, bool named)
{
    struct buffer tab = {0};
    for (enum view_id id = VIEWS; id-- > 0;) {
        const struct view_entry *entry = &view_entries[id];
        if (!entry->key)
            continue;
        bool current = id == app->current;
        tab.size = 0;
        buffer_printf(&tab,
                      current && app->canvas.theme->depth == COLOURS_NONE ? "[%s %s]"
                      : current                                           ? " %s %s "
                      : named                                             ? " %s %s "
                                                                          : " %s ",
                      entry->key, entry->title);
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

void draw_title_line(const struct app *app, struct pen pen)
{
    enum {
        NAMED_TABS = 66,
        LEAST_FOR_NAME = 20
    };
    const struct trace *trace = app->ui.trace;
    struct buffer facts = {0};
    int64_t threads = 0;
    array_each(thread, &trace->threads)
        threads += thread->idle_cpu == NO_ID;
    const char *path = app->ui.workspace->opener.files[0].path,
               *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    struct pen background = pen;
    pen_fill(&background, ROLE_TITLE, ' ');
    if (pen.right > 2 * LEAST_FOR_NAME)
        draw_tabs(app, &pen, pen.right >= NAMED_TABS + 50);
    pen_printf(&pen, ROLE_TITLE, app->ui.workspace->opener.file_count > 1 ? " %s +%zu" : " %s",
               name, app->ui.workspace->opener.file_count - 1);

    if (trace->cpus.count)
        buffer_printf(&facts, "  %zu CPU%s\n", trace->cpus.count,
                      plural((int64_t)trace->cpus.count));
    buffer_printf(&facts, "  %s thread%s\n  %s event%s\n  %s\n", format_count(threads).text,
                  plural(threads), format_count(trace->event_count).text,
                  plural(trace->event_count),
                  format_duration(MAX(range_length(trace->bounds), 1) - 1, trace->unit).text);
    add_caveats(trace, &facts);
    /* The last are worth the most, so the first give way. */
    struct text rest = buffer_text(&facts);
    while (rest.size && (int)rest.size - 2 > pen.right - pen.x)
        text_split(&rest, '\n');
    while (rest.size && trace->files.count)
        pen_text(&pen, ROLE_TITLE, text_split(&rest, '\n'));
    buffer_finish(&facts);
}
