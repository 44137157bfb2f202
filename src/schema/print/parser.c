#include "schema/print/parser.h"

void parser_advance(struct parser *parser)
{
    parser->token = token_next(&parser->rest);
}

bool parser_accept(struct parser *parser, const char *spelling)
{
    if (!token_is(parser->token, spelling))
        return false;
    parser_advance(parser);
    return true;
}

void parser_expect(struct parser *parser, const char *spelling)
{
    if (!parser_accept(parser, spelling))
        parser_fail(parser);
}

const struct expression *parser_fail(struct parser *parser)
{
    parser->failed = true;
    parser->rest = TEXT("");
    parser_advance(parser);
    return parser_constant(parser, 0, TYPE_INT);
}

const struct expression *parser_constant(struct parser *parser, uint64_t value,
                                         struct integer_type type)
{
    struct expression draft = {.kind = EXPRESSION_CONSTANT, .type = type, .constant = value};
    return expression_create(parser->arena, draft);
}

static bool starts_operand(struct token token)
{
    if (token.kind == TOKEN_MARK)
        return token_is(token, "(") || token_is(token, "~") || token_is(token, "!");
    return token.kind != TOKEN_END;
}

bool parser_accept_type(struct parser *parser, struct type_name *name)
{
    if (!token_is(parser->token, "("))
        return false;
    struct parser ahead = *parser;
    parser_advance(&ahead);
    if (ahead.token.kind != TOKEN_NAME)
        return false;
    *name = (struct type_name){0};
    while (ahead.token.kind == TOKEN_NAME)
        parser_advance(&ahead);
    while (parser_accept(&ahead, "*"))
        name->is_pointer = true;
    if (!parser_accept(&ahead, ")"))
        return false;
    name->is_known = integer_type_named(parser->rest, parser->type->abi.long_size, &name->integer);
    /* Only what follows tells the typedef in `(gfp_t)1` from the variable in `(base) + 1`. */
    if (!name->is_known && !name->is_pointer && !starts_operand(ahead.token))
        return false;
    *parser = ahead;
    return true;
}

const struct expression *parse_number(struct parser *parser)
{
    uint64_t value;
    struct integer_type type;
    if (!integer_parse(parser->token.text, parser->type->abi.long_size, &value, &type))
        return parser_fail(parser);
    parser_advance(parser);
    return parser_constant(parser, value, type);
}

const struct expression *parse_character(struct parser *parser)
{
    struct buffer character = {0};
    token_unquote(parser->token, &character);
    parser_advance(parser);
    uint8_t value = (uint8_t)buffer_string(&character)[0];
    buffer_finish(&character);
    return parser_constant(parser, value, TYPE_INT);
}

struct text parse_string(struct parser *parser)
{
    if (parser->token.kind != TOKEN_STRING)
        parser_fail(parser);
    struct buffer joined = {0};
    for (; parser->token.kind == TOKEN_STRING; parser_advance(parser))
        token_unquote(parser->token, &joined);
    struct text string = arena_copy(parser->arena, bytes_as_string(buffer_bytes(&joined)));
    buffer_finish(&joined);
    return string;
}

/* Consumes all but the last token. Some formats write common_pid as ent.pid. */
static const struct field *find_field(struct parser *parser)
{
    struct parser ahead = *parser;
    if (!parser_accept(&ahead, "ent") || !parser_accept(&ahead, ".") ||
        !token_is(ahead.token, "pid"))
        return event_type_field(parser->type, parser->token.text);
    *parser = ahead;
    return event_type_field(parser->type, TEXT("common_pid"));
}

const struct expression *parse_field(struct parser *parser)
{
    const struct field *field = find_field(parser);
    if (!field)
        return parser_fail(parser);
    parser_advance(parser);
    bool is_integer = field_is_integer(field);
    struct expression draft = {
        .kind = is_integer ? EXPRESSION_INTEGER_FIELD : EXPRESSION_ARRAY_FIELD,
        .type = {is_integer ? field->size : field->element_size, field->kind == FIELD_SIGNED},
        .field = field,
    };
    return expression_create(parser->arena, draft);
}
