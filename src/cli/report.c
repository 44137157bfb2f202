#include "cli/command.h"

const struct command report_command = {.name = "report", .arguments = "", .summary = ""};
