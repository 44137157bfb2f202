/* The keys that choose a part of the trace: `f`, `o`, `x`, `m` and `D`. */
#pragma once

#include "ui/app/app.h"

/* Empty text clears it. */
bool narrow_by_filter(struct app *app, struct text text, struct error *error, size_t *error_at);
/* Keeps only, or drops, the process, thread or CPU that the cursor is on. */
void narrow_to_selection(struct app *app, bool keep);

bool narrow_to_range(struct app *app, struct range range, struct error *error);
/* The first press sets one end and the second the other; a later one moves the nearer end. */
void mark_range_end(struct app *app);
void clear_range(struct app *app);

/* Sets the filter and the range aside for Flame and Stats to compare with, or stops comparing. */
void toggle_baseline(struct app *app);

/* The first warning about the filter, if there is one. */
void narrowing_say_warning(struct app *app);
