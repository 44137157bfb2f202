/* The threads, processes and tracks that a scope keeps. */
#pragma once

#include "query/filter/matcher.h"

/* Each array is by id. One is kept if the filter keeps all of it and it exists in the range, or if
 * any of its rows is kept. */
struct kept_owners {
    bool *threads, *processes, *tracks;
};

/* They are worthless if the matcher has failed or was cancelled. */
struct kept_owners kept_owners_find(struct matcher *matcher);
/* Accepts a zeroed one. */
void kept_owners_finish(struct kept_owners *owners);
