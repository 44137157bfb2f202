/* Lining files up on the screen: :offset, :align, :machine and the keys that nudge a file. */
#pragma once

#include "ui/app/app.h"
#include "ui/app/commands.h"

bool arranging_run_offset(struct app *app, struct text arguments, struct command_error *fault);
bool arranging_run_machine(struct app *app, struct text arguments, struct command_error *fault);
/* "off" drops all rules. */
bool arranging_run_align(struct app *app, struct text arguments, struct command_error *fault);

/* The nudges, and going between the ends of an aligned pair. False for anything else. */
bool arranging_act(struct app *app, enum action action);

/* What the rules found, or else that a file is placed only roughly. */
void arranging_say_news(struct app *app);
/* Appends the commands that arrange the files as they are. */
void arranging_describe(const struct app *app, struct buffer *out);
