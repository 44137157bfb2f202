#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    FIRST_CHUNK = 512,
    LARGEST_CHUNK = 64 * 1024
};

struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
    alignas(max_align_t) char data[];
};

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->newest || size > arena->newest->size - arena->used) {
        size_t usual = arena->newest ? MIN(arena->newest->size * 2, LARGEST_CHUNK) : FIRST_CHUNK;
        struct arena_chunk *chunk = memory_zeroed(1, sizeof *chunk + MAX(size, usual));
        chunk->older = arena->newest;
        chunk->size = MAX(size, usual);
        *arena = (struct arena){chunk, 0};
    }
    arena->used += size;
    return arena->newest->data + arena->used - size;
}

struct text arena_copy(struct arena *arena, struct text text)
{
    char *copy = arena_allocate(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    return (struct text){copy, text.size};
}

void arena_finish(struct arena *arena)
{
    while (arena->newest) {
        struct arena_chunk *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    arena->used = 0;
}
