#include "ui/views/flame.h"

#include "base/safe_text.h"
#include "ui/views/analysis_view.h"
#include "ui/views/flame_paint.h"

enum {
    FOOTER_ROWS = 3,
    READABLE_CELLS = 12,
    WIDTH_BEFORE_DRAWING = 80
};

struct flame_view {
    struct analysis_view base;
    struct flame_request request;
    bool weight_chosen; /* else it follows what the trace holds */
    struct flame flame;
    struct flame_layout layout;
    flame_id zoom, selected; /* the selected frame always has a box */
    int width;
    struct scroller rows;
    struct buffer word; /* that was last searched for */
};

static struct flame_view *flame_view_of(struct view *view)
{
    return CONTAINER_OF(view, struct flame_view, base.view);
}

static const struct flame_node *node_of(const struct flame_view *view, flame_id id)
{
    return &view->flame.nodes.items[id];
}

static enum flame_weight weight_of(const struct flame_view *view, const struct trace *trace)
{
    return view->weight_chosen ? view->request.weight : flame_default_weight(trace);
}

static bool compute(struct analysis_view *base)
{
    struct flame_view *view = flame_view_of(&base->view);
    struct flame_request request = {weight_of(view, base->scope.trace), view->request.bottom_up};
    struct progress *progress = &base->job.progress;
    bool done = base->baseline.trace
                    ? flame_compare(base->baseline, base->scope, request, progress, &view->flame,
                                    &base->error)
                    : flame_compute(base->scope, request, progress, &view->flame, &base->error);
    if (done)
        flame_order_by_width(&view->flame);
    return done;
}

static void adopt(struct analysis_view *base)
{
    struct flame_view *view = flame_view_of(&base->view);
    view->zoom = FLAME_ROOT;
    view->selected = node_of(view, FLAME_ROOT)->first_child;
}

static void discard(struct analysis_view *base)
{
    flame_finish(&flame_view_of(&base->view)->flame);
}

static bool has_frames(struct flame_view *view)
{
    return analysis_view_ready(&view->base) && view->selected != NO_ID;
}

/* The outermost zoom at which the frame has room for a name. */
static flame_id zoom_showing(const struct flame_view *view, flame_id id)
{
    double widest = (double)flame_node_width(node_of(view, id)) * view->width / READABLE_CELLS;
    while (id != FLAME_ROOT &&
           (double)flame_node_width(node_of(view, node_of(view, id)->parent)) <= widest)
        id = node_of(view, id)->parent;
    return id;
}

/* Returns the selection's box, for which the zoom gives way if it must. */
static const struct flame_box *lay_out(struct flame_view *view)
{
    flame_lay_out(&view->layout, &view->flame, view->zoom, view->width);
    if (!flame_box_of(&view->layout, &view->flame, view->selected)) {
        view->zoom = zoom_showing(view, view->selected);
        flame_lay_out(&view->layout, &view->flame, view->zoom, view->width);
    }
    return flame_box_of(&view->layout, &view->flame, view->selected);
}

static void draw_heading(const struct flame_view *view, struct pen pen)
{
    pen_printf(&pen, ROLE_HEADING, " %s by ", view->request.bottom_up ? "Bottom-up" : "Top-down");
    if (view->base.phase != ANALYSIS_READY) {
        pen_printf(&pen, ROLE_HEADING, "%s",
                   flame_weight_name(weight_of(view, view->base.scope.trace)));
        return;
    }
    pen_printf(&pen, ROLE_HEADING, "%s", flame_unit_name(&view->flame));
    if (view->flame.differential) {
        pen_text(&pen, ROLE_BLOCKED, TEXT("  +more"));
        pen_text(&pen, ROLE_LOAD, TEXT(" -less"));
        pen_text(&pen, ROLE_TEXT, TEXT(" than the baseline"));
    }
    analysis_view_draw_caveats(&view->base, &pen, view->flame.incomplete, "");
    struct text legend = TEXT("▁░ too narrow to draw ");
    if (pen.right - pen.x > (int)safe_text_width(legend))
        pen_right(&pen, ROLE_FAINT, legend);
}

static void draw_footer(const struct flame_view *view, struct canvas *canvas, struct area area)
{
    struct pen rule = draw_rule(canvas, area, node_of(view, view->selected)->name, false);
    size_t shown = view->rows.top + (size_t)view->rows.height;
    if (view->rows.count > shown)
        pen_printf(&rule, ROLE_FAINT, " +%zu deeper ", view->rows.count - shown);
    struct buffer text = {0};
    describe_frame(&view->flame, view->selected, &text);
    struct text lines = buffer_text(&text);
    for (int row = 1; lines.size; row++) {
        struct pen pen = pen_at(canvas, area, row);
        pen.x++;
        pen_text(&pen, ROLE_TEXT, text_split(&lines, '\n'));
    }
    buffer_finish(&text);
}

static void draw_graph(struct flame_view *view, struct canvas *canvas, struct area area)
{
    view->width = MAX(area.width, 1);
    lay_out(view);
    size_t deepest = 0;
    array_each(box, &view->layout.boxes)
        deepest = MAX(deepest, node_of(view, box->frame)->depth);
    view->rows.cursor = node_of(view, view->selected)->depth - 1U;
    scroller_fit(&view->rows, deepest, area.height);
    struct flame_picture picture = {
        &view->flame,           &view->layout, view->zoom, view->selected, buffer_text(&view->word),
        (int)view->rows.top + 1};
    paint_flame(&picture, canvas, area);
}

static void draw(struct view *base, struct canvas *canvas, struct area area, bool focused)
{
    (void)focused;
    struct flame_view *view = flame_view_of(base);
    bool ready = analysis_view_ready(&view->base);
    draw_heading(view, pen_at(canvas, area_take_top(&area, 1), 0));
    if (!ready) {
        analysis_view_draw_pending(&view->base, canvas, area);
    } else if (!has_frames(view)) {
        analysis_view_draw_empty(&view->base, canvas, area, "calls",
                                 "trace-cmd record -p function_graph -e sched");
    } else {
        struct area footer = area_take_bottom(&area, FOOTER_ROWS);
        draw_graph(view, canvas, area);
        draw_footer(view, canvas, footer);
    }
}

static flame_id frame_beside(struct flame_view *view, enum direction direction)
{
    const struct flame_box *own = lay_out(view);
    const struct flame_box *box = flame_box_beside(&view->layout, &view->flame, own, direction);
    return box ? box->frame : NO_ID;
}

static flame_id previous_sibling(const struct flame_view *view, flame_id of)
{
    flame_id id = node_of(view, node_of(view, of)->parent)->first_child;
    while (id != NO_ID && node_of(view, id)->next_sibling != of)
        id = node_of(view, id)->next_sibling;
    return id;
}

/* Toward the zoomed frame from above it, and otherwise to the widest. */
static flame_id frame_beneath(const struct flame_view *view, flame_id parent)
{
    for (flame_id id = view->zoom; id != FLAME_ROOT; id = node_of(view, id)->parent)
        if (node_of(view, id)->parent == parent)
            return id;
    return node_of(view, parent)->first_child;
}

/* Up or down, as far as there are frames. */
static flame_id frame_rows_away(const struct flame_view *view, int rows)
{
    flame_id id = view->selected;
    for (; rows < 0 && node_of(view, id)->depth > 1; rows++)
        id = node_of(view, id)->parent;
    for (; rows > 0 && node_of(view, id)->first_child != NO_ID; rows--)
        id = frame_beneath(view, id);
    return id;
}

/* Where an action moves the selection; NO_ID if nowhere. */
static flame_id frame_after(struct flame_view *view, enum action action)
{
    int page = MAX(view->rows.height - 1, 1);
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        return frame_beside(view, action == ACTION_LEFT ? BACKWARD : FORWARD);
    case ACTION_PREVIOUS_ITEM:
        return previous_sibling(view, view->selected);
    case ACTION_NEXT_ITEM:
        return node_of(view, view->selected)->next_sibling;
    case ACTION_UP:
    case ACTION_DOWN:
        return frame_rows_away(view, action == ACTION_UP ? -1 : 1);
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        return frame_rows_away(view, action == ACTION_PAGE_UP ? -page : page);
    case ACTION_TOP:
    case ACTION_BOTTOM:
        return frame_rows_away(view, action == ACTION_TOP ? -MAX_DEPTH : MAX_DEPTH);
    default:
        return NO_ID;
    }
}

/* A caller of the same width would look no different, so those are passed over. */
static flame_id wider_ancestor(const struct flame_view *view, flame_id id)
{
    int64_t width = flame_node_width(node_of(view, id));
    while (id != FLAME_ROOT && flame_node_width(node_of(view, id)) == width)
        id = node_of(view, id)->parent;
    return id;
}

/* The selection moves up to a frame that is still drawn. */
static void zoom_to(struct flame_view *view, flame_id zoom)
{
    view->zoom = zoom;
    flame_lay_out(&view->layout, &view->flame, zoom, view->width);
    while (!flame_box_of(&view->layout, &view->flame, view->selected))
        view->selected = node_of(view, view->selected)->parent;
}

/* A frame with no call of its own, such as a type, stands for the longest of its children. */
static struct item selection(struct view *base)
{
    struct flame_view *view = flame_view_of(base);
    flame_id id = has_frames(view) ? view->selected : NO_ID;
    while (id != NO_ID && node_of(view, id)->longest.lane.kind == ITEM_NONE)
        id = node_of(view, id)->first_child;
    return id == NO_ID ? (struct item){0} : node_of(view, id)->longest;
}

static void go_to_longest(struct view *base)
{
    struct item call = selection(base);
    if (call.lane.kind == ITEM_NONE)
        ui_say(base->ui, ROLE_WARNING, "this frame has no call to go to");
    else
        ui_go_to(base->ui, call, item_thread(base->ui->trace, &call));
}

static bool act_on_frames(struct flame_view *view, enum action action)
{
    flame_id next = frame_after(view, action);
    if (next != NO_ID)
        view->selected = next;
    else if (action == ACTION_ZOOM_IN)
        zoom_to(view, view->selected);
    else if (action == ACTION_ZOOM_OUT)
        zoom_to(view, wider_ancestor(view, view->zoom));
    else if (action == ACTION_WHOLE)
        zoom_to(view, FLAME_ROOT);
    else if (action == ACTION_ENTER || action == ACTION_LONGEST_HIT)
        go_to_longest(&view->base.view);
    else if (action == ACTION_ESCAPE && view->word.size)
        view->word.size = 0;
    else
        return action == ACTION_LEFT || action == ACTION_RIGHT || action == ACTION_PREVIOUS_ITEM ||
               action == ACTION_NEXT_ITEM;
    lay_out(view);
    return true;
}

static bool has_samples(const struct trace *trace)
{
    array_each(file, &trace->files)
        if (file_lane(file, STORE_GROUP, LANE_SAMPLES).count)
            return true;
    return false;
}

static void choose_next_weight(struct flame_view *view, const struct trace *trace)
{
    unsigned choices = has_samples(trace) ? FLAME_WEIGHTS : WEIGHT_SAMPLES;
    view->request.weight = (weight_of(view, trace) + 1) % choices;
    view->weight_chosen = true;
}

static bool act(struct view *base, enum action action)
{
    struct flame_view *view = flame_view_of(base);
    if (action != ACTION_NEXT_MODE && action != ACTION_NEXT_WEIGHT)
        return has_frames(view) ? act_on_frames(view, action)
                                : analysis_view_act_pending(&view->base, action);
    analysis_view_reset(&view->base);
    if (action == ACTION_NEXT_MODE)
        view->request.bottom_up = !view->request.bottom_up;
    else
        choose_next_weight(view, base->ui->trace);
    return true;
}

/* Hits are visited from the widest to the narrowest. */
static bool comes_before(const struct flame_view *view, flame_id a, flame_id b,
                         enum direction direction)
{
    int order = COMPARE(flame_node_width(node_of(view, b)), flame_node_width(node_of(view, a)));
    return (order ? order : COMPARE(a, b)) * direction < 0;
}

static bool find(struct view *base, struct text word, enum direction direction, bool from_here)
{
    struct flame_view *view = flame_view_of(base);
    view->word.size = 0;
    buffer_add(&view->word, word);
    if (!has_frames(view))
        return false;
    flame_id first = NO_ID, next = NO_ID;
    for (flame_id id = FLAME_ROOT + 1; id < view->flame.nodes.count; id++) {
        if (flame_node_width(node_of(view, id)) == 0 ||
            !text_contains_smart_case(node_of(view, id)->name, word))
            continue;
        if (first == NO_ID || comes_before(view, id, first, direction))
            first = id;
        if (!from_here && comes_before(view, view->selected, id, direction) &&
            (next == NO_ID || comes_before(view, id, next, direction)))
            next = id;
    }
    if (first == NO_ID)
        return false;
    view->selected = next == NO_ID ? first : next;
    view->zoom = zoom_showing(view, view->selected);
    return true;
}

static void copy(struct view *base, struct buffer *out)
{
    struct flame_view *view = flame_view_of(base);
    if (!has_frames(view))
        return;
    safe_text_add(out, node_of(view, view->selected)->name, KEEP_NO_CONTROLS);
    buffer_add_char(out, '\n');
    describe_frame(&view->flame, view->selected, out);
}

static void destroy(struct view *base)
{
    struct flame_view *view = flame_view_of(base);
    analysis_view_reset(&view->base);
    flame_layout_finish(&view->layout);
    buffer_finish(&view->word);
    free(view);
}

static const struct hint hints[] = {
    {ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "zoom"}, {ACTION_ENTER, ACTION_NONE, "longest call"},
    {ACTION_NEXT_MODE, ACTION_NONE, "turn"},   {ACTION_NEXT_WEIGHT, ACTION_NONE, "weight"},
    {ACTION_SEARCH, ACTION_NONE, "search"},    {ACTION_PREVIOUS_ITEM, ACTION_NEXT_ITEM, "siblings"},
    {ACTION_BASELINE, ACTION_NONE, "compare"}, {0},
};

struct view *flame_view_create(struct ui *ui)
{
    static const struct analysis analysis = {compute, adopt, discard};
    static const struct view_type type = {.hints = hints,
                                          .draw = draw,
                                          .act = act,
                                          .destroy = destroy,
                                          .changed = analysis_view_changed,
                                          .selection = selection,
                                          .copy = copy,
                                          .find = find,
                                          .job = analysis_view_job};
    struct flame_view *view = NEW(struct flame_view);
    view->base = (struct analysis_view){.view = {&type, ui}, .analysis = &analysis};
    view->width = WIDTH_BEFORE_DRAWING;
    return &view->base.view;
}
