/* The C tokens that event formats are written in. */
#pragma once

#include "base/buffer.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_CHARACTER,
    TOKEN_MARK, /* an operator, a bracket, or any byte that starts no other token */
};

struct token {
    enum token_kind kind;
    struct text text; /* with its quotes, if it has any */
};

/* Moves `rest` past the token that it returns. */
struct token token_next(struct text *rest);

static inline bool token_is(struct token token, const char *spelling)
{
    return token.text.size && token.text.data[0] == spelling[0] && text_is(token.text, spelling);
}

/* Appends the characters that a string or character token stands for. */
void token_unquote(struct token token, struct buffer *out);
