/* Declaring a string to a sink waits for the trackers' thread, so a loader that uses the same few
 * for every record remembers their ids. */
#pragma once

#include "base/map.h"
#include "loaders/loader.h"

/* A zeroed one is empty. */
struct string_cache {
    struct map ids; /* by hash */
};

/* As the sink's add_string(). */
string_id string_cache_add(struct string_cache *cache, struct sink *sink, struct text text);
void string_cache_finish(struct string_cache *cache);
