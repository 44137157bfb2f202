#include "cli/options.h"

#include <getopt.h>

#include "base/nearest.h"

enum {
    MAX_SCREEN_SIDE = 2000
};

/* Those with a letter are that letter. */
enum option_code {
    OPTION_FORMAT = 256,
    OPTION_SIZE,
    OPTION_KEYS,
    OPTION_COLOR,
    OPTION_ASCII
};

static const struct option_spec {
    int code;
    enum option_group group; /* 0 if every subcommand takes it */
    const char *name, *argument, *help;
} specs[] = {
    {'i', TAKES_FILES, "input", "FILE", "another way to name a FILE"},
    {'q', TAKES_QUERY, "query", "QUERY", "the SQL to run"},
    {OPTION_FORMAT, TAKES_FORMAT, "format", "FORMAT", "table (the default), csv or json"},
    {OPTION_SIZE, TAKES_PICTURE, "size", "WxH", "columns and rows (120x40)"},
    {OPTION_KEYS, TAKES_SCREEN, "keys", "KEYS", "keys to press first, such as 'jj<Enter>ww'"},
    {OPTION_COLOR, TAKES_PICTURE, "color", NULL, "with escape sequences for 256 colours"},
    {OPTION_ASCII, TAKES_SCREEN, "ascii", NULL, "draw with ASCII only"},
    {'h', 0, "help", NULL, "print this help"},
    {'V', 0, "version", NULL, "print the version"},
};

static bool has_letter(const struct option_spec *spec)
{
    return spec->code < OPTION_FORMAT;
}

static bool is_offered(const struct option_spec *spec, enum option_group groups)
{
    return spec->group == 0 || (spec->group & groups);
}

static bool parse_format(const char *name, enum table_format *format, struct error *error)
{
    static const char *const names[] = {
        [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    for (*format = 0; *format < COUNT_OF(names); ++*format)
        if (strcmp(name, names[*format]) == 0)
            return true;
    return FAIL(error, "--format is table, csv or json, not '%s'", name);
}

static bool parse_size(const char *size, struct options *options, struct error *error)
{
    struct text rest = text_from(size);
    int64_t columns, rows;
    if (!text_to_integer(text_split(&rest, 'x'), &columns) || !text_to_integer(rest, &rows) ||
        MIN(columns, rows) < 1 || MAX(columns, rows) > MAX_SCREEN_SIDE)
        return FAIL(error, "--size is COLUMNSxROWS, each from 1 to %d, not '%s'", MAX_SCREEN_SIDE,
                    size);
    options->columns = (int)columns;
    options->rows = (int)rows;
    return true;
}

static bool apply(struct options *options, int code, const char *argument, struct error *error)
{
    switch (code) {
    case OPTION_FORMAT:
        return parse_format(argument, &options->format, error);
    case OPTION_SIZE:
        return parse_size(argument, options, error);
    case 'q':
        options->query = argument;
        break;
    case OPTION_KEYS:
        options->keys = argument;
        break;
    case OPTION_COLOR:
        options->color = true;
        break;
    case OPTION_ASCII:
        options->ascii = true;
        break;
    case 'h':
        options->help = true;
        break;
    case 'V':
        options->version = true;
        break;
    default:
        array_push(&options->files, argument);
    }
    return true;
}

static bool refuse(const char *argument, enum option_group groups, struct error *error)
{
    struct text rest = text_skip(text_from(argument), 2);
    struct nearest nearest = {.typed = text_split(&rest, '=')};
    if (!text_starts_with(text_from(argument), "--"))
        return FAIL(error, "unknown option -%c", optopt);
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        if (is_offered(&specs[i], groups))
            nearest_offer(&nearest, text_from(specs[i].name));
    if (text_equal(nearest.best, nearest.typed))
        return FAIL(error, "--%.*s takes no value", TEXT_ARGS(nearest.best));
    if (nearest.best.size)
        return FAIL(error, "unknown option %s; did you mean --%.*s?", argument,
                    TEXT_ARGS(nearest.best));
    return FAIL(error, "unknown option %s", argument);
}

bool options_parse(struct options *options, int count, char **arguments, enum option_group groups,
                   struct error *error)
{
    /* "-" keeps files and options in their order; ":" tells a missing value from a wrong option. */
    char letters[2 * COUNT_OF(specs) + 3] = "-:", *letter = letters + 2;
    struct option names[COUNT_OF(specs) + 1] = {{0}}, *name = names;
    for (const struct option_spec *spec = specs; spec < specs + COUNT_OF(specs); spec++) {
        if (!is_offered(spec, groups))
            continue;
        *name++ = (struct option){spec->name, spec->argument ? required_argument : no_argument,
                                  NULL, spec->code};
        if (has_letter(spec))
            *letter++ = (char)spec->code;
        if (has_letter(spec) && spec->argument)
            *letter++ = ':';
    }

    *options = (struct options){.columns = 120, .rows = 40};
    for (int code; (code = getopt_long(count, arguments, letters, names, NULL)) != -1;) {
        if (code == ':')
            return FAIL(error, "%s needs a value", arguments[optind - 1]);
        if (!(code == '?' ? refuse(arguments[optind - 1], groups, error)
                          : apply(options, code, optarg, error)))
            return false;
    }
    while (optind < count)
        array_push(&options->files, arguments[optind++]);
    return true;
}

void options_finish(struct options *options)
{
    array_finish(&options->files);
}

void options_print_help(FILE *out, enum option_group groups)
{
    fputs("\nOptions:\n", out);
    for (const struct option_spec *spec = specs; spec < specs + COUNT_OF(specs); spec++) {
        char letter[8] = "", form[64];
        if (has_letter(spec))
            snprintf(letter, sizeof letter, "-%c,", spec->code);
        snprintf(form, sizeof form, "%-3s --%s %s", letter, spec->name,
                 spec->argument ? spec->argument : "");
        if (is_offered(spec, groups))
            fprintf(out, "  %-24s %s\n", form, spec->help);
    }
}
