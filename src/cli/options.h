/* The command line. One table of options feeds the parser and --help. */
#pragma once

#include "base/array.h"
#include "export/table_printer.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_CANNOT = 1,
    EXIT_USAGE = 2
};

/* A subcommand takes the options of the groups that it names. */
enum option_group {
    TAKES_FILES = 1 << 0,
    TAKES_FORMAT = 1 << 1,
    TAKES_QUERY = 1 << 2,
    TAKES_PICTURE = 1 << 3, /* how `render` draws */
    TAKES_SCREEN = 1 << 4,  /* both the screen and `render` */
};

struct options {
    ARRAY(const char *) files; /* or the words of a subcommand that takes no files */
    enum table_format format;
    const char *query, *keys;
    int columns, rows;
    bool color, ascii, help, version;
};

/* `arguments[0]` is skipped. The result points into them. Finish it either way. */
bool options_parse(struct options *options, int count, char **arguments, enum option_group groups,
                   struct error *error);
void options_finish(struct options *options);

void options_print_help(FILE *out, enum option_group groups);
