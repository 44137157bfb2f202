/* Stands in for tokenizer.cpp in a build without simdjson, such as the static one. */
#include "loaders/chrome_json/tokenizer.h"

struct tokenizer *tokenizer_create(void)
{
    return NULL;
}

void tokenizer_destroy(struct tokenizer *tokenizer)
{
    (void)tokenizer;
}

void tokenizer_read_array(struct tokenizer *tokenizer, const char *text, size_t size,
                          struct object_handler *handler)
{
    (void)tokenizer, (void)text, (void)size, (void)handler;
}
