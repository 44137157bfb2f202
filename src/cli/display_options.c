#include "cli/display_options.h"

#include <langinfo.h>

#include "ui/theme_file.h"

bool wants_ascii(const struct options *options)
{
    return options->ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
}

static const char *const colour_counts[] = {
    [COLOURS_NONE] = "0", [COLOURS_8] = "8", [COLOURS_16] = "16", [COLOURS_256] = "256"};

enum colour_depth wanted_colours(const struct options *options)
{
    enum colour_depth depth = COLOURS_NONE;
    while (depth < COLOURS_256 &&
           !(options->colors && strcmp(options->colors, colour_counts[depth]) == 0))
        depth++;
    return depth;
}

bool check_looks(const struct options *options, struct error *error)
{
    struct theme theme;
    if (options->colors && strcmp(options->colors, colour_counts[wanted_colours(options)]) != 0)
        return FAIL(error, "--colors is 256, 16, 8 or 0, not '%s'", options->colors);
    return !options->theme ||
           theme_load(&theme, text_from(options->theme), COLOURS_NONE, error) != THEME_MISSING;
}

void apply_settings(struct app *app, const struct options *options)
{
    const char *refused = getenv("NO_COLOR");
    if (refused && *refused && !options->color && !options->colors)
        app->theme = theme_default(COLOURS_NONE);
    settings_start(app);
    if (options->theme)
        settings_choose_theme(app, options->theme);
    app->mouse.wanted |= options->mouse;
    settings_say_mistakes(app);
}
