/* How the screen looks: --ascii, --colors, --theme, --mouse and NO_COLOR. */
#pragma once

#include "cli/options.h"
#include "ui/app/app.h"

bool wants_ascii(const struct options *options);
/* The most that --colors allows. */
enum colour_depth wanted_colours(const struct options *options);
/* Refuses a --theme or a --colors that there is not. */
bool check_looks(const struct options *options, struct error *error);
/* NO_COLOR, then the config file, then the options: each wins over those before it. */
void apply_settings(struct app *app, const struct options *options);
