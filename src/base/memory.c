#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memory_require(void *memory)
{
    if (!memory) {
        fputs("ttv: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_require(calloc(MAX(count, 1), size));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    return memory_require(reallocarray(memory, MAX(count, 1), size));
}

void *memory_duplicate(const void *memory, size_t count, size_t size)
{
    void *copy = memory_resize(NULL, count, size);
    if (count)
        memcpy(copy, memory, count * size);
    return copy;
}
