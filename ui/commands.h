/* What can be typed after `:`, given with -c, or listed in a saved view: these commands, and the
 * name of any action. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct app;

/* A fault, and the byte of the command's text where it is. */
struct command_error {
    struct error error;
    size_t at;
};

struct typed_command {
    const char *name, *arguments;
    bool (*run)(struct app *app, struct text arguments, struct command_error *fault);
    bool touches_files; /* and so is refused in a view, which may come from anyone */
};

extern const struct typed_command typed_commands[];
extern const size_t typed_command_count;

/* NULL if there is none. */
const struct typed_command *command_named(struct text name);

/* Whether a view may hold the line. It need not be right. */
bool command_is_harmless(struct text line);
bool command_run(struct app *app, struct text line, struct command_error *fault);
