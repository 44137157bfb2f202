#include "cli/command.h"

const struct command stats_command = {.name = "stats", .arguments = "", .summary = ""};
