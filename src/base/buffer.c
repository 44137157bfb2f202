#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    MIN_CAPACITY = 64
};

void buffer_finish(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_grow(struct buffer *buffer, size_t more)
{
    size_t wanted = MAX(buffer->size + more, MIN_CAPACITY);
    buffer->capacity = MAX(wanted, buffer->capacity + buffer->capacity / 2);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_repeat(struct buffer *buffer, char c, size_t count)
{
    memset(buffer_reserve(buffer, count), c, count);
    buffer->size += count;
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char *end = buffer_reserve(buffer, 1);
    size_t room = buffer->capacity - buffer->size;
    int result = vsnprintf(end, room, format, args);
    size_t size = result > 0 ? (size_t)result : 0;
    if (size >= room)
        vsnprintf(buffer_reserve(buffer, size + 1), size + 1, format, again);
    buffer->size += size;
    va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

char *string_printf(const char *format, ...)
{
    char *string;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&string, format, args);
    va_end(args);
    return memory_require(size < 0 ? NULL : string);
}
