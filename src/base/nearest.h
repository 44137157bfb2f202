/* Finds the name that a user probably meant. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Zero all but `typed`, then offer each name there is. */
struct nearest {
    struct text typed;
    struct text best; /* borrowed; empty while nothing is close enough */
    size_t distance;
};

void nearest_offer(struct nearest *nearest, struct text name);
/* Sets the error to "LACK 'typed'; did you mean ...?", and returns false. */
bool fail_with_nearest(struct error *error, const char *lack, const struct nearest *nearest);
