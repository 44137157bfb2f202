/* A position in a print format, and readers of the simplest things found there.
 *
 * A failure sets `failed` and ends the input. Every function still returns an expression, so a
 * caller reads all that it needs and then checks once. */
#pragma once

#include "schema/print/expression.h"
#include "schema/token.h"

struct parser {
    const struct event_type *type;
    struct arena *arena;
    struct token token; /* the next one to be consumed */
    struct text rest;
    uint32_t nesting;
    bool failed;
};

struct type_name {
    struct integer_type integer; /* of a pointer, what it points to */
    bool is_known, is_pointer;
};

void parser_advance(struct parser *parser);
/* Consumes the next token if it has this spelling. */
bool parser_accept(struct parser *parser, const char *spelling);
/* Consumes a type in parentheses, if one is next. */
bool parser_accept_type(struct parser *parser, struct type_name *name);
void parser_expect(struct parser *parser, const char *spelling);
const struct expression *parser_fail(struct parser *parser);

const struct expression *parser_constant(struct parser *parser, uint64_t value,
                                         struct integer_type type);

const struct expression *parse_number(struct parser *parser);
const struct expression *parse_character(struct parser *parser);
/* One string literal, or several that are joined. */
struct text parse_string(struct parser *parser);
/* The name of one of the event's fields. */
const struct expression *parse_field(struct parser *parser);
