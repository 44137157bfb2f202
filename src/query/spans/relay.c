#include "query/spans/relay.h"

#include "base/prefetch.h"

enum {
    PARCEL_ITEMS = 2048,
    PARCEL_KEY_BYTES = 64 << 10,
    PARCELS = 4,
    LOOK_AHEAD = 1024 /* bytes */
};

struct parcel {
    struct occurrence items[PARCEL_ITEMS];
    size_t count;
    struct buffer keys; /* of those, end to end */
};

struct relay {
    struct parcel parcels[PARCELS];

    _Alignas(CACHE_LINE) struct parcel *filling;
    size_t given;

    _Alignas(CACHE_LINE) struct parcel *emptying; /* NULL before the first */
    const struct occurrence *next, *end;
    const char *next_key;

    _Alignas(CACHE_LINE) pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    uint64_t filled, emptied;
    bool has_giver, has_taker;
};

struct relay *relay_create(void)
{
    struct relay *relay = NEW_ALIGNED(struct relay);
    relay->filling = relay->parcels;
    relay->has_giver = relay->has_taker = true;
    pthread_mutex_init(&relay->lock, NULL);
    pthread_cond_init(&relay->changed, NULL);
    return relay;
}

void relay_destroy(struct relay *relay)
{
    for (size_t i = 0; i < PARCELS; i++)
        buffer_finish(&relay->parcels[i].keys);
    pthread_mutex_destroy(&relay->lock);
    pthread_cond_destroy(&relay->changed);
    free(relay);
}

static void send_parcel(struct relay *relay, bool is_last)
{
    relay->filling->count = relay->given;
    pthread_mutex_lock(&relay->lock);
    relay->filled++;
    relay->has_giver = !is_last;
    pthread_cond_signal(&relay->changed);
    while (relay->has_giver && relay->has_taker && relay->filled - relay->emptied == PARCELS)
        pthread_cond_wait(&relay->changed, &relay->lock);
    pthread_mutex_unlock(&relay->lock);
}

void relay_give(struct relay *relay, const struct occurrence *found)
{
    struct occurrence *copy = &relay->filling->items[relay->given++];
    prefetch_ahead_for_writing(copy, LOOK_AHEAD);
    *copy = *found;
    if (found->key.size)
        buffer_add(&relay->filling->keys, found->key);
    if (relay->given < PARCEL_ITEMS && relay->filling->keys.size < PARCEL_KEY_BYTES)
        return;
    send_parcel(relay, false);
    relay->filling = &relay->parcels[relay->filled % PARCELS];
    relay->given = relay->filling->keys.size = 0;
}

void relay_end_giving(struct relay *relay)
{
    send_parcel(relay, true);
}

/* False if no more will come. */
static bool receive_parcel(struct relay *relay)
{
    struct parcel *parcel = relay->emptying;
    if (parcel)
        touch_cache_lines(parcel->items, parcel->count * sizeof *parcel->items);
    pthread_mutex_lock(&relay->lock);
    relay->emptied += parcel != NULL;
    pthread_cond_signal(&relay->changed);
    while (relay->has_giver && relay->filled == relay->emptied)
        pthread_cond_wait(&relay->changed, &relay->lock);
    parcel = relay->filled > relay->emptied ? &relay->parcels[relay->emptied % PARCELS] : NULL;
    pthread_mutex_unlock(&relay->lock);
    relay->emptying = parcel;
    if (!parcel)
        return false;
    relay->next = parcel->items;
    relay->end = parcel->items + parcel->count;
    relay->next_key = buffer_text(&parcel->keys).data;
    return true;
}

bool relay_take(struct relay *relay, struct occurrence *found)
{
    while (relay->next == relay->end)
        if (!receive_parcel(relay))
            return false;
    prefetch_ahead(relay->next, LOOK_AHEAD);
    *found = *relay->next++;
    found->key.data = relay->next_key;
    relay->next_key += found->key.size;
    return true;
}

void relay_end_taking(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->has_taker = false;
    pthread_cond_signal(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
}
