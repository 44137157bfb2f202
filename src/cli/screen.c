#include "cli/command.h"
const struct command screen_command = {.name = ""}, render_command = {.name = "render"};
