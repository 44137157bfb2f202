/* Growable typed arrays. A zeroed array is empty; growing one moves its items. */
#pragma once

#include <stdlib.h>

#include "base/memory.h"

#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Room for at least `wanted` items. Those beyond the old capacity are zero. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));

#define array_reserve(array, wanted)                             \
    ((void)((!(array)->items || (wanted) > (array)->capacity) && \
            ((array)->items =                                    \
                 array_grow((array)->items, &(array)->capacity, wanted, sizeof *(array)->items))))

#define array_push(array, ...)                                                                 \
    (array_reserve(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__), \
     (void)(array)->count++)

/* Makes `index` valid in an array that never shrinks. New items are zero. */
#define array_cover(array, index)                \
    ((void)((size_t)(index) >= (array)->count && \
            (array_reserve(array, (size_t)(index) + 1), (array)->count = (size_t)(index) + 1)))

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_copy(to, from)                                                              \
    ((to)->items = memory_duplicate((from)->items, (from)->count, sizeof *(from)->items), \
     (void)((to)->capacity = (to)->count = (from)->count))

#define array_sort(array, compare)                                                               \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                        : (void)0)

#define array_finish(array) \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared */
#define array_each(item, array)                              \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         item && item < (array)->items + (array)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The result that qsort wants for two numbers. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
