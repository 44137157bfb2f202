/* Saved views: lists of commands that name things as any copy of the trace has them. */
#pragma once

#include "ui/app/app.h"
#include "ui/app/commands.h"

/* Appends the commands that lead to what is on screen now. */
void saved_view_describe(struct app *app, struct buffer *out);
/* A view with a command that is not harmless is refused whole. After any other fault the rest is
 * still applied, and the error names the first. */
bool saved_view_source(struct app *app, const char *path, struct command_error *fault);
