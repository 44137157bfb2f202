#include "ui/views/stats_table.h"

enum {
    COLUMN_GAP = 2,
    FIGURES_IN_SIGHT = 4 /* beyond these, names get room first */
};

struct placed_column {
    size_t source;     /* counted from the end of the keys */
    const char *title; /* NULL keeps its own */
};

static bool is_blank(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (table_row(table, row)[column].kind != VALUE_NULL)
            return false;
    return true;
}

static struct table arrange(const struct table *from, size_t key_count,
                            const struct placed_column *order, size_t count)
{
    size_t sources[STATS_KEYS + STATS_COLUMNS], width = 0;
    struct column columns[COUNT_OF(sources)];
    for (size_t i = 0; i < key_count + count; i++) {
        const struct placed_column *placed = i < key_count ? NULL : &order[i - key_count];
        sources[width] = placed ? key_count + placed->source : i;
        columns[width] = from->columns[sources[width]];
        if (placed && placed->title)
            columns[width].name = placed->title;
        width += i <= key_count || !is_blank(from, sources[width]);
    }
    struct table table;
    table_init(&table, columns, width);
    for (size_t row = 0; row < from->row_count; row++) {
        struct value values[COUNT_OF(sources)];
        for (size_t i = 0; i < width; i++)
            values[i] = table_row(from, row)[sources[i]];
        table_add(&table, values);
    }
    return table;
}

struct table arrange_stats(const struct stats *stats)
{
    static const struct placed_column order[] = {
        {STATS_TYPE, NULL},       {STATS_TOTAL, NULL}, {STATS_SELF, NULL},
        {STATS_COUNT, NULL},      {STATS_MAX, NULL},   {STATS_CPU_DUR, "on CPU"},
        {STATS_PERCENT, "share"}, {STATS_MIN, NULL},   {STATS_P50, NULL},
        {STATS_P95, NULL},        {STATS_P99, NULL},   {STATS_INCOMPLETE, NULL},
        {STATS_INDEX, NULL},
    };
    return arrange(&stats->table, stats->key_count, order, COUNT_OF(order));
}

struct table arrange_diff(const struct diff *diff, size_t key_count)
{
    static const struct placed_column order[] = {
        {DIFF_TYPE, NULL},
        {DIFF_CHANGE, NULL},
        {DIFF_TOTAL_BEFORE, "before"},
        {DIFF_TOTAL_AFTER, "after"},
        {DIFF_SELF_CHANGE, "self change"},
        {DIFF_COUNT_BEFORE, "count before"},
        {DIFF_COUNT_AFTER, "count after"},
        {DIFF_INCOMPLETE, NULL},
    };
    return arrange(&diff->table, key_count, order, COUNT_OF(order));
}

/* The end of the columns that fit whole, or of those that must be in sight anyway. */
static size_t columns_in_sight(const struct table_view *table, int room)
{
    size_t end = table->first_column;
    for (int figures = 0; end < table->shown_columns; end++) {
        figures += table->table.columns[end].display != DISPLAY_PLAIN;
        room -= COLUMN_GAP + table->widths[end];
        if (room <= 0 && figures > FIGURES_IN_SIGHT)
            break;
    }
    return end;
}

void draw_stats_table(struct table_view *table, struct canvas *canvas, struct area area,
                      enum time_unit unit, bool focused)
{
    struct table_view visible = *table;
    visible.shown_columns = columns_in_sight(table, area.width);
    bool cut = visible.shown_columns < table->shown_columns;
    area.width -= cut;
    table_view_draw(&visible, canvas, area, unit, focused);
    table->rows = visible.rows;
    if (cut)
        canvas_put(canvas, area.x + area.width, area.y, U'»', canvas_style(canvas, ROLE_KEY));
}
