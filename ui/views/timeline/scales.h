/* The two lines above the rows: the whole trace in small, and the ruler. Each takes one row, whose
 * cells start `margin` columns in. */
#pragma once

#include "ui/view.h"
#include "ui/views/timeline/viewport.h"

void draw_overview(struct canvas *canvas, struct area area, int margin, const struct ui *ui,
                   const struct viewport *viewport);
void draw_ruler(struct canvas *canvas, struct area area, int margin, const struct ui *ui,
                const struct viewport *viewport);
