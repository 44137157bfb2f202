/* Splits JSON into tokens with simdjson. That is faster than YAJL, but takes only valid UTF-8 that
 * is wholly in memory, and does not say where a fault is. This header is also read as C++. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum json_token_kind {
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_BOOLEAN,
    TOKEN_NULL,
    TOKEN_KEY,
    TOKEN_OBJECT,
    TOKEN_ARRAY,
    TOKEN_END, /* of either */
};

struct json_token {
    const char *text; /* of a string or a key, without its quotes and escapes */
    uint32_t size;
    uint8_t kind;  /* an enum json_token_kind */
    uint8_t depth; /* counts the object's own braces, and not a bracket that the token is */
};

enum {
    TOKENIZER_MAX_SIZE = 40 << 10, /* of a text */
    TOKENIZER_PADDING = 64         /* bytes of zero that must follow it */
};

struct object_handler {
    void (*begin)(struct object_handler *handler, const char *brace);
    /* Not called for an object that has a fault. The tokens are those inside its braces. */
    void (*end)(struct object_handler *handler, const struct json_token *tokens, size_t count);
};

/* NULL in a build without simdjson. */
struct tokenizer *tokenizer_create(void);
/* Accepts NULL. */
void tokenizer_destroy(struct tokenizer *tokenizer);
/* Gives the handler each object of an array, up to anything else, or any fault. */
void tokenizer_read_array(struct tokenizer *tokenizer, const char *text, size_t size,
                          struct object_handler *handler);

#ifdef __cplusplus
}
#endif
