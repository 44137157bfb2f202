/* A name in a rule, in which `*` stands for any text. What the stars match is a key, by which
 * `request 7` finds `handle 7`. */
#pragma once

#include "base/buffer.h"
#include "query/filter/scanner.h"

enum {
    MAX_STARS = 4
};

struct pattern {
    struct text source;               /* as it was typed, without its quotes */
    struct text parts[MAX_STARS + 1]; /* the text around the stars */
    size_t stars;
};

/* Takes a name in quotes, or else all up to the first of `stops`, which ends with NULL. `\*` is a
 * star that matches only itself. The pattern lives in the scanner's arena. */
struct pattern pattern_take(struct scanner *scanner, const char *const *stops);
/* Matches only this name, which it borrows. */
struct pattern pattern_exact(struct text name);

/* Unless `key` is NULL, its content becomes what the stars match, parted by spaces. */
bool pattern_matches(const struct pattern *pattern, struct text name, struct buffer *key);
