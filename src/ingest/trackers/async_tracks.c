#include "ingest/trackers/async_tracks.h"

#include "ingest/trackers/tracks.h"

enum {
    MAX_POOL = 1 << 16
};

/* Indexed by track. A model is its own pool's first track. */
struct pooled {
    track_id model;
    uint32_t size;        /* of a model's pool; 0 before it is first used */
    ARRAY(track_id) free; /* of a model: the first track last, so that slices gather at the top */
};

struct async_tracks {
    struct map by_key;
    ARRAY(struct pooled) tracks;
};

track_id async_tracks_find(const struct ingest *ingest, uint64_t key)
{
    return map_get(&ingest->async_tracks->by_key, key);
}

track_id async_tracks_borrow(struct ingest *ingest, track_id model, uint64_t key)
{
    struct async_tracks *async = ingest->async_tracks;
    track_id track = async_tracks_find(ingest, key);
    if (track != NO_ID)
        return track;
    array_cover(&async->tracks, model);
    struct pooled *pool = &async->tracks.items[model];
    if (pool->free.count)
        track = pool->free.items[--pool->free.count];
    else if (pool->size == MAX_POOL)
        return NO_ID;
    else
        track = pool->size++ ? tracks_add_like(ingest, *track_of(ingest, model)) : model;
    array_cover(&async->tracks, track);
    async->tracks.items[track].model = model;
    map_put(&async->by_key, key, track);
    return track;
}

void async_tracks_return(struct ingest *ingest, uint64_t key)
{
    struct async_tracks *async = ingest->async_tracks;
    track_id track = async_tracks_find(ingest, key);
    struct pooled *pool = &async->tracks.items[async->tracks.items[track].model];
    map_remove(&async->by_key, key);
    array_push(&pool->free, track);
    size_t at = pool->free.count - 1;
    for (; at > 0 && pool->free.items[at - 1] < track; at--)
        pool->free.items[at] = pool->free.items[at - 1];
    pool->free.items[at] = track;
}

static void init(struct ingest *ingest)
{
    ingest->async_tracks = NEW(struct async_tracks);
}

static void finish(struct ingest *ingest)
{
    array_each(pool, &ingest->async_tracks->tracks)
        array_finish(&pool->free);
    array_finish(&ingest->async_tracks->tracks);
    map_finish(&ingest->async_tracks->by_key);
    free(ingest->async_tracks);
}

const struct tracker async_tracks_tracker = {.init = init, .finish = finish};
