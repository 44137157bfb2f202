/* Making bookmarks and notes, and going to them. On a terminal each change is stored at once, so
 * that a dropped connection loses nothing. */
#pragma once

#include "ui/app/app.h"

/* Each makes a bookmark, with a note unless that is empty. */
bool bookmark_cursor(struct app *app, struct text note, struct error *error);
bool bookmark_address(struct app *app, nanos time, struct text address, struct text note,
                      struct error *error);
/* After a view has been applied, whose marks are stored together. */
void bookmarks_keep(struct app *app);
/* Takes up what other screens have stored. */
void bookmarks_reread(struct app *app);

/* By their place in the list. */
void go_to_bookmark(struct app *app, size_t index);
void remove_bookmark(struct app *app, size_t index);

/* Once all is loaded, adopts the marks of version 1, and tells of notes that cannot be read. */
void bookmarking_update(struct app *app);
/* Tries once more to store what could not be, and else prints it as a warning. */
void bookmarking_finish(struct app *app);
