#include "base/open_begins.h"

uint32_t open_begins_add_keyless(struct open_begins *begins)
{
    uint32_t slot = begins->free_slots.count ? begins->free_slots.items[--begins->free_slots.count]
                                             : (uint32_t)begins->slots.count;
    array_cover(&begins->slots, slot);
    begins->slots.items[slot] = (struct open_begin){0, ++begins->serial, NO_ID, slot};
    return slot;
}

void open_begins_change_key(struct open_begins *begins, uint32_t slot, uint64_t key)
{
    open_begins_drop_key(begins, slot);
    struct open_begin *begin = &begins->slots.items[slot];
    begin->key = key;
    begin->earlier = open_begins_find(begins, key);
    begin->later = NO_ID;
    if (begin->earlier != NO_ID)
        begins->slots.items[begin->earlier].later = slot;
    map_put(&begins->latest, key, slot);
}

INLINES_CALLEES uint32_t open_begins_add(struct open_begins *begins, uint64_t key)
{
    uint32_t slot = open_begins_add_keyless(begins);
    open_begins_change_key(begins, slot, key);
    return slot;
}

void open_begins_drop_key(struct open_begins *begins, uint32_t slot)
{
    struct open_begin *begin = &begins->slots.items[slot];
    if (begin->later == slot)
        return;
    if (begin->earlier != NO_ID)
        begins->slots.items[begin->earlier].later = begin->later;
    if (begin->later != NO_ID)
        begins->slots.items[begin->later].earlier = begin->earlier;
    else if (begin->earlier != NO_ID)
        map_put(&begins->latest, begin->key, begin->earlier);
    else
        map_remove(&begins->latest, begin->key);
    begin->earlier = NO_ID;
    begin->later = slot;
}

INLINES_CALLEES void open_begins_remove(struct open_begins *begins, uint32_t slot)
{
    open_begins_drop_key(begins, slot);
    begins->slots.items[slot].serial = 0;
    array_push(&begins->free_slots, slot);
}

void open_begins_finish(struct open_begins *begins)
{
    array_finish(&begins->slots);
    array_finish(&begins->free_slots);
    map_finish(&begins->latest);
}
