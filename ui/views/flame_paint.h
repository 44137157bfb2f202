/* Draws a flame graph that has been laid out, and says what one of its frames holds. */
#pragma once

#include "ui/canvas.h"
#include "ui/views/flame_layout.h"

struct flame_picture {
    const struct flame *flame;
    const struct flame_layout *layout;
    flame_id zoom, selected;
    struct text word; /* frames that hold it stand out, unless it is empty */
    int top_depth;    /* of the area's first row */
};

void paint_flame(const struct flame_picture *picture, struct canvas *canvas, struct area area);

/* Appends two lines of safe text: the frame's figures, and the frames above it. */
void describe_frame(const struct flame *flame, flame_id id, struct buffer *out);
