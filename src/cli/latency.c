#include "cli/command.h"

const struct command latency_command = {.name = "latency", .arguments = "", .summary = ""};
