/* Saves bytes on the link. The ink of a blank cell cannot be seen, yet curses sends every change of
 * it, so a blank is given the ink that the terminal already has. */
#pragma once

#include "ui/canvas.h"

/* `sent` is the last frame, or has no width if the screen is not known. It becomes one that looks
 * as the canvas does on its theme's page. False if that is how it looked before. */
bool frame_diff_update(struct canvas *sent, const struct canvas *canvas);
