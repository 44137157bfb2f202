#include "loaders/symbols/code_sites.h"

enum {
    MAX_SIZE = 16 << 20
};

static struct text keep_name(struct code_sites *sites, struct text name)
{
    sites->size += name.size + sizeof(max_align_t);
    return arena_copy(&sites->arena, name);
}

struct code_site *code_sites_find(const struct code_sites *sites, uint64_t place)
{
    uint32_t index = map_get(&sites->by_place, place);
    return index == NO_ID ? NULL : sites->list.items[index];
}

struct code_site *code_sites_add(struct code_sites *sites, uint64_t place, struct code_site site)
{
    struct code_site *kept = ARENA_NEW(&sites->arena, struct code_site, 1);
    *kept = site;
    kept->name = keep_name(sites, site.name);
    sites->size += 2 * sizeof site;
    map_put(&sites->by_place, place, (uint32_t)sites->list.count);
    array_push(&sites->list, kept);
    return kept;
}

void code_sites_name_frames(struct code_sites *sites, struct code_site *site,
                            const struct source_frame *lines, bool merges_inlined)
{
    size_t count = 1;
    while (!merges_inlined && lines[count - 1].inlined.size)
        count++;
    struct named_frame *frames = ARENA_NEW(&sites->arena, struct named_frame, count);
    sites->size += count * sizeof *frames;
    for (size_t i = 0; i < count; i++) {
        frames[i].name = i + 1 < count ? keep_name(sites, lines[i].inlined) : site->name;
        frames[i].location = (struct frame_location){.dso = site->dso,
                                                     .source = lines[i].source,
                                                     .line = lines[i].line & INT32_MAX,
                                                     .is_inlined = i + 1 < count};
    }
    site->frames = frames;
}

bool code_sites_are_too_many(const struct code_sites *sites)
{
    return sites->size > MAX_SIZE;
}

void code_sites_finish(struct code_sites *sites)
{
    array_finish(&sites->list);
    map_finish(&sites->by_place);
    arena_finish(&sites->arena);
    sites->size = 0;
}
