/* Allocation that cannot fail: running out of memory ends the program with a message. */
#pragma once

#include <stddef.h>

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_aligned(size_t size, size_t alignment) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_duplicate(const void *memory, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* For the results of libraries that allocate: returns `memory` unless it is NULL. */
void *memory_require(void *memory) __attribute__((returns_nonnull));
_Noreturn void memory_exhausted(void);

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed(count, sizeof(type)))
/* For a type that asks for more alignment than malloc() gives. */
#define NEW_ALIGNED(type) ((type *)memory_aligned(sizeof(type), _Alignof(type)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The struct that has `*pointer` as its `member`: how an interface finds its implementation. */
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define INLINES_CALLEES __attribute__((flatten))
#define NEVER_INLINE __attribute__((noinline)) /* keeps a rare case out of a hot loop */

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
#define SWAP(a, b)                   \
    do {                             \
        __typeof__(a) swapped = (a); \
        (a) = (b);                   \
        (b) = swapped;               \
    } while (0)
