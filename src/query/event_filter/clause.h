/* One filter of `trace-cmd report -F`, parsed. It is immutable and belongs to no trace. */
#pragma once

#include "query/events.h"
#include "query/filter/compare.h"

enum clause_operation {
    OP_NUMBER,
    OP_STRING,
    OP_FIELD,
    OP_COMM,
    OP_CPU,
    OP_NOT,
    OP_OR,
    OP_AND,
    OP_FITS,
    OP_DOES_NOT_FIT,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_BELOW,
    OP_AT_MOST,
    OP_ABOVE,
    OP_AT_LEAST,
    OP_BIT_OR, /* this and those after it make a number of two numbers */
    OP_BIT_XOR,
    OP_BIT_AND,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
};

struct condition {
    enum clause_operation operation;
    const struct condition *left, *right;
    struct number number;
    struct text text;                /* of a string, or a field's name */
    struct pcre2_real_code_8 *regex; /* of the string after =~ or !~ */
    size_t at;
};

/* SYSTEM/EVENT, or one name that may be either. */
struct event_pattern {
    struct pcre2_real_code_8 *system, *name; /* `system` may be NULL */
    struct text text;
    size_t at;
};

struct event_clause {
    ARRAY(struct event_pattern) patterns;
    const struct condition *condition; /* NULL if there is none */
    ARRAY(struct condition *) nodes;   /* all of the condition's */
    struct arena arena;
};

struct event_clause *event_clause_parse(struct text source, struct error *error, size_t *error_at);
/* Accepts NULL. */
void event_clause_destroy(struct event_clause *clause);

bool condition_holds(const struct condition *condition, struct event_reader *events,
                     const struct trace_event *event, struct comparer *comparer);
