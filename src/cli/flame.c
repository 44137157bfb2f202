#include "cli/command.h"

const struct command flame_command = {.name = "flame", .arguments = "", .summary = ""};
