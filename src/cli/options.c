#include "cli/options.h"

#include <getopt.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/nearest.h"

enum {
    MAX_SCREEN_SIDE = 2000
};

/* Those with a letter are that letter. */
enum option_code {
    OPTION_FILE = 1, /* getopt's code for what is no option */
    OPTION_FORMAT = 256,
    OPTION_SIZE,
    OPTION_KEYS,
    OPTION_COLOR,
    OPTION_COLORS,
    OPTION_ASCII,
    OPTION_THEME,
    OPTION_MOUSE,
    OPTION_UID,
    OPTION_CGROUP,
    OPTION_CPU,
    OPTION_FROM,
    OPTION_TO,
    OPTION_AROUND,
    OPTION_PS,
    OPTION_SPAN,
    OPTION_KALLSYMS,
    OPTION_SYMFS,
    OPTION_BINARY,
    OPTION_JOBS,
    OPTION_FOLLOW,
    OPTION_OFFSET,
    OPTION_ALIGN,
    OPTION_MACHINE,
    OPTION_SAME_MACHINE,
    OPTION_DUMP,
    OPTION_NS,
    OPTION_BY,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_WEIGHT,
    OPTION_BOTTOM_UP,
    OPTION_TID,
    OPTION_AT,
    OPTION_AGAINST
};

const struct option_spec option_specs[] = {
    {'i', TAKES_FILES | TAKES_DUMP, "input", "FILE",
     "read this trace; the same as giving FILE alone"},
    {OPTION_KALLSYMS, TAKES_FILES, "kallsyms", "FILE",
     "name kernel addresses from this copy of /proc/kallsyms"},
    {OPTION_SYMFS, TAKES_FILES, "symfs", "DIR",
     "look for the traced programs and libraries under DIR"},
    {OPTION_BINARY, TAKES_FILES, "binary", "FILE",
     "take symbols from this program or library; repeatable"},
    {OPTION_JOBS, TAKES_FILES, "jobs", "N", "use at most N cores (default: all)"},
    {OPTION_FOLLOW, TAKES_SCREEN, "follow", NULL, "keep reading a pipe or a growing file"},
    {'f', TAKES_SELECTORS, "filter", "EXPR", "keep what matches, such as 'name=vfs_write dur>1ms'"},
    {'p', TAKES_SELECTORS, "process", "LIST",
     "keep these processes, by pid or name, with all their threads"},
    {'t', TAKES_SELECTORS, "thread", "LIST",
     "keep these threads, by tid or name; globs are allowed"},
    {OPTION_UID, TAKES_SELECTORS, "uid", "LIST", "keep the threads of these user ids"},
    {OPTION_CGROUP, TAKES_SELECTORS, "cgroup", "LIST", "keep the samples taken in these cgroups"},
    {'x', TAKES_SELECTORS, "exclude", "LIST", "drop these processes or threads"},
    {OPTION_CPU, TAKES_SELECTORS, "cpu", "LIST", "keep these CPUs, such as 0-3,6"},
    {OPTION_FROM, TAKES_SELECTORS, "from", "TIME",
     "start at TIME: seconds (34.2103), whole ns, or +1.5ms from the start"},
    {OPTION_TO, TAKES_SELECTORS, "to", "TIME", "end at TIME"},
    {OPTION_AROUND, TAKES_SELECTORS, "around", "TIME,WIDTH",
     "keep a range of WIDTH centred on TIME, such as 34.21,50ms"},
    {OPTION_PS, TAKES_SELECTORS, "ps", "FILE",
     "read pids and uids from the output of 'ps -eLo pid,tid,uid,comm'"},
    {OPTION_OFFSET, TAKES_SELECTORS, "offset", "N=DURATION",
     "shift the times of the Nth file, such as 2=-1.5ms"},
    {OPTION_ALIGN, TAKES_SELECTORS, "align", "RULE",
     "align the files' clocks by events: 'sync *' or 'request *>handle *'"},
    {OPTION_SAME_MACHINE, TAKES_SELECTORS, "same-machine", NULL,
     "treat all files as recorded on one machine"},
    {OPTION_MACHINE, TAKES_SELECTORS, "machine", "N=NAME",
     "name the Nth file's machine; the same name means the same machine"},
    {OPTION_SPAN, TAKES_SELECTORS, "span", "RULE",
     "make slices from pairs of events: NAME=BEGIN..END[/KEY]; repeatable"},
    {'c', TAKES_SELECTORS, "command", "COMMAND",
     "run a command of the screen, such as 'source VIEW'; repeatable"},
    {'q', TAKES_QUERY, "query", "QUERY", "the SQL to run"},
    {'o', TAKES_OUTPUT, "output", "OUT", "the file to write"},
    {OPTION_NS, TAKES_REPORT, "ns", NULL, "print times in nanoseconds"},
    {'N', TAKES_REPORT, "plain", NULL,
     "use only the events' own print formats, like trace-cmd report -N"},
    {'F', TAKES_REPORT, "event-filter", "FILTER",
     "keep events by a trace-cmd filter: 'sched_switch: next_prio < 100'"},
    {'v', TAKES_REPORT, "invert", NULL, "make each later -F drop the events that it matches"},
    {OPTION_BY, TAKES_KEYS, "by", "KEY[,KEY]", "group the rows by these keys"},
    {OPTION_SORT, TAKES_KEYS, "sort", "COLUMN",
     "sort by this column: numbers largest first, text from A to Z"},
    {OPTION_TOP, TAKES_TOP, "top", "N", "print only the first N rows"},
    {OPTION_WEIGHT, TAKES_FLAME, "weight", "WEIGHT",
     "what a frame's width measures: wall, cpu, calls or samples"},
    {OPTION_BOTTOM_UP, TAKES_FLAME, "bottom-up", NULL,
     "invert the stacks, so that each starts at its innermost function"},
    {OPTION_TID, TAKES_MOMENT, "tid", "N", "the thread to explain"},
    {OPTION_AT, TAKES_MOMENT, "at", "TIME", "the time to explain, written as for --from"},
    {OPTION_AGAINST, TAKES_AGAINST, "against", "EXPR",
     "compare what -f keeps with what this filter keeps"},
    {OPTION_DUMP, TAKES_DUMP, "dump", NULL, "show every page of a trace.dat, byte by byte"},
    {OPTION_FORMAT, TAKES_FORMAT, "format", "FORMAT",
     "table (the default), csv or json; flame and diff also take svg"},
    {OPTION_SIZE, TAKES_PICTURE, "size", "WxH",
     "the screen's size in columns and rows (default: 120x40)"},
    {OPTION_KEYS, TAKES_SCREEN, "keys", "KEYS", "keys to press first, such as 'jj<Enter>ww'"},
    {OPTION_COLOR, TAKES_PICTURE, "color", NULL, "print in 256 colours, with escape sequences"},
    {OPTION_COLORS, TAKES_SCREEN, "colors", "N", "use at most 256, 16, 8 or 0 colours"},
    {OPTION_THEME, TAKES_SCREEN, "theme", "NAME",
     "default, dark, light, high-contrast, colour-blind, mono, or your own"},
    {OPTION_MOUSE, TAKES_SCREEN, "mouse", NULL, "use the mouse: its wheel, clicks and drags"},
    {OPTION_ASCII, TAKES_SCREEN, "ascii", NULL, "draw with ASCII only"},
    {'h', 0, "help", NULL, "print this help"},
    {'V', 0, "version", NULL, "print the version"},
};
const size_t option_spec_count = COUNT_OF(option_specs);

char option_letter(const struct option_spec *spec)
{
    return (char)(spec->code < OPTION_FORMAT ? spec->code : 0);
}

bool option_is_offered(const struct option_spec *spec, enum option_group groups)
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

/* trace-cmd's -t takes no value, so the file that follows it would be taken for a thread. */
static bool check_threads(const char *list, struct error *error)
{
    struct stat status;
    bool names_file = stat(list, &status) == 0 && S_ISREG(status.st_mode) &&
                      (strchr(list, '.') || !(status.st_mode & S_IXUSR));
    return !names_file ||
           FAIL(error, "-t takes threads, and '%s' is a file; for times in nanoseconds, use --ns",
                list);
}

static const char **text_option(struct options *options, int code)
{
    const struct {
        int code;
        const char **value;
    } texts[] = {
        {'q', &options->query},
        {'o', &options->output},
        {OPTION_KEYS, &options->keys},
        {OPTION_THEME, &options->theme},
        {OPTION_COLORS, &options->colors},
        {OPTION_FROM, &options->selectors.from},
        {OPTION_TO, &options->selectors.to},
        {OPTION_AROUND, &options->selectors.around},
        {OPTION_PS, &options->listing},
        {OPTION_KALLSYMS, &options->kallsyms},
        {OPTION_SYMFS, &options->symfs},
        {OPTION_BY, &options->by},
        {OPTION_SORT, &options->sort},
        {OPTION_WEIGHT, &options->weight},
        {OPTION_TID, &options->tid},
        {OPTION_AT, &options->at},
        {OPTION_AGAINST, &options->against},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i].code == code)
            return texts[i].value;
    return NULL;
}

static bool *flag_option(struct options *options, int code)
{
    const struct {
        int code;
        bool *value;
    } flags[] = {
        {OPTION_COLOR, &options->color},
        {OPTION_ASCII, &options->ascii},
        {OPTION_MOUSE, &options->mouse},
        {OPTION_FOLLOW, &options->follow},
        {'h', &options->help},
        {'V', &options->version},
        {OPTION_NS, &options->nanoseconds},
        {'N', &options->plain_events},
        {'v', &options->negating},
        {OPTION_BOTTOM_UP, &options->bottom_up},
        {OPTION_DUMP, &options->dump},
        {OPTION_SAME_MACHINE, &options->same_machine},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].code == code)
            return flags[i].value;
    return NULL;
}

/* SELECTORS for any other option. */
static enum selector selector_option(int code)
{
    static const int codes[SELECTORS] = {
        [SELECT_PROCESS] = 'p',          [SELECT_THREAD] = 't', [SELECT_UID] = OPTION_UID,
        [SELECT_CGROUP] = OPTION_CGROUP, [SELECT_DROP] = 'x',   [SELECT_CPU] = OPTION_CPU,
        [SELECT_EXPRESSION] = 'f',
    };
    enum selector selector = 0;
    while (selector < SELECTORS && codes[selector] != code)
        selector++;
    return selector;
}

static bool parse_count(const char *option, const char *text, size_t *count, struct error *error)
{
    int64_t value;
    if (!text_to_integer(text_from(text), &value) || value < 1)
        return FAIL(error, "%s is a number from 1 up, not '%s'", option, text);
    *count = (size_t)MIN((uint64_t)value, SIZE_MAX);
    return true;
}

static bool apply(struct options *options, int code, const char *argument, enum option_group groups,
                  struct error *error)
{
    if (code == OPTION_FORMAT) {
        options->svg = (groups & TAKES_FLAME) && strcmp(argument, "svg") == 0;
        return options->svg || parse_format(argument, &options->format, error);
    }
    if (code == OPTION_SIZE)
        return parse_size(argument, options, error);
    if (code == OPTION_TOP)
        return parse_count("--top", argument, &options->top, error);
    if (code == OPTION_JOBS)
        return parse_count("--jobs", argument, &options->jobs, error);
    if (selector_option(code) != SELECTORS)
        array_push(&options->selectors.given[selector_option(code)], argument);
    else if (code == 'c')
        array_push(&options->commands, argument);
    else if (code == OPTION_BINARY)
        array_push(&options->binaries, argument);
    else if (code == OPTION_OFFSET)
        array_push(&options->offsets, argument);
    else if (code == OPTION_MACHINE)
        array_push(&options->machines, argument);
    else if (code == OPTION_ALIGN)
        array_push(&options->alignments, argument);
    else if (code == OPTION_SPAN)
        array_push(&options->spans, argument);
    else if (code == 'F')
        array_push(&options->event_filters,
                   (struct event_filter_option){argument, options->negating});
    else if (code == OPTION_FILE || code == 'i')
        array_push(&options->files, argument);
    else if (text_option(options, code))
        *text_option(options, code) = argument;
    else if (flag_option(options, code))
        *flag_option(options, code) = true;
    return code != 't' || check_threads(argument, error);
}

static bool refuse(const char *argument, enum option_group groups, struct error *error)
{
    struct text rest = text_skip(text_from(argument), 2);
    struct nearest nearest = {.typed = text_split(&rest, '=')};
    if (!text_starts_with(text_from(argument), "--"))
        return FAIL(error, "unknown option -%c", optopt);
    /* By their spelling, the nearest would be --uid. */
    if ((groups & TAKES_SELECTORS) &&
        (text_is(nearest.typed, "pid") || text_is(nearest.typed, "tid")))
        return FAIL(error, "unknown option %s; did you mean -%c?", argument, nearest.typed.data[0]);
    for (size_t i = 0; i < COUNT_OF(option_specs); i++)
        if (option_is_offered(&option_specs[i], groups))
            nearest_offer(&nearest, text_from(option_specs[i].name));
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
    char letters[2 * COUNT_OF(option_specs) + 3] = "-:", *letter = letters + 2;
    struct option names[COUNT_OF(option_specs) + 1] = {{0}}, *name = names;
    for (const struct option_spec *spec = option_specs;
         spec < option_specs + COUNT_OF(option_specs); spec++) {
        if (!option_is_offered(spec, groups))
            continue;
        *name++ = (struct option){spec->name, spec->argument ? required_argument : no_argument,
                                  NULL, spec->code};
        if (option_letter(spec))
            *letter++ = (char)spec->code;
        if (option_letter(spec) && spec->argument)
            *letter++ = ':';
    }

    *options = (struct options){.columns = 120, .rows = 40};
    for (int code; (code = getopt_long(count, arguments, letters, names, NULL)) != -1;) {
        if (code == ':')
            return FAIL(error, "%s needs a value", arguments[optind - 1]);
        if (!(code == '?' ? refuse(arguments[optind - 1], groups, error)
                          : apply(options, code, optarg, groups, error)))
            return false;
    }
    while (optind < count)
        array_push(&options->files, arguments[optind++]);
    return true;
}

void options_finish(struct options *options)
{
    array_finish(&options->files);
    array_finish(&options->commands);
    array_finish(&options->spans);
    array_finish(&options->binaries);
    array_finish(&options->offsets);
    array_finish(&options->machines);
    array_finish(&options->alignments);
    array_finish(&options->event_filters);
    selectors_finish(&options->selectors);
}

const char *default_file(void)
{
    return access("trace.dat", F_OK) != 0 && access("perf.data", F_OK) == 0 ? "perf.data"
                                                                            : "trace.dat";
}

void options_print_help(FILE *out, enum option_group groups)
{
    fputs("\nOptions:\n", out);
    for (const struct option_spec *spec = option_specs;
         spec < option_specs + COUNT_OF(option_specs); spec++) {
        char letter[8] = "", form[64];
        if (option_letter(spec))
            snprintf(letter, sizeof letter, "-%c,", spec->code);
        snprintf(form, sizeof form, "%-3s --%s %s", letter, spec->name,
                 spec->argument ? spec->argument : "");
        if (option_is_offered(spec, groups))
            fprintf(out, "  %-24s %s\n", form, spec->help);
    }
}
