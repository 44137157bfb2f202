#include "loaders/ctf/metadata/tsdl_lexer.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/safe_text.h"
#include "base/scan.h"
#include "loaders/ctf/metadata/metadata_text.h"

enum {
    QUOTED_SIZE = 40,
    LONGEST_NUMBER = 64
};

void tsdl_fail(struct tsdl_lexer *lexer, const char *format, ...)
{
    if (lexer->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    ctf_error_at_line(lexer->error, lexer->newlines + 1, format, arguments);
    va_end(arguments);
    lexer->failed = true;
    lexer->token = TSDL_END;
}

void tsdl_fail_expecting(struct tsdl_lexer *lexer, const char *wanted)
{
    if (lexer->token == TSDL_END)
        tsdl_fail(lexer, "the text ends where %s should follow", wanted);
    else
        tsdl_fail(lexer, "expected %s, and found '%.*s'", wanted,
                  (int)MIN(lexer->text.size, QUOTED_SIZE), lexer->text.data);
}

static void skip(struct tsdl_lexer *lexer, size_t size)
{
    for (size_t i = 0; i < MIN(size, lexer->rest.size); i++)
        lexer->newlines += lexer->rest.data[i] == '\n';
    lexer->rest = text_skip(lexer->rest, size);
}

/* False, with nothing skipped, if the mark never comes. */
static bool skip_past(struct tsdl_lexer *lexer, size_t from, const char *mark)
{
    const char *found =
        memmem(lexer->rest.data + from, lexer->rest.size - from, mark, strlen(mark));
    if (found)
        skip(lexer, (size_t)(found - lexer->rest.data) + strlen(mark));
    return found;
}

static void skip_blanks(struct tsdl_lexer *lexer)
{
    while (lexer->rest.size && !lexer->failed) {
        char first = lexer->rest.data[0];
        if (isspace((unsigned char)first) || first == '\0') {
            skip(lexer, 1);
        } else if (first == '/' && text_starts_with(lexer->rest, "//")) {
            if (!skip_past(lexer, 2, "\n"))
                skip(lexer, lexer->rest.size);
        } else if (first == '/' && text_starts_with(lexer->rest, "/*")) {
            if (!skip_past(lexer, 2, "*/")) {
                tsdl_fail(lexer, "a comment is not closed");
                skip(lexer, lexer->rest.size);
            }
        } else {
            return;
        }
    }
}

static size_t word_size(struct text text)
{
    return scan_name(&text).size;
}

/* As in C: decimal, octal or hexadecimal, with any suffix of U and L. */
static void read_number(struct tsdl_lexer *lexer)
{
    char digits[LONGEST_NUMBER + 1] = "", *end;
    memcpy(digits, lexer->text.data, MIN(lexer->text.size, LONGEST_NUMBER));
    errno = 0;
    lexer->number = strtoull(digits, &end, 0);
    if (errno || (size_t)(end - digits) + strspn(end, "uUlL") != lexer->text.size)
        tsdl_fail_expecting(lexer, "a number of up to 64 bits");
}

static void read_string(struct tsdl_lexer *lexer)
{
    struct text rest = lexer->rest;
    size_t end = 1;
    while (end < rest.size && rest.data[end] != rest.data[0] && rest.data[end] != '\n')
        end += rest.data[end] == '\\' ? 2 : 1;
    if (end >= rest.size || rest.data[end] == '\n') {
        tsdl_fail(lexer, "a string is not closed");
        return;
    }
    lexer->token = TSDL_STRING;
    lexer->text = (struct text){rest.data + 1, end - 1};
    skip(lexer, end + 1);
}

void tsdl_advance(struct tsdl_lexer *lexer)
{
    skip_blanks(lexer);
    lexer->token = TSDL_END;
    if (lexer->failed || lexer->rest.size == 0)
        return;
    struct text rest = lexer->rest;
    if (rest.data[0] == '"' || rest.data[0] == '\'') {
        read_string(lexer);
        return;
    }
    size_t size = word_size(rest);
    lexer->token = !size ? TSDL_SIGN : isdigit((unsigned char)*rest.data) ? TSDL_NUMBER : TSDL_WORD;
    if (!size)
        size = text_starts_with(rest, "...") ? 3 : text_starts_with(rest, ":=") ? 2 : 1;
    lexer->text = (struct text){rest.data, size};
    lexer->rest = text_skip(rest, size);
    if (lexer->token == TSDL_NUMBER)
        read_number(lexer);
}

void tsdl_resume_at(struct tsdl_lexer *lexer, const char *word)
{
    lexer->failed = false;
    do {
        if (!skip_past(lexer, 0, "\n"))
            skip(lexer, lexer->rest.size);
    } while (lexer->rest.size &&
             !text_is((struct text){lexer->rest.data, word_size(lexer->rest)}, word));
    tsdl_advance(lexer);
}

bool tsdl_is(const struct tsdl_lexer *lexer, const char *spelling)
{
    return (lexer->token == TSDL_WORD || lexer->token == TSDL_SIGN) &&
           text_is(lexer->text, spelling);
}

bool tsdl_accept(struct tsdl_lexer *lexer, const char *spelling)
{
    bool found = tsdl_is(lexer, spelling);
    if (found)
        tsdl_advance(lexer);
    return found;
}

void tsdl_expect(struct tsdl_lexer *lexer, const char *spelling)
{
    if (tsdl_accept(lexer, spelling))
        return;
    char *quoted = string_printf("'%s'", spelling);
    tsdl_fail_expecting(lexer, quoted);
    free(quoted);
}

struct text tsdl_take_word(struct tsdl_lexer *lexer)
{
    struct text word = lexer->text;
    if (lexer->token != TSDL_WORD)
        tsdl_fail_expecting(lexer, "a name");
    tsdl_advance(lexer);
    return word;
}

uint64_t tsdl_take_number(struct tsdl_lexer *lexer)
{
    bool negative = !tsdl_accept(lexer, "+") && tsdl_accept(lexer, "-");
    uint64_t number = lexer->number;
    if (lexer->token != TSDL_NUMBER)
        tsdl_fail_expecting(lexer, "a number");
    tsdl_advance(lexer);
    return negative ? -number : number;
}

/* Takes what follows a backslash. */
static char take_escape(struct text *text)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    char digits[4] = "", *end, first = text->data[0];
    memcpy(digits, text->data, MIN(text->size, 3));
    unsigned long code = first == 'x' ? strtoul(digits + 1, &end, 16) : strtoul(digits, &end, 8);
    bool is_code = first == 'x' || (first >= '0' && first <= '7');
    const char *letter = memchr(letters, first, sizeof letters - 1);
    *text = text_skip(*text, is_code ? (size_t)(end - digits) : 1);
    return (char)(is_code ? (char)code : letter ? meanings[letter - letters] : first);
}

/* Four hexadecimal digits follow a u, and eight a U. */
static uint32_t take_code_point(struct text *text)
{
    char digits[9] = "", *end;
    memcpy(digits, text->data + 1, MIN(text->size - 1, text->data[0] == 'u' ? 4U : 8U));
    uint32_t code = (uint32_t)strtoul(digits, &end, 16);
    *text = text_skip(*text, 1 + (size_t)(end - digits));
    return code;
}

void tsdl_take_text(struct tsdl_lexer *lexer, struct buffer *out)
{
    if (lexer->token != TSDL_STRING) {
        buffer_add(out, tsdl_take_word(lexer));
        while (tsdl_accept(lexer, ".")) {
            buffer_add_char(out, '.');
            buffer_add(out, tsdl_take_word(lexer));
        }
        return;
    }
    for (struct text rest = lexer->text; rest.size;) {
        buffer_add(out, text_split(&rest, '\\'));
        if (text_starts_with(rest, "u") || text_starts_with(rest, "U"))
            buffer_add_code(out, take_code_point(&rest));
        else if (rest.size)
            buffer_add_char(out, take_escape(&rest));
    }
    tsdl_advance(lexer);
}
