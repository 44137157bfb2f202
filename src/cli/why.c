#include "cli/command.h"

const struct command why_command = {.name = "why", .arguments = "", .summary = ""};
