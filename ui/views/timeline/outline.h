/* Which rows the timeline has: what is folded, pinned, filtered out, or has nothing in view. */
#pragma once

#include "ui/lens.h"
#include "ui/views/timeline/roster.h"
#include "ui/views/timeline/row.h"

/* What is unfolded where the user has not said. */
enum fold_default {
    FOLD_TO_BUSIEST,
    FOLD_NONE,
    FOLD_THREADS
};

/* The user's choices. A zeroed one is the first screen. */
struct folds {
    struct map open; /* by row key: 1 or 0 */
    enum fold_default otherwise;
    ARRAY(struct timeline_row) pins;
};

void folds_copy(struct folds *to, const struct folds *from);
void folds_finish(struct folds *folds);
void folds_set(struct folds *folds, const struct timeline_row *row, bool open);
/* Unfolds all that hides the row. */
void folds_reveal(struct folds *folds, const struct trace *trace, const struct timeline_row *row);
void folds_toggle_pin(struct folds *folds, const struct timeline_row *row);

struct outline_request {
    const struct trace *trace;
    const struct roster *roster;
    const struct folds *folds;
    const struct lens *lens;
    struct range range; /* in view */
    int height;
    const struct timeline_row *wanted; /* these are listed even with nothing in view */
    size_t wanted_count;
};

struct outline {
    ARRAY(struct timeline_row) rows; /* the pinned ones first */
    size_t pinned;
};

void outline_build(struct outline *outline, const struct outline_request *request);
/* Its index, or the number of rows. */
size_t outline_find(const struct outline *outline, const struct timeline_row *row);
