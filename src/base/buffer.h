/* Growable bytes or text. A zeroed buffer is empty. */
#pragma once

#include <stdarg.h>

#include "base/bytes.h"
#include "base/error.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

void buffer_finish(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t more);

/* Room for `more` bytes after the end, which the caller may fill and then add to `size`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
    if (!buffer->data || more > buffer->capacity - buffer->size)
        buffer_grow(buffer, more);
    return buffer->data + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, struct text text)
{
    if (text.size)
        memcpy(buffer_reserve(buffer, text.size), text.data, text.size);
    buffer->size += text.size;
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, text_from(string));
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

void buffer_repeat(struct buffer *buffer, char c, size_t count);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* These stay valid until the buffer next changes. */
const char *buffer_string(struct buffer *buffer);

static inline struct text buffer_text(const struct buffer *buffer)
{
    return buffer->size ? (struct text){buffer->data, buffer->size} : TEXT("");
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return text_as_bytes(buffer_text(buffer));
}

/* A new string for the caller to free. */
char *string_printf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
