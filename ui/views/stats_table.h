/* Statistics and diffs as the screen has room for them. */
#pragma once

#include "analysis/diff.h"
#include "ui/views/table_view.h"

/* Each has the keys and the type, then the most telling figures first, and no column that is
 * wholly empty. That of the stats ends in STATS_INDEX. */
struct table arrange_stats(const struct stats *stats);
struct table arrange_diff(const struct diff *diff, size_t key_count);

/* As table_view_draw(), but figures leave the screen before names are cut short. */
void draw_stats_table(struct table_view *table, struct canvas *canvas, struct area area,
                      enum time_unit unit, bool focused);
