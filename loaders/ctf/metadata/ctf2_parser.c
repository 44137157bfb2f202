#include "loaders/ctf/metadata/ctf2_parser.h"

#include <errno.h>

#include "base/buffer.h"
#include "loaders/ctf/metadata/metadata_text.h"

void ctf2_fail(struct ctf2_parser *parser, const char *format, ...)
{
    if (parser->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    ctf_error_at_line(&parser->fault, parser->line, format, arguments);
    va_end(arguments);
    parser->failed = true;
}

yajl_val ctf2_get(struct ctf2_parser *parser, yajl_val object, const char *name, yajl_type type)
{
    yajl_val value = yajl_tree_get(object, (const char *[]){name, NULL}, yajl_t_any);
    if (!value || type == yajl_t_any || value->type == type)
        return value;
    ctf2_fail(parser, "\"%s\" has a value of the wrong type", name);
    return NULL;
}

yajl_val ctf2_require(struct ctf2_parser *parser, yajl_val object, const char *name, yajl_type type)
{
    yajl_val value = ctf2_get(parser, object, name, type);
    if (!value)
        ctf2_fail(parser, "\"%s\" is missing", name);
    return value;
}

struct text ctf2_text(struct ctf2_parser *parser, yajl_val object, const char *name)
{
    yajl_val value = ctf2_get(parser, object, name, yajl_t_string);
    return value ? text_from(value->u.string) : TEXT("");
}

uint64_t ctf2_integer(struct ctf2_parser *parser, yajl_val value, uint64_t otherwise)
{
    if (!value)
        return otherwise;
    char *end = NULL;
    errno = 0;
    uint64_t number = YAJL_IS_NUMBER(value) ? strtoull(value->u.number.r, &end, 10) : 0;
    if (!end || *end || errno)
        ctf2_fail(parser, "expected an integer of up to 64 bits");
    return number;
}
