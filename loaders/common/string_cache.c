#include "loaders/common/string_cache.h"

enum {
    MAX_REMEMBERED = 1 << 16
};

string_id string_cache_add(struct string_cache *cache, struct sink *sink, struct text text)
{
    if (text.size == 0)
        return 0;
    uint64_t hash = text_hash(text);
    string_id id = map_get(&cache->ids, hash);
    if (id == NO_ID) {
        id = sink->add_string(sink, text);
        if (cache->ids.count < MAX_REMEMBERED)
            map_put(&cache->ids, hash, id);
    }
    return id;
}

void string_cache_finish(struct string_cache *cache)
{
    map_finish(&cache->ids);
}
