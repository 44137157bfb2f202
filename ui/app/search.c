#include "ui/app/search.h"

#include "query/calls.h"

/* A hit that comes this soon is drawn with the key that asked for it. */
enum {
    PROMPT_ANSWER_MS = 20
};

static void seek(struct app *app, struct item from, enum direction direction)
{
    struct filter_state *filter_state = &app->ui.filter_state;
    filter_state_seek(filter_state, from, direction);
    for (nanos deadline = monotonic_time() + PROMPT_ANSWER_MS * MILLISECOND;
         !job_is_done(&filter_state->seek.job) && monotonic_time() < deadline;)
        notifier_wait(*filter_state->notifier, 1);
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
    filter_state_set_search(&app->ui.filter_state, app->ui.trace, right ? search : NULL);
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
    if (app->ui.filter_state.hits)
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
    const struct timeline_position *here = &app->timeline->place;
    if (!app->ui.filter_state.hits) {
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
    if (!app->ui.filter_state.hits && !set_search_to_selection(app))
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
    struct filter_state *filter_state = &app->ui.filter_state;
    struct item found;
    bool wrapped;
    if (filter_state_take_found(filter_state, &found, &wrapped) && item_exists(&found)) {
        go_to_hit(app, found);
        if (wrapped && app->prompt.kind == PROMPT_NONE)
            ui_say(&app->ui, ROLE_TEXT, "went on from the trace's %s",
                   filter_state->seek.direction == FORWARD ? "start" : "end");
    }
    if (!filter_state->hits || filter_state_is_searching(filter_state))
        return;
    if (!matches_are_complete(filter_state->hits)) {
        if (filter_state->hits->failed && app->prompt.kind == PROMPT_SEARCH)
            prompt_refuse(&app->prompt, filter_state->hits->error.text, app->prompt.caret);
        else
            ui_say(&app->ui, filter_state->hits->failed ? ROLE_ERROR : ROLE_TEXT,
                   "search ended: %s",
                   filter_state->hits->failed ? filter_state->hits->error.text : "cancelled");
        filter_state_set_search(filter_state, app->ui.trace, NULL);
        return;
    }
    if (app->wants_longest && item_exists(&filter_state->hits->longest))
        go_to_hit(app, filter_state->hits->longest);
    app->wants_longest = false;
    if (item_exists(&app->hit) && app->hit_number == 0)
        app->hit_number = matches_position(filter_state->hits, &app->hit);
}

void search_describe(const struct app *app, struct buffer *out)
{
    enum {
        LONGEST_QUOTED = 24
    };
    const struct filter_state *filter_state = &app->ui.filter_state;
    if (!filter_state->hits)
        return;
    int64_t count = filter_state->hits->count;
    struct text source = filter_state_search(filter_state)->source;
    buffer_add_string(out, "  ");
    if (app->prompt.kind == PROMPT_NONE && source.size <= LONGEST_QUOTED)
        buffer_printf(out, "/%s  ", source.data);
    if (filter_state_is_searching(filter_state))
        buffer_printf(out, "%s hits so far, %u%%", format_count(count).text,
                      progress_percent(&filter_state->hits->job.progress));
    else if (count == 0)
        buffer_add_string(out, filter_state->kept ? "no hits within the filter" : "no hits");
    else if (app->hit_number && items_equal(&app->hit, &app->timeline->place.chosen))
        buffer_printf(out, "%s of %s hit%s", format_count(app->hit_number).text,
                      format_count(count).text, plural(count));
    else
        buffer_printf(out, "%s hit%s", format_count(count).text, plural(count));
}
