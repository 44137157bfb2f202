#include "query/filter/scanner.h"

#include <ctype.h>
#include <pcre2.h>
#include <stdio.h>

void scanner_fail(struct scanner *scanner, size_t at, const char *format, ...)
{
    if (!scanner->failed) {
        va_list args;
        va_start(args, format);
        vsnprintf(scanner->error->text, sizeof scanner->error->text, format, args);
        va_end(args);
        scanner->error_at = at;
    }
    scanner->failed = true;
    scanner->at = scanner->source.size;
}

static struct text rest_of(const struct scanner *scanner)
{
    return text_skip(scanner->source, scanner->at);
}

char scanner_peek(struct scanner *scanner)
{
    while (scanner->at < scanner->source.size &&
           isspace((unsigned char)scanner->source.data[scanner->at]))
        scanner->at++;
    return *rest_of(scanner).data;
}

bool scanner_sees(struct scanner *scanner, const char *symbol)
{
    scanner_peek(scanner);
    return text_starts_with(rest_of(scanner), symbol);
}

bool scanner_take(struct scanner *scanner, const char *symbol)
{
    bool seen = scanner_sees(scanner, symbol);
    scanner->at += seen ? strlen(symbol) : 0;
    return seen;
}

struct text scanner_word(struct scanner *scanner, const char *stops)
{
    scanner_peek(scanner);
    struct text word = rest_of(scanner);
    for (size_t open = 0; scanner->at < scanner->source.size; scanner->at++) {
        struct text rest = rest_of(scanner);
        char c = rest.data[0];
        if (isspace((unsigned char)c) || strchr(stops, c) || (c == ')' && !open) ||
            text_starts_with(rest, "&&") || text_starts_with(rest, "||"))
            break;
        open = c == '(' ? open + 1 : c == ')' ? open - 1 : open;
    }
    word.size -= rest_of(scanner).size;
    return arena_copy(scanner->arena, word);
}

/* Adds what the backslash at the start of `rest` stands for, and returns the bytes used. */
static size_t unescape(struct text rest, char closing, struct buffer *out)
{
    char next = *text_skip(rest, 1).data;
    int64_t code;
    if (next == closing || (closing != '/' && next == '\\')) {
        buffer_add_char(out, next);
    } else if (closing != '/' && (next == 'n' || next == 't')) {
        buffer_add_char(out, next == 'n' ? '\n' : '\t');
    } else if (closing != '/' && next == 'x' && rest.size >= 4 &&
               text_to_integer((struct text){(char[]){'0', 'x', rest.data[2], rest.data[3]}, 4},
                               &code)) {
        buffer_add_char(out, (char)code);
        return 4;
    } else {
        buffer_add(out, (struct text){rest.data, next ? 2 : 1});
    }
    return next ? 2 : 1;
}

static struct text take_enclosed(struct scanner *scanner, const char *what)
{
    struct buffer content = {0};
    char closing = scanner_peek(scanner);
    size_t start = scanner->at++;
    while (scanner->at < scanner->source.size && scanner->source.data[scanner->at] != closing) {
        if (scanner->source.data[scanner->at] == '\\')
            scanner->at += unescape(rest_of(scanner), closing, &content);
        else
            buffer_add_char(&content, scanner->source.data[scanner->at++]);
    }
    if (scanner->at++ >= scanner->source.size)
        scanner_fail(scanner, start, "this %s has no closing %c", what, closing);
    struct text text = arena_copy(scanner->arena, buffer_text(&content));
    buffer_finish(&content);
    return text;
}

struct text scanner_quoted(struct scanner *scanner)
{
    return take_enclosed(scanner, "phrase");
}

struct text scanner_slashed(struct scanner *scanner)
{
    return take_enclosed(scanner, "regular expression");
}

pcre2_code *scanner_compile(struct scanner *scanner, struct text pattern, size_t at,
                            uint32_t options)
{
    int code;
    size_t offset;
    options |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    pcre2_code *regex =
        pcre2_compile(text_as_bytes(pattern).data, pattern.size, options, &code, &offset, NULL);
    if (!regex) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(code, message, sizeof message);
        scanner_fail(scanner, at + offset, "in the regular expression: %s", (const char *)message);
    }
    return regex;
}
