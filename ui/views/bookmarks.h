/* The list that `'` opens: bookmarks and notes, to go to or to remove. */
#pragma once

#include "ui/view.h"

struct view *bookmarks_view_create(struct ui *ui);

/* Its index among the marks; their count if there are none. */
size_t bookmarks_view_chosen(struct view *view);
