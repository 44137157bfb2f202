/* The words, quotes and regular expressions that filters are written with. */
#pragma once

#include "query/filter/filter.h"

/* After the first failure it stands at the end, so that a parser runs out by itself. */
struct scanner {
    struct text source;
    size_t at;
    struct arena *arena;
    struct error *error;
    size_t error_at;
    bool failed;
};

void scanner_fail(struct scanner *scanner, size_t at, const char *format, ...) PRINTF_LIKE(3);

/* Each of these first skips white space. The next character, or NUL at the end. */
char scanner_peek(struct scanner *scanner);
bool scanner_sees(struct scanner *scanner, const char *symbol);
bool scanner_take(struct scanner *scanner, const char *symbol);

/* Up to white space, `&&`, `||`, an unmatched `)` or one of `stops`. Followed by a NUL. */
struct text scanner_word(struct scanner *scanner, const char *stops);
/* Between the quotes that come next. \n, \t, \xNN, \\ and an escaped quote are understood. */
struct text scanner_quoted(struct scanner *scanner);
/* Between the slashes that come next. */
struct text scanner_slashed(struct scanner *scanner);

/* NULL, having failed, if it is wrong. `at` is where its text starts; `options` are PCRE2's. */
struct pcre2_real_code_8 *scanner_compile(struct scanner *scanner, struct text pattern, size_t at,
                                          uint32_t options);
