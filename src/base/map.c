#include "base/map.h"

#include <stdlib.h>
#define XXH_INLINE_ALL /* what is hashed here is short, and a call would cost as much */
#include <xxhash.h>

#include "base/memory.h"

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = MAX(16, old.capacity * 2);
    map->slots = NEW_ARRAY(struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value_plus_one)
            *map_probe(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2)
        grow(map);
    struct map_slot *slot = map_probe(map, key);
    map->count += !slot->value_plus_one;
    *slot = (struct map_slot){key, value + 1};
}

void map_remove(struct map *map, uint64_t key)
{
    const struct map_slot *found = map->count ? map_probe(map, key) : NULL;
    if (!found || !found->value_plus_one)
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(found - map->slots);
    /* Later slots of the same run move up, unless that would put them before their home. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value_plus_one; at = (at + 1) & mask) {
        if (((at - map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (struct map_slot){0};
    map->count--;
}

void map_finish(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

uint64_t map_key(uint64_t first, uint64_t second)
{
    const uint64_t pair[] = {first, second};
    return XXH3_64bits(pair, sizeof pair);
}
