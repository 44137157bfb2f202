/*   clause    = pattern { "," pattern } [ ":" condition ]
 *   pattern   = regex [ "/" regex ]
 *   condition = operand { operator operand }
 *   operand   = ("!" | "-") operand | "(" condition ")" | number | string | field */
#include <ctype.h>
#include <pcre2.h>

#include "query/event_filter/clause.h"
#include "query/filter/scanner.h"

/* Unlike in C, `flags & 4 == 4` tests the bit, and `!pid == 1` negates the comparison. */
enum precedence {
    BINDS_OR,
    BINDS_AND,
    BINDS_COMPARISON,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN
};

/* Longer symbols come before those that they start with. */
static const struct infix {
    const char *symbol;
    enum clause_operation operation;
    enum precedence precedence;
} infixes[] = {
    {"||", OP_OR, BINDS_OR},
    {"&&", OP_AND, BINDS_AND},
    {"=~", OP_FITS, BINDS_COMPARISON},
    {"!~", OP_DOES_NOT_FIT, BINDS_COMPARISON},
    {"==", OP_EQUAL, BINDS_COMPARISON},
    {"!=", OP_UNEQUAL, BINDS_COMPARISON},
    {"<=", OP_AT_MOST, BINDS_COMPARISON},
    {">=", OP_AT_LEAST, BINDS_COMPARISON},
    {"<<", OP_SHIFT_LEFT, BINDS_SHIFT},
    {">>", OP_SHIFT_RIGHT, BINDS_SHIFT},
    {"<", OP_BELOW, BINDS_COMPARISON},
    {">", OP_ABOVE, BINDS_COMPARISON},
    {"|", OP_BIT_OR, BINDS_BIT_OR},
    {"^", OP_BIT_XOR, BINDS_BIT_XOR},
    {"&", OP_BIT_AND, BINDS_BIT_AND},
    {"+", OP_ADD, BINDS_SUM},
    {"-", OP_SUBTRACT, BINDS_SUM},
    {"*", OP_MULTIPLY, BINDS_PRODUCT},
    {"/", OP_DIVIDE, BINDS_PRODUCT},
    {"%", OP_REMAINDER, BINDS_PRODUCT},
};

struct parser {
    struct scanner scanner;
    struct event_clause *clause;
    size_t depth;
};

static struct condition *new_node(struct parser *parser, struct condition value)
{
    struct condition *node = ARENA_NEW(&parser->clause->arena, struct condition, 1);
    *node = value;
    array_push(&parser->clause->nodes, node);
    if (parser->clause->nodes.count > MAX_FILTER_TERMS)
        scanner_fail(&parser->scanner, value.at, "there are over %d terms", MAX_FILTER_TERMS);
    return node;
}

static struct condition *parse_word(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct condition node = {.at = scanner->at};
    node.text = scanner_word(scanner, "=!<>~&|^+-*/%(\"'");
    node.operation = text_is(node.text, "COMM")  ? OP_COMM
                     : text_is(node.text, "CPU") ? OP_CPU
                                                 : OP_FIELD;
    if (node.text.size == 0)
        scanner_fail(scanner, node.at, "expected a field, a number or a quoted string here");
    else if (number_parse(node.text, &node.number))
        node.operation = OP_NUMBER;
    else if (isdigit((unsigned char)node.text.data[0]))
        scanner_fail(scanner, node.at, "'%s' is not a number", node.text.data);
    return new_node(parser, node);
}

static struct condition *parse_condition(struct parser *parser, enum precedence loosest);

static struct condition *parse_operand(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    char first = scanner_peek(scanner);
    size_t at = scanner->at;
    if (first == '"' || first == '\'')
        return new_node(parser,
                        (struct condition){OP_STRING, .text = scanner_quoted(scanner), .at = at});
    if (scanner_take(scanner, "!"))
        return new_node(parser, (struct condition){
                                    OP_NOT, parse_condition(parser, BINDS_COMPARISON), .at = at});
    if (scanner_take(scanner, "-")) {
        struct condition *zero = new_node(parser, (struct condition){OP_NUMBER, .at = at});
        return new_node(parser, (struct condition){OP_SUBTRACT, zero,
                                                   parse_condition(parser, BINDS_SIGN), .at = at});
    }
    if (!scanner_take(scanner, "("))
        return parse_word(parser);
    struct condition *inner = parse_condition(parser, BINDS_OR);
    if (!scanner_take(scanner, ")"))
        scanner_fail(scanner, at, "this ( is never closed");
    return inner;
}

static const struct infix *take_infix(struct scanner *scanner, enum precedence loosest)
{
    for (const struct infix *infix = infixes; infix < infixes + COUNT_OF(infixes); infix++)
        if (scanner_sees(scanner, infix->symbol))
            return infix->precedence >= loosest && scanner_take(scanner, infix->symbol) ? infix
                                                                                        : NULL;
    return NULL;
}

static void compile_string(struct scanner *scanner, struct condition *string)
{
    if (string->operation != OP_STRING)
        scanner_fail(scanner, string->at, "expected a regular expression in quotes");
    else if (!string->regex)
        string->regex = scanner_compile(scanner, string->text, string->at + 1, PCRE2_CASELESS);
}

static struct condition *parse_condition(struct parser *parser, enum precedence loosest)
{
    struct scanner *scanner = &parser->scanner;
    if (++parser->depth > MAX_FILTER_NESTING)
        scanner_fail(scanner, scanner->at, "it is nested over %d deep", MAX_FILTER_NESTING);
    struct condition *left = parse_operand(parser);
    for (const struct infix *infix; (infix = take_infix(scanner, loosest));) {
        struct condition *right = parse_condition(parser, infix->precedence + 1);
        if (infix->operation == OP_FITS || infix->operation == OP_DOES_NOT_FIT)
            compile_string(scanner, right);
        left = new_node(parser, (struct condition){infix->operation, left, right, .at = left->at});
    }
    parser->depth--;
    return left;
}

/* A name that is a regular expression must match whole, in any case. */
static pcre2_code *parse_name(struct scanner *scanner, struct event_pattern *pattern)
{
    scanner_peek(scanner);
    pattern->at = scanner->at;
    pattern->text = scanner_word(scanner, ",:/=<>");
    if (pattern->text.size == 0)
        scanner_fail(scanner, pattern->at, "expected the name of an event or a system here");
    return scanner_compile(scanner, pattern->text, pattern->at,
                           PCRE2_CASELESS | PCRE2_ANCHORED | PCRE2_ENDANCHORED);
}

static void parse_clause(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    do {
        struct event_pattern pattern = {0};
        pattern.name = parse_name(scanner, &pattern);
        if (scanner_take(scanner, "/")) {
            pattern.system = pattern.name;
            pattern.name = parse_name(scanner, &pattern);
        }
        array_push(&parser->clause->patterns, pattern);
    } while (scanner_take(scanner, ","));
    if (scanner_take(scanner, ":"))
        parser->clause->condition = parse_condition(parser, BINDS_OR);
    if (scanner_peek(scanner))
        scanner_fail(
            scanner, scanner->at,
            parser->clause->condition
                ? "expected an operator here, such as ==, =~ or &&"
                : "expected EVENT or EVENT:CONDITION, as in 'sched_switch: next_pid == 1'");
}

struct event_clause *event_clause_parse(struct text source, struct error *error, size_t *error_at)
{
    struct event_clause *clause = NEW(struct event_clause);
    struct parser parser = {{.source = source, .arena = &clause->arena, .error = error}, clause, 0};
    parse_clause(&parser);
    if (!parser.scanner.failed)
        return clause;
    *error_at = parser.scanner.error_at;
    event_clause_destroy(clause);
    return NULL;
}

void event_clause_destroy(struct event_clause *clause)
{
    if (!clause)
        return;
    array_each(pattern, &clause->patterns) {
        pcre2_code_free(pattern->system);
        pcre2_code_free(pattern->name);
    }
    array_each(node, &clause->nodes)
        pcre2_code_free((*node)->regex);
    array_finish(&clause->patterns);
    array_finish(&clause->nodes);
    arena_finish(&clause->arena);
    free(clause);
}
