/* Bookmarks and notes as they are stored: in terms of one file, as if it were open alone. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/nanos.h"
#include "base/text.h"

struct mark {
    nanos time;
    const char *row;  /* the address of a row of the timeline */
    const char *note; /* empty for a plain bookmark */
    char *storage;    /* of both, if it is in a set */
};

/* By time, row and note, with no two alike. It owns their text. A zeroed one is empty. */
struct mark_set {
    ARRAY(struct mark) list;
};

bool marks_share_place(const struct mark *a, const struct mark *b);

bool mark_set_has(const struct mark_set *set, const struct mark *mark);
/* The first at that mark's place, whatever its note; NULL if there is none. */
const struct mark *mark_set_find_place(const struct mark_set *set, const struct mark *mark);
/* Each is true if the set has changed. */
bool mark_set_add(struct mark_set *set, const struct mark *mark);
bool mark_set_remove(struct mark_set *set, const struct mark *mark);
void mark_set_finish(struct mark_set *set);

/* Appends the line "bookmark TIME ROW [NOTE]". */
void mark_describe(const struct mark *mark, enum time_unit unit, struct buffer *out);
/* Adds the mark of such a line. False if it is not one. */
bool mark_set_add_line(struct mark_set *set, struct text line, enum time_unit unit);
