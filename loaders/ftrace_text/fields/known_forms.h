/* The forms of the events that trackers use, or that are printed without their fields' names. */
#pragma once

#include <stddef.h>

struct known_form {
    const char *system, *name;
    const char *pattern; /* see form.h */
};

/* Those of one name are together, and are tried in order. The name "vector" stands for the entry
 * and exit events of all interrupt vectors. */
extern const struct known_form known_forms[];
extern const size_t known_form_count;
