#include "schema/format_sanitizer.h"

#include "schema/token.h"

enum {
    MAX_LINE_LENGTH = 512,
    MAX_FIELDS = 1024
};

/* One line being copied, a token at a time. */
struct line {
    struct token token;
    struct text rest;
    struct buffer *out;
};

static void skip(struct line *line)
{
    line->token = token_next(&line->rest);
}

/* libtraceevent's tokenizer turns these names into strings, wherever they stand. */
static bool is_expanded(struct token token)
{
    return token_is(token, "LOCAL_PR_FMT") || token_is(token, "STA_PR_FMT") ||
           token_is(token, "VIF_PR_FMT");
}

static bool copy_if(struct line *line, bool expected)
{
    if (!expected || is_expanded(line->token))
        return false;
    buffer_add(line->out, line->token.text);
    skip(line);
    if (line->token.kind != TOKEN_END)
        buffer_add_char(line->out, ' ');
    return true;
}

static bool copy(struct line *line, const char *spelling)
{
    return copy_if(line, token_is(line->token, spelling));
}

/* Kernels built with type tags declare `char __attribute__((user)) * buf`. */
static void skip_attributes(struct line *line)
{
    while (token_is(line->token, "__attribute__")) {
        size_t depth = 0;
        skip(line);
        for (; token_is(line->token, "(") || (depth && line->token.kind != TOKEN_END); skip(line))
            depth = depth + token_is(line->token, "(") - token_is(line->token, ")");
    }
}

static bool copy_name(struct line *line)
{
    skip_attributes(line);
    return copy_if(line, line->token.kind == TOKEN_NAME);
}

/* A length that is not a plain number is dropped, as is any further dimension: the field's size
 * says enough. */
static bool copy_brackets(struct line *line)
{
    struct text ahead = line->rest;
    bool is_plain = token_next(&ahead).kind == TOKEN_NUMBER && token_is(token_next(&ahead), "]");
    copy(line, "[");
    copy_if(line, is_plain);
    for (;; skip(line)) {
        ahead = line->rest;
        if (line->token.kind == TOKEN_END)
            return false;
        if (token_is(line->token, "]") && !token_is(token_next(&ahead), "["))
            return copy(line, "]");
    }
}

/* `unsigned int pid`, `void * ptr`, `char comm[16]` or `__data_loc char[] name` */
static bool copy_declarator(struct line *line)
{
    if (!copy_name(line))
        return false;
    size_t further_words = 0;
    bool is_named = false;
    for (;; further_words++) {
        if (copy_name(line))
            is_named = true;
        else if (copy(line, "*"))
            is_named = false;
        else
            break;
    }
    if (!token_is(line->token, "["))
        return is_named;
    return further_words > 0 && copy_brackets(line) && (copy_name(line) || is_named);
}

/* `offset:8;` */
static bool copy_property(struct line *line, const char *name)
{
    int64_t value;
    return copy(line, name) && copy(line, ":") && text_to_integer(line->token.text, &value) &&
           copy_if(line, value >= 0 && value <= INT32_MAX) && copy(line, ";");
}

static bool copy_field(struct text text, struct buffer *out)
{
    size_t start = out->size;
    struct line line = {.rest = text, .out = out};
    skip(&line);
    bool is_sound = text.size <= MAX_LINE_LENGTH && copy(&line, "field") && copy(&line, ":") &&
                    copy_declarator(&line) && copy(&line, ";") && copy_property(&line, "offset") &&
                    copy_property(&line, "size") &&
                    (line.token.kind == TOKEN_END || copy_property(&line, "signed")) &&
                    line.token.kind == TOKEN_END;
    if (is_sound)
        buffer_add_char(out, '\n');
    else
        out->size = start;
    return is_sound;
}

static bool copy_event_name(struct text text, struct buffer *out)
{
    struct line line = {.rest = text, .out = out};
    skip(&line);
    return text.size <= MAX_LINE_LENGTH && copy(&line, "name") && copy(&line, ":") &&
           copy_if(&line, line.token.kind == TOKEN_NAME || line.token.kind == TOKEN_NUMBER) &&
           line.token.kind == TOKEN_END;
}

bool sanitize_declarations(struct text text, struct buffer *out, struct error *error)
{
    if (!copy_event_name(text_split(&text, '\n'), out))
        return FAIL(error, "the event format does not start with a name");
    buffer_add_string(out, "\nID: 0\nformat:\n");

    size_t count = 0;
    bool in_common_fields = true;
    while (text.size && count < MAX_FIELDS) {
        struct text line = text_trim(text_split(&text, '\n'));
        count += copy_field(line, out);
        if (line.size == 0 && in_common_fields) {
            buffer_add_char(out, '\n');
            in_common_fields = false;
        }
    }
    buffer_add_string(out, in_common_fields ? "\n\n" : "\n");
    buffer_add_string(out, "print fmt: \"\"\n");
    return count > 0 || FAIL(error, "the event format has no usable fields");
}
