/* The one language of search and filter, parsed. A filter is immutable and belongs to no trace. */
#pragma once

#include <stdatomic.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/nanos.h"

enum {
    MAX_FILTER_NESTING = 64,
    MAX_FILTER_TERMS = 1024,
    MAX_FILTER_SIZE = 64 * 1024
};

/* What a term asks about a row. */
enum question {
    ASK_WORD,  /* a bare word, phrase or regular expression */
    ASK_FIELD, /* one of its event's */
    ASK_NAME,
    ASK_EVENT,
    ASK_TEXT,
    ASK_DUR,
    ASK_STATE,
    ASK_UNDER,
    ASK_TRACK,
    ASK_PRIO, /* of a run or a state; any other row is asked for the field */
    ASK_CPU,
    ASK_MACHINE,
    ASK_PID, /* this and those after it are about its thread */
    ASK_TID,
    ASK_UTID,
    ASK_UID,
    ASK_CGROUP,
    ASK_COMM,
    ASK_THREAD,
    ASK_PROCESS,
    QUESTIONS,
};

/* NULL for the first two. */
extern const char *const question_names[QUESTIONS];

enum relation {
    IS_EQUAL,
    IS_BELOW,
    IS_AT_MOST,
    IS_ABOVE,
    IS_AT_LEAST,
    HAS_BITS,
    FITS_GLOB,
    FITS_REGEX,
    HOLDS_WORD
};

/* Any signed or unsigned 64-bit integer. */
struct number {
    uint64_t bits;
    bool negative;
};

/* One of a list of values: a text that may also be a number, or a range of them. */
struct literal {
    struct text text; /* followed by a NUL */
    size_t at;
    struct number low, high;
    double real;
    bool is_number, has_unit, is_quoted;
    bool is_real; /* it has a fraction, as only fields can */
    struct literal *next;
};

struct term {
    enum question question;
    enum relation relation;
    bool negated;       /* != and !~: still false for a row that lacks the thing */
    bool prefer_field;  /* beside event=, so that event's own field of this name wins */
    bool explicit;      /* written as thread.NAME or field.NAME */
    bool excluded;      /* it is there to drop what it names, not to keep it */
    struct text source; /* as it was typed */
    struct text name;
    struct literal *values;
    struct pcre2_real_code_8 *regex;
    size_t at;    /* where it starts in the source */
    size_t index; /* among the filter's terms */
    struct term *next;
};

static inline bool term_asks_field(const struct term *term)
{
    return term->question == ASK_FIELD || term->question == ASK_PRIO;
}

enum node_kind {
    NODE_TERM,
    NODE_NOT,
    NODE_ALL,
    NODE_ANY
};

struct expression {
    enum node_kind kind;
    struct term *term;
    struct expression *first, *next; /* its operands; its sibling */
};

struct filter {
    struct text source;
    struct expression *root;
    struct term *terms; /* all of them */
    size_t term_count;
    struct arena arena;
    atomic_uint references;
};

/* On failure `error_at` is the byte of the source that is at fault. */
struct filter *filter_parse(struct text source, struct error *error, size_t *error_at);
/* Both accept NULL. */
struct filter *filter_retain(struct filter *filter);
void filter_release(struct filter *filter);

bool filter_asks(const struct filter *filter, enum question question);
/* Whether every term is about threads or machines. */
bool filter_asks_only_of_threads(const struct filter *filter);

/* Appends the text so that the parser reads it back as one value. */
void filter_quote(struct text value, struct buffer *out);
/* Appends one more condition that must hold, in brackets if it needs them. */
void filter_text_narrow(struct buffer *text, struct text condition);
