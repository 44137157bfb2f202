/* The tokens of TSDL, the language of CTF 1.8's metadata. After an error there are none but
 * TSDL_END, so a parser goes on to its end and checks once. */
#pragma once

#include "base/buffer.h"

enum tsdl_token {
    TSDL_END,
    TSDL_WORD,
    TSDL_NUMBER,
    TSDL_STRING, /* `text` is what lies between the quotes */
    TSDL_SIGN,
};

/* A copy can look ahead. Zero all but `rest` and `error`, then advance once. */
struct tsdl_lexer {
    struct text rest;
    enum tsdl_token token;
    struct text text;
    uint64_t number;
    uint32_t newlines; /* before the token */
    bool failed;
    struct error *error;
};

void tsdl_advance(struct tsdl_lexer *lexer);
/* Only the first failure counts. Its message starts with the line. */
void tsdl_fail(struct tsdl_lexer *lexer, const char *format, ...) PRINTF_LIKE(2);
void tsdl_fail_expecting(struct tsdl_lexer *lexer, const char *wanted);
/* Forgets the failure, and goes on at the next line that starts with the word. */
void tsdl_resume_at(struct tsdl_lexer *lexer, const char *word);

/* Each is for a word or a sign. */
bool tsdl_is(const struct tsdl_lexer *lexer, const char *spelling);
bool tsdl_accept(struct tsdl_lexer *lexer, const char *spelling);
void tsdl_expect(struct tsdl_lexer *lexer, const char *spelling);

struct text tsdl_take_word(struct tsdl_lexer *lexer);
/* With its sign, in two's complement. */
uint64_t tsdl_take_number(struct tsdl_lexer *lexer);
/* Appends a string without its escapes, or words with the dots between them. */
void tsdl_take_text(struct tsdl_lexer *lexer, struct buffer *out);
