/* Keeps the timeline's rows in step with its place, and draws them. */
#include <ctype.h>
#include <stdio.h>

#include "analysis/names.h"
#include "base/safe_text.h"
#include "query/gpu/launches.h"
#include "ui/views/timeline/paint/painter.h"
#include "ui/views/timeline/rows/labels.h"
#include "ui/views/timeline/rows/span_rows.h"
#include "ui/views/timeline/timeline.h"

enum {
    NARROW_LABELS = 19,
    WIDE_LABELS = 36,
    WIDE_SCREEN = 132,
    SPARE_ROWS = 256 /* that an outline lists beyond those that the next key may show */
};

/* A recording on Android may begin with a few frames or lines of the log from long before. */
static void skip_stale_start(struct viewport *viewport, const struct trace *trace)
{
    struct range recorded = {NANOS_MAX, trace->bounds.end};
    const struct trace_file *file = trace->files.items;
    for (cpu_id cpu = 0; cpu < file_cpu_count(file); cpu++)
        if (file_cpu_entry(file, cpu)->first != NO_TIME)
            recorded.start = MIN(recorded.start, file_time(file, file_cpu_entry(file, cpu)->first));
    if (range_length(recorded) > 0 && range_length(recorded) < range_length(trace->bounds) / 2)
        viewport_show(viewport, recorded);
}

/* A trace of PyTorch starts in the longest gap of a GPU, whose cause the details then give. */
static bool choose_gpu_gap(struct timeline *timeline)
{
    const struct ui *ui = timeline->view.ui;
    struct viewport *viewport = &timeline->place.viewport;
    struct range longest = {0};
    for (gpu_index gpu = 0;
         !ui->filter_state.kept && !viewport->following && gpu < ui->trace->gpus.count; gpu++) {
        if (ui->trace->gpus.items[gpu].process == NO_ID)
            continue;
        nanos busy_until = gpu_recorded_range(ui->trace, gpu).start;
        array_each(period, &timeline->row_order.gpus.items[gpu].list) {
            struct range gap = {busy_until, period->range.start};
            busy_until = period->range.end;
            if (range_length(gap) <= range_length(longest) ||
                !range_holds(axis_range(viewport->axis), gap.end))
                continue;
            longest = gap;
            timeline->place.row = row_of_gpu(ui->trace, gpu);
        }
    }
    if (!range_length(longest))
        return false;
    longest.start = MAX(longest.start, viewport->axis.start);
    viewport_go_to(viewport, nanos_add(longest.start, range_length(longest) / 2));
    timeline->place.chosen = row_step(ui->trace, &timeline->place.row,
                                      &(struct item){.range.start = longest.end}, FORWARD);
    return true;
}

/* Starts on the busiest thread, or on the first that the filter shows. The cursor is in the middle
 * of its longest run (or slice or frame, without scheduling data), so that zooming in shows
 * something. */
static void choose_first_place(struct timeline *timeline)
{
    const struct ui *ui = timeline->view.ui;
    struct viewport *viewport = &timeline->place.viewport;
    const struct ranking *ranking = &timeline->row_order.ranking;
    const struct concerned_app *app = &ranking->summary.app;
    if (viewport->whole && !viewport->following && ui->trace->finished &&
        ui->trace->files.count == 1 && app->process != NO_ID)
        skip_stale_start(viewport, ui->trace);
    timeline->place.chosen = (struct item){0};
    if (choose_gpu_gap(timeline))
        return;
    thread_id thread = ui->filter_state.kept ? NO_ID : ranking->summary.busiest;
    for (uint32_t i = 0; i < ranking->summary.thread_count &&
                         (thread == NO_ID || !filter_state_shows_thread(&ui->filter_state, thread));
         i++)
        thread = ranking_thread(ranking, i)->id;
    bool found = thread != NO_ID && filter_state_shows_thread(&ui->filter_state, thread);
    timeline->place.row =
        (struct timeline_row){.kind = found ? ROW_THREAD : ROW_CPUS, .id = found ? thread : 0};
    timeline->place.row = row_shown_as(ui->trace, &timeline->place.row);

    struct range range = range_intersect(axis_range(viewport->axis), viewport->bounds);
    if (thread == ranking->summary.busiest && app->process != NO_ID &&
        range_overlaps(range, app->range))
        range = range_intersect(range, app->range);
    struct item_lane running = {found ? ITEM_STATE : ITEM_NONE, thread, LANE_RUNNING};
    if (timeline->place.row.kind == ROW_TRACK)
        running = item_lane_of_track(ui->trace, timeline->place.row.id, 0);
    struct item longest = item_longest_in(ui->trace, running, range);
    if (found && !item_exists(&longest))
        longest = item_longest_in(ui->trace, (struct item_lane){ITEM_FRAME, thread, 0}, range);
    if (item_exists(&longest))
        range = range_intersect(range, longest.range);
    if (!viewport->following)
        viewport_go_to(viewport, nanos_add(range.start, range_length(range) / 2));
}

static size_t scrolling_rows(const struct timeline *timeline)
{
    return (size_t)MAX(timeline->height - (int)timeline->outline.pinned, 1);
}

/* The index of the row, or of its owner if it is folded away. Else the number of rows. */
static size_t find_row_or_owner(const struct timeline *timeline, const struct timeline_row *row)
{
    const struct trace *trace = timeline->view.ui->trace;
    const struct timeline_row choices[] = {
        *row,
        {.kind = row->kind, .id = row->id, .lane = row->lane},
        {.kind = ROW_THREAD, .id = row_thread(trace, row)},
        {.kind = ROW_MORE_THREADS,
         .id = row_thread(trace, row) == NO_ID ? NO_ID : row_process(trace, row)},
        {.kind = ROW_PROCESS, .id = row_process(trace, row)},
        {.kind = ROW_CPU, .id = row_cpu(trace, row)},
    };
    size_t count = timeline->outline.rows.count, index = count;
    for (size_t i = 0; i < COUNT_OF(choices) && index == count; i++)
        index = outline_find(&timeline->outline, &choices[i]);
    return index;
}

/* If the cursor's row has been filtered out, a neighbour is used. */
static size_t find_cursor(const struct timeline *timeline)
{
    size_t count = timeline->outline.rows.count,
           index = find_row_or_owner(timeline, &timeline->place.row);
    return index < count ? index : MIN(timeline->cursor, count - 1);
}

static size_t rows_needed_at(const struct timeline *timeline, size_t index)
{
    return index + 2 * (size_t)MAX(timeline->height, 1);
}

/* It goes on until it has found the cursor's row, and enough after that. */
static void build_outline(struct timeline *timeline, size_t enough_rows)
{
    const struct ui *ui = timeline->view.ui;
    struct outline *outline = &timeline->outline;
    struct outline_request request = {
        ui->trace,
        &timeline->row_order,
        &timeline->folds,
        &ui->filter_state,
        axis_range(timeline->place.viewport.axis),
        timeline->height,
        timeline->wanted.items,
        timeline->wanted.count,
        timeline->overlay.rows.items,
        timeline->overlay.rows.count,
        enough_rows,
    };
    outline_build(outline, &request);
    while (outline->is_cut &&
           outline->rows.count <
               rows_needed_at(timeline, outline_find(outline, &timeline->place.row))) {
        request.enough_rows = 4 * outline->rows.count;
        outline_build(outline, &request);
    }
    timeline->cursor = find_cursor(timeline);
    timeline->place.row = outline->rows.items[timeline->cursor];
}

void timeline_list_rows(struct timeline *timeline, size_t count)
{
    if (timeline->outline.is_cut && timeline->outline.rows.count < count)
        build_outline(timeline, MAX(count, 2 * timeline->outline.rows.count));
}

static void rebuild_outline(struct timeline *timeline)
{
    bool steady = timeline->staleness == OUTLINE_MOVED && timeline->cursor >= timeline->top &&
                  timeline->cursor < timeline->outline.rows.count;
    size_t above = steady ? timeline->cursor - timeline->top : 0;
    timeline->wanted.count = 0;
    for (size_t i = 0; i < above; i++) {
        struct timeline_row row = timeline->outline.rows.items[timeline->top + i];
        row.lane = row.kind == ROW_TRACK ? 0 : row.lane; /* no empty depths */
        array_push(&timeline->wanted, row);
    }
    array_push(&timeline->wanted, timeline->place.row);
    build_outline(timeline,
                  rows_needed_at(timeline, MAX(timeline->cursor, timeline->top)) + SPARE_ROWS);
    size_t count = timeline->outline.rows.count;
    timeline->top = steady ? timeline->cursor - MIN(above, timeline->cursor)
                           : MIN(timeline->top, count - MIN(count, scrolling_rows(timeline)));
    timeline->top = timeline->untouched ? 0 : timeline->top;
    timeline->staleness = OUTLINE_CURRENT;
}

void timeline_update(struct timeline *timeline)
{
    if (path_overlay_update(&timeline->overlay, timeline->view.ui))
        timeline->staleness = OUTLINE_CHANGED;
    if (timeline->staleness != OUTLINE_CURRENT && timeline->untouched)
        choose_first_place(timeline);
    if (timeline->staleness != OUTLINE_CURRENT)
        rebuild_outline(timeline);
    timeline_list_rows(timeline, rows_needed_at(timeline, timeline->cursor));
    size_t rows = scrolling_rows(timeline), cursor = timeline->cursor;
    size_t end = cursor + MAX(timeline->place.row.lines, 1);
    if (cursor >= timeline->outline.pinned)
        timeline->top = MIN(MAX(timeline->top, end - MIN(end, rows)), cursor);
    timeline->top = MAX(timeline->top, timeline->outline.pinned);
}

/* The cursor's line is drawn only in cells without a label or a height. Across bars it is drawn on
 * every other row, since each such row costs two colour changes whenever it moves. */
static void draw_cursor(struct painter *painter, size_t cell, bool on_this_row)
{
    const struct cell *drawn = painted_cell(painter, cell);
    if (!drawn)
        return;
    struct style style = canvas_style(painter->canvas, ROLE_CURSOR);
    bool empty =
        cell_is_blank(painter, cell) || drawn->code == (painter->canvas->ascii ? '.' : U'·');
    if (drawn->code == ' ' && !empty && (on_this_row || painter->y % 2))
        style = drawn->style;
    else if (!empty)
        return;
    paint_cell(painter, cell, on_this_row ? U'┃' : U'│', style);
}

/* In the column between the labels and the cells. */
static void draw_scrollbar(const struct timeline *timeline, struct canvas *canvas, struct area area,
                           int x)
{
    size_t pinned = timeline->outline.pinned, count = timeline->outline.likely_count - pinned,
           room = scrolling_rows(timeline), above = timeline->top - pinned;
    if (above == 0 && count <= room)
        return;
    size_t first = MAX(above * room / count, above > 0),
           end = MIN((above + room) * room / count, room - (above + room < count));
    for (size_t line = MIN(first, room - 1);
         line < MAX(end, first + 1) && (int)(pinned + line) < area.height; line++)
        canvas_put(canvas, x, area.y + (int)(pinned + line), U'▏',
                   canvas_style(canvas, ROLE_FAINT));
}

static struct label busy_share(const struct painter *painter, gpu_index gpu)
{
    struct range range =
        range_intersect(range_intersect(axis_range(painter->grid.axis), painter->trace->bounds),
                        gpu_recorded_range(painter->trace, gpu));
    struct label share = {""};
    if (range_length(range))
        snprintf(share.text, sizeof share.text, "%.0f%% busy",
                 100 * (double)busy_time_in(&painter->gpus[gpu], range) /
                     (double)range_length(range));
    return share;
}

/* Of a counter or a folded group: its value at the cursor, or the selected one. A folded CPU has
 * its frequency, a thread its priority, and a GPU its busy share of the view. */
static struct label note_of(const struct painter *painter, const struct timeline_row *row,
                            nanos cursor)
{
    const struct trace *trace = painter->trace;
    if (row_gpu(trace, row) != NO_ID)
        return busy_share(painter, row_gpu(trace, row));
    bool plots = row_plots_values(trace, row);
    track_id track = plots                                ? row->id
                     : row->kind == ROW_CPU && !row->open ? cpu_frequency_track(trace, row->id)
                                                          : NO_ID;
    if (track == NO_ID)
        return name_unusual_priority(trace, row->kind == ROW_THREAD ? row->id : NO_ID, cursor);
    struct item value = painter->selection;
    if (value.lane.kind != ITEM_VALUE && row->kind == ROW_COUNTERS)
        value = counters_extreme_in(painter->filter_state, trace,
                                    counters_of_row(painter->counters, trace, row),
                                    (struct range){cursor, nanos_add(cursor, 1)});
    else if (value.lane.kind != ITEM_VALUE)
        value = counter_value_at(trace, track, cursor);
    if (!item_exists(&value))
        return plots ? (struct label){"?"} : (struct label){""};
    return format_quantity(item_row(trace, &value).counter.value, trace_track(trace, track)->unit);
}

/* A tall row has its value beside the cursor, on the line of its name. */
static void draw_beside_cursor(struct painter *painter, size_t cursor, struct label value)
{
    size_t width = safe_text_width(text_from(value.text));
    struct pen pen = cells_pen(
        painter, cursor + width < cell_count(painter) ? cursor + 1 : cursor - MIN(cursor, width),
        cell_count(painter));
    pen_text(&pen, ROLE_COUNTER, text_from(value.text));
}

/* Returns the note for its label. */
static struct label paint_line(const struct timeline *timeline, struct painter *painter,
                               const struct timeline_row *row)
{
    const struct viewport *viewport = &timeline->place.viewport;
    struct label scale = {""};
    if (timeline->view.ui->only_lays_out)
        return scale;
    if (row_is_of_spans(row))
        paint_span_row(painter, row, &timeline->view.ui->keymap);
    else if (row->kind == ROW_COUNTERS || row_plots_values(painter->trace, row))
        scale = paint_counter_row(painter, row);
    else
        paint_row(painter, row);
    if (row->line == 0 && row->lines)
        draw_beside_cursor(painter, viewport_cursor_cell(viewport),
                           note_of(painter, row, viewport->cursor));
    return row->lines ? scale : note_of(painter, row, viewport->cursor);
}

static void draw_rows(struct timeline *timeline, struct canvas *canvas, struct area area,
                      int margin, bool focused)
{
    const struct ui *ui = timeline->view.ui;
    const struct viewport *viewport = &timeline->place.viewport;
    struct item selection = timeline_selection(timeline);
    struct row_label *labels = NEW_ARRAY(struct row_label, (size_t)area.height);
    size_t count = 0, pinned = timeline->outline.pinned;
    struct painter painter;
    draw_scrollbar(timeline, canvas, area, area.x + margin - 1);
    painter_init(&painter, canvas, ui->trace, &ui->filter_state, viewport->axis, area.x + margin);
    painter.counters = &timeline->row_order.counters;
    painter.gpus = timeline->row_order.gpus.items;
    painter.events = &timeline->view.ui->events;
    painter.followed = selection.lane.kind == ITEM_RUN
                           ? item_thread(ui->trace, &selection)
                           : row_thread(ui->trace, &timeline->place.row);
    for (; count < (size_t)area.height; count++) {
        size_t index = count < pinned ? count : timeline->top + count - pinned;
        if (index >= timeline->outline.rows.count)
            break;
        const struct timeline_row *row = &timeline->outline.rows.items[index];
        bool has_cursor = index - row->line == timeline->cursor,
             lacks_heading = index == timeline->top && (row_has_depth(row) || row->line > 0);
        painter.y = area.y + (int)count;
        painter.selection = has_cursor ? selection : (struct item){0};
        row_label_init(&labels[count], ui->trace, row, nanos_sub(axis_range(viewport->axis).end, 1),
                       (focused && has_cursor && row->line == 0 ? LABEL_SELECTED : LABEL_PLAIN) |
                           (lacks_heading ? LABEL_WITH_OWNER : LABEL_PLAIN));
        labels[count].note = paint_line(timeline, &painter, row);
        draw_cursor(&painter, viewport_cursor_cell(viewport), has_cursor);
    }
    for (size_t line = 0; line < count; line++) {
        struct pen pen =
            pen_at(canvas, (struct area){area.x, area.y, margin - 1, area.height}, (int)line);
        draw_row_label(&pen, area.x + area.width, &labels[line], labels, count);
    }
    for (size_t line = 0; line < count; line++)
        buffer_finish(&labels[line].text);
    free(labels);
    limit_colour_changes(&painter, area);
    painter_finish(&painter);
}

void timeline_draw(struct view *view, struct canvas *canvas, struct area area, bool focused)
{
    struct timeline *timeline = CONTAINER_OF(view, struct timeline, view);
    struct viewport *viewport = &timeline->place.viewport;
    const struct trace *trace = view->ui->trace;
    int usual = CLAMP(area.width / (area.width < WIDE_SCREEN ? 6 : 5), NARROW_LABELS, WIDE_LABELS),
        margin = timeline->label_width ? MIN(timeline->label_width, area.width * 3 / 4)
                                       : MIN(usual, area.width / 2);
    struct area whole = area, overview = area_take_top(&area, area.height >= 8),
                ruler = area_take_top(&area, area.height >= 3),
                path = area_take_top(&area, timeline->overlay.trace && area.height >= 3);
    timeline->margin = margin;
    if (area.height != timeline->height ||
        viewport->axis.count != (size_t)MAX(area.width - margin, 1)) {
        viewport_resize(viewport, trace->bounds, (size_t)(area.width - margin));
        timeline->height = area.height;
        timeline->staleness = OUTLINE_CHANGED;
    }
    timeline_update(timeline);
    if (range_length(trace->bounds) == 0) {
        draw_notice(canvas, whole,
                    trace->finished ? "This trace holds no events.\n%s shows its summary; %s quits."
                    : opener_follows(&view->ui->workspace->opener) ? "Waiting for the first event…"
                                                                   : "Reading the trace…",
                    ui_key(view->ui, ACTION_VIEW_INFO).text, ui_key(view->ui, ACTION_CLOSE).text);
        return;
    }
    if (overview.height)
        draw_overview(canvas, overview, margin, view->ui, viewport, &timeline->overview);
    if (ruler.height)
        draw_ruler(canvas, ruler, margin, view->ui, viewport);
    if (path.height)
        path_overlay_draw(&timeline->overlay, canvas, path, margin, view->ui, viewport->axis);
    draw_rows(timeline, canvas, area, margin, focused);
}

static bool starts_label(const struct canvas *canvas, int x, int y)
{
    const struct cell *cell = canvas_cell(canvas, x, y), *before = canvas_cell(canvas, x - 1, y);
    return cell && before && cell->code < 0x80 && isalnum((int)cell->code) &&
           !(before->code < 0x80 && isalnum((int)before->code));
}

/* It keeps clear of the cursor's own cell, and of a label's first letter. */
static void mark_end(const struct timeline *timeline, struct canvas *canvas,
                     const struct link *link, enum direction end)
{
    const struct viewport *viewport = &timeline->place.viewport;
    struct timeline_row row =
        row_of_item(timeline->view.ui->trace, end == FORWARD ? &link->target : &link->source);
    size_t index = find_row_or_owner(timeline, &row), pinned = timeline->outline.pinned;
    nanos time = link_time(link, end);
    if (index == timeline->outline.rows.count || index < timeline->top ||
        index - timeline->top + pinned >= (size_t)timeline->height ||
        !range_holds(axis_range(viewport->axis), time))
        return;
    const struct timeline_row *found = &timeline->outline.rows.items[index];
    if (timeline->outline.is_cut && found->open &&
        row_thread(timeline->view.ui->trace, &row) != NO_ID &&
        (found->kind == ROW_PROCESS || found->kind == ROW_MORE_THREADS))
        return; /* its own row is beyond the cut */
    struct area area = timeline->view.area;
    int cell = (int)axis_cell_at(viewport->axis, time), x = area.x + timeline->margin + cell,
        y = area.y + area.height - timeline->height + (int)(index - timeline->top + pinned);
    if (index != timeline->cursor || (size_t)cell != viewport_cursor_cell(viewport))
        canvas_put(canvas, x - (cell > 0 && starts_label(canvas, x, y)), y,
                   end == FORWARD ? LINK_TARGET_MARK : LINK_SOURCE_MARK,
                   canvas_style(canvas, ROLE_KEY));
}

void timeline_mark_link(const struct timeline *timeline, struct canvas *canvas,
                        const struct link *link)
{
    if (link->kind == LINK_NONE)
        return;
    mark_end(timeline, canvas, link, BACKWARD);
    mark_end(timeline, canvas, link, FORWARD);
}
