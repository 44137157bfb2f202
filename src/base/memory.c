#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

void memory_exhausted(void)
{
    exit_with_message("out of memory");
}

void *memory_require(void *memory)
{
    if (!memory)
        memory_exhausted();
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_require(calloc(MAX(count, 1), size));
}

void *memory_aligned(size_t size, size_t alignment)
{
    return memset(memory_require(aligned_alloc(alignment, size)), 0, size);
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
