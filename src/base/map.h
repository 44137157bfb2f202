/* A hash table from 64-bit keys to 32-bit ids. A zeroed map is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/prefetch.h"

/* No id. It cannot be stored as a value. */
#define NO_ID UINT32_MAX

struct map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* zero marks a free slot */
};

struct map {
    struct map_slot *slots;
    size_t count, capacity; /* the capacity is a power of two, and at least twice the count */
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32) & (map->capacity - 1);
}

/* The slot that holds `key`, or the free one where it would go. */
static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->slots[at].value_plus_one && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

/* NO_ID if the key is absent. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? map_probe(map, key)->value_plus_one - 1 : NO_ID;
}

/* For a key that will soon be looked up. */
static ALWAYS_INLINE void map_prefetch(const struct map *map, uint64_t key)
{
    prefetch_ahead(map->slots, map_home(map, key) * sizeof *map->slots);
}

void map_put(struct map *map, uint64_t key, uint32_t value);
void map_remove(struct map *map, uint64_t key);
void map_finish(struct map *map);

/* One key from two. The result is a hash, wide enough to stand for the pair. */
uint64_t map_key(uint64_t first, uint64_t second);
