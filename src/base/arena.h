/* Memory for many small things that are freed together. A zeroed arena is empty. */
#pragma once

#include "base/text.h"

struct arena {
    struct arena_chunk *newest;
    size_t used; /* bytes of the newest chunk */
};

/* Zeroed, and aligned for any type. */
void *arena_allocate(struct arena *arena, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))

/* The copy is followed by a NUL. */
struct text arena_copy(struct arena *arena, struct text text);
void arena_finish(struct arena *arena);
