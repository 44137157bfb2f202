/* Sentences that are longer than the screen is wide. */
#pragma once

#include "ui/canvas.h"

/* Appends one line of text as several, broken at spaces. All but the first are indented. */
void wrap_text(struct text line, int width, int indent, struct buffer *out);

/* Wraps each line into the area, the first in bold. An ellipsis shows that there is more. */
void draw_sentences(struct canvas *canvas, struct area area, struct text lines);
