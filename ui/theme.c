#include "ui/theme.h"

#include <ini.h>

#include "base/memory.h"

enum {
    THEME_VERSION = 1
};

/* Made from themes/default.ini by the build. */
extern const char default_theme_text[];

static const char *const role_names[ROLES] = {
    [ROLE_TEXT] = "text",
    [ROLE_TITLE] = "title",
    [ROLE_TITLE_ACTIVE] = "title.active",
    [ROLE_TITLE_WARNING] = "title.warning",
    [ROLE_HEADING] = "heading",
    [ROLE_FAINT] = "faint",
    [ROLE_KEY] = "key",
    [ROLE_WARNING] = "warning",
    [ROLE_ERROR] = "error",
    [ROLE_SELECTED] = "selected",
    [ROLE_SELECTED_ROW] = "selected.row",
    [ROLE_CURSOR] = "cursor",
    [ROLE_HIT] = "hit",
    [ROLE_MARKED] = "marked",
    [ROLE_OVERVIEW] = "overview",
    [ROLE_OVERVIEW_WINDOW] = "overview.window",
    [ROLE_LOAD] = "load",
    [ROLE_RUNNING] = "running",
    [ROLE_RUNNABLE] = "runnable",
    [ROLE_BLOCKED] = "blocked",
    [ROLE_SLEEPING] = "sleeping",
    [ROLE_GAP] = "gap",
    [ROLE_TICK] = "tick",
    [ROLE_COUNTER] = "counter",
    [ROLE_DIMMED] = "dimmed",
    [ROLE_BAR_LABEL] = "bar.label",
};
static const char *const depth_names[] = {
    [COLOURS_NONE] = "mono", [COLOURS_8] = "8", [COLOURS_16] = "16", [COLOURS_256] = "256"};
/* In the order of their bits. */
static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse"};

/* `count` if it is not among them. */
static size_t find_name(const char *const *names, size_t count, struct text name)
{
    size_t i = 0;
    while (i < count && !text_is(name, names[i]))
        i++;
    return i;
}

static struct text next_word(struct text *rest)
{
    *rest = text_trim(*rest);
    return text_split(rest, ' ');
}

static bool parse_colour(struct text word, colour *result)
{
    int64_t number;
    if (!text_to_integer(word, &number) || number < 0 || number > UINT8_MAX)
        return false;
    *result = (colour)number;
    return true;
}

static bool parse_style(struct text text, struct style *style)
{
    *style = PLAIN_STYLE;
    while (text.size) {
        struct text word = next_word(&text);
        size_t attribute = find_name(attribute_names, COUNT_OF(attribute_names), word);
        if (attribute < COUNT_OF(attribute_names))
            style->attributes |= (uint8_t)(1U << attribute);
        else if (!(text_is(word, "on") ? parse_colour(next_word(&text), &style->background)
                                       : parse_colour(word, &style->foreground)))
            return false;
    }
    return true;
}

static bool parse_bars(struct text text, struct theme *theme)
{
    for (theme->bar_count = 0; text.size; theme->bar_count++)
        if (theme->bar_count == MAX_BAR_COLOURS ||
            !parse_colour(next_word(&text), &theme->bars[theme->bar_count]))
            return false;
    return true;
}

/* A section for more colours than the terminal has is checked, and then dropped. */
static int take_setting(void *user, const char *section, const char *name, const char *value)
{
    struct theme *theme = user, dropped;
    int64_t version;
    if (!*section)
        return strcmp(name, "version") == 0 && text_to_integer(text_from(value), &version) &&
               version <= THEME_VERSION;
    size_t depth = find_name(depth_names, COUNT_OF(depth_names), text_from(section)),
           role = find_name(role_names, ROLES, text_from(name));
    if (depth == COUNT_OF(depth_names))
        return false;
    theme = depth <= theme->depth ? theme : &dropped;
    if (strcmp(name, "bars") == 0)
        return parse_bars(text_from(value), theme);
    return role < ROLES && parse_style(text_from(value), &theme->styles[role]);
}

bool theme_parse(struct theme *theme, const char *text, enum colour_depth depth,
                 struct error *error)
{
    *theme = (struct theme){.depth = depth};
    for (enum role role = 0; role < ROLES; role++)
        theme->styles[role] = PLAIN_STYLE;
    int line = ini_parse_string(text, take_setting, theme);
    return line == 0 || FAIL(error, "line %d is not a role with its colours", line);
}

struct theme theme_built_in(enum colour_depth depth)
{
    struct theme theme;
    theme_parse(&theme, default_theme_text, depth, &(struct error){0});
    return theme;
}

colour theme_colour_for(const struct theme *theme, struct text name)
{
    if (theme->bar_count == 0)
        return DEFAULT_COLOUR;
    return theme->bars[text_hash(name) % theme->bar_count];
}
