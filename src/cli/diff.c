#include "cli/command.h"

const struct command diff_command = {.name = "diff", .arguments = "", .summary = ""};
