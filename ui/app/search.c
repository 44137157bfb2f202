#include "ui/app/search.h"

#include "query/calls.h"

/* A hit that comes this soon is drawn with the key that asked for it. */
enum {
    PROMPT_ANSWER_MS = 20
};

static void seek(struct app *app, struct item from, enum direction direction)
{
    struct lens *lens = &app->ui.lens;
    lens_seek(lens, from, direction);
    for (nanos deadline = monotonic_time() + PROMPT_ANSWER_MS * MILLISECOND;
         !job_is_done(&lens->seek.job) && monotonic_time() < deadline;)
        bell_wait(*lens->bell, 1);
    app->was_working = true;
    search_update(app);
}

bool search_highlight(struct app *app, struct text expression, struct error *error,
                      size_t *error_at)
{
    bool empty = text_trim(expression).size == 0;
    struct filter *search = empty ? NULL : filter_parse(expression, error, error_at);
    bool right =
        empty || (search && workspace_check_filter(app->ui.workspace, search, error, error_at));
    lens_set_search(&app->ui.lens, app->ui.trace, right ? search : NULL);
    filter_release(search);
    app->hit = (struct item){0};
    app->hit_number = 0;
    app->wants_longest = false;
    return right;
}

bool search_start(struct app *app, struct text expression, struct item from, struct error *error,
                  size_t *error_at)
{
    if (!search_highlight(app, expression, error, error_at))
        return false;
    if (app->ui.lens.hits)
        seek(app, from, FORWARD);
    return true;
}

/* Until the user has moved the cursor, its place means nothing to them. */
struct item search_origin(struct app *app)
{
    const struct viewport *viewport = &app->timeline->place.viewport;
    if (app->focus == VIEW_EVENTS)
        return (struct item){.range = app_selection(app).range};
    return (struct item){
        .range = {app->timeline->untouched
                      ? viewport->axis.start
                      : axis_edge(viewport->axis, viewport_cursor_cell(viewport))}};
}

void search_again(struct app *app, enum direction direction)
{
    const struct whereabouts *here = &app->timeline->place;
    if (!app->ui.lens.hits) {
        ui_say(&app->ui, ROLE_TEXT, "there is no search; / starts one");
        return;
    }
    struct item from =
        item_exists(&here->chosen) ? here->chosen : (struct item){.range = {here->viewport.cursor}};
    seek(app, from, direction);
}

/* Appends an expression that finds the selection's namesakes. False if nothing is selected. */
static bool describe_namesakes(struct app *app, struct buffer *expression)
{
    struct item item = app_selection(app);
    struct slice slice;
    if (item.lane.kind == ITEM_EVENT) {
        struct trace_event event = item_event(&app->ui.events, &item);
        item = event_find_slice(&app->ui.events, &event, &slice) ? item_of_slice(&slice) : item;
    }
    thread_id thread = item_thread(app->ui.trace, &item);
    if (item.lane.kind == ITEM_RUN && thread != NO_ID) {
        buffer_printf(expression, "utid=%u", thread);
        return true;
    }
    if (item.lane.kind != ITEM_SLICE && item.lane.kind != ITEM_STATE &&
        item.lane.kind != ITEM_EVENT)
        return false;
    buffer_add_string(expression, item.lane.kind == ITEM_SLICE   ? "name="
                                  : item.lane.kind == ITEM_EVENT ? "event="
                                                                 : "state=");
    filter_quote(item_name(app->ui.trace, &item), expression);
    if (item.lane.kind == ITEM_STATE)
        buffer_printf(expression, " utid=%u", thread);
    return true;
}

/* False, having said why, if there is nothing to search for. */
static bool set_search_to_selection(struct app *app)
{
    struct buffer expression = {0};
    struct error error = {"nothing with a name is selected"};
    bool set = describe_namesakes(app, &expression) &&
               search_highlight(app, buffer_text(&expression), &error, &(size_t){0});
    if (!set)
        ui_say(&app->ui, ROLE_TEXT, "%s", error.text);
    buffer_finish(&expression);
    return set;
}

void search_selected(struct app *app)
{
    struct item from = app_selection(app);
    if (set_search_to_selection(app))
        seek(app, from, FORWARD);
}

void search_longest(struct app *app)
{
    if (!app->ui.lens.hits && !set_search_to_selection(app))
        return;

    app->wants_longest = app->was_working = true;
}

static void go_to_hit(struct app *app, struct item hit)
{
    app->hit = hit;
    app->hit_number = 0;
    if (app->prompt.kind == PROMPT_NONE)
        timeline_remember(app->timeline);
    timeline_go_to_item(app->timeline, &hit);
    app_follow_cursor(app);
    if (!app_view_has(app, SHOWS_CURSOR))
        app_show(app, VIEW_TIMELINE);
}

void search_update(struct app *app)
{
    struct lens *lens = &app->ui.lens;
    struct item found;
    bool wrapped;
    if (lens_take_found(lens, &found, &wrapped) && item_exists(&found)) {
        go_to_hit(app, found);
        if (wrapped && app->prompt.kind == PROMPT_NONE)
            ui_say(&app->ui, ROLE_TEXT, "went on from the trace's %s",
                   lens->seek.direction == FORWARD ? "start" : "end");
    }
    if (!lens->hits || lens_is_searching(lens))
        return;
    if (!matches_are_complete(lens->hits)) {
        if (lens->hits->failed && app->prompt.kind == PROMPT_SEARCH)
            prompt_refuse(&app->prompt, lens->hits->error.text, app->prompt.caret);
        else
            ui_say(&app->ui, lens->hits->failed ? ROLE_ERROR : ROLE_TEXT, "search ended: %s",
                   lens->hits->failed ? lens->hits->error.text : "cancelled");
        lens_set_search(lens, app->ui.trace, NULL);
        return;
    }
    if (app->wants_longest && item_exists(&lens->hits->longest))
        go_to_hit(app, lens->hits->longest);
    app->wants_longest = false;
    if (item_exists(&app->hit) && app->hit_number == 0)
        app->hit_number = matches_position(lens->hits, &app->hit);
}

void search_describe(const struct app *app, struct buffer *out)
{
    enum {
        LONGEST_QUOTED = 24
    };
    const struct lens *lens = &app->ui.lens;
    if (!lens->hits)
        return;
    int64_t count = lens->hits->count;
    struct text source = lens_search(lens)->source;
    buffer_add_string(out, "  ");
    if (app->prompt.kind == PROMPT_NONE && source.size <= LONGEST_QUOTED)
        buffer_printf(out, "/%s  ", source.data);
    if (lens_is_searching(lens))
        buffer_printf(out, "%s hits so far, %u%%", format_count(count).text,
                      progress_percent(&lens->hits->job.progress));
    else if (count == 0)
        buffer_add_string(out, lens->kept ? "no hits within the filter" : "no hits");
    else if (app->hit_number && items_equal(&app->hit, &app->timeline->place.chosen))
        buffer_printf(out, "%s of %s hit%s", format_count(app->hit_number).text,
                      format_count(count).text, plural(count));
    else
        buffer_printf(out, "%s hit%s", format_count(count).text, plural(count));
}
