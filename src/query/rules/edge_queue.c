#include "query/rules/edge_queue.h"

#include "base/prefetch.h"

enum {
    EDGE_BATCH_ITEMS = 1024,
    EDGE_BATCH_KEY_BYTES = 64 << 10,
    EDGE_BATCHES = 8,
    LOOK_AHEAD = 1024 /* bytes */
};

struct edge_batch {
    struct edge items[EDGE_BATCH_ITEMS];
    size_t count;
    struct buffer keys; /* of those, end to end */
};

struct edge_queue {
    struct edge_batch edge_batches[EDGE_BATCHES];

    _Alignas(CACHE_LINE) struct edge_batch *filling;
    size_t given;
    struct pool *pool;
    struct pool_helpers giver;

    _Alignas(CACHE_LINE) struct edge_batch *emptying; /* NULL before the first */
    struct edge *next, *end;
    const char *next_key;

    _Alignas(CACHE_LINE) pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    uint64_t filled, emptied;
    bool has_giver, has_taker;
};

static void wake_giver(struct pool_helpers *giver)
{
    struct edge_queue *edge_queue = CONTAINER_OF(giver, struct edge_queue, giver);
    pthread_mutex_lock(&edge_queue->lock);
    pthread_cond_signal(&edge_queue->changed);
    pthread_mutex_unlock(&edge_queue->lock);
}

struct edge_queue *edge_queue_create(void)
{
    struct edge_queue *edge_queue = NEW_ALIGNED(struct edge_queue);
    edge_queue->filling = edge_queue->edge_batches;
    edge_queue->has_giver = edge_queue->has_taker = true;
    edge_queue->giver = (struct pool_helpers){wake_giver, 1};
    edge_queue->pool = pool_create(0, &edge_queue->giver);
    pthread_mutex_init(&edge_queue->lock, NULL);
    pthread_cond_init(&edge_queue->changed, NULL);
    return edge_queue;
}

void edge_queue_destroy(struct edge_queue *edge_queue)
{
    for (size_t i = 0; i < EDGE_BATCHES; i++)
        buffer_finish(&edge_queue->edge_batches[i].keys);
    pool_destroy(edge_queue->pool);
    pthread_mutex_destroy(&edge_queue->lock);
    pthread_cond_destroy(&edge_queue->changed);
    free(edge_queue);
}

struct pool *edge_queue_pool(struct edge_queue *edge_queue)
{
    return edge_queue->pool;
}

/* With the lock held. */
static void help_or_wait(struct edge_queue *edge_queue)
{
    if (!pool_has_tasks(edge_queue->pool)) {
        pthread_cond_wait(&edge_queue->changed, &edge_queue->lock);
        return;
    }
    pthread_mutex_unlock(&edge_queue->lock);
    pool_run_one(edge_queue->pool);
    pthread_mutex_lock(&edge_queue->lock);
}

static void send_edge_batch(struct edge_queue *edge_queue, bool is_last)
{
    edge_queue->filling->count = edge_queue->given;
    pthread_mutex_lock(&edge_queue->lock);
    edge_queue->filled++;
    edge_queue->has_giver = !is_last;
    pthread_cond_signal(&edge_queue->changed);
    while (edge_queue->has_giver && edge_queue->has_taker &&
           edge_queue->filled - edge_queue->emptied == EDGE_BATCHES)
        help_or_wait(edge_queue);
    pthread_mutex_unlock(&edge_queue->lock);
}

struct edge *edge_queue_room(struct edge_queue *edge_queue)
{
    return &edge_queue->filling->items[edge_queue->given];
}

void edge_queue_give(struct edge_queue *edge_queue)
{
    const struct edge *edge = &edge_queue->filling->items[edge_queue->given++];
    for (size_t at = 0; at < sizeof *edge; at += CACHE_LINE)
        prefetch_ahead_for_writing(edge, LOOK_AHEAD + at);
    if (edge->at.key.size)
        buffer_add(&edge_queue->filling->keys, edge->at.key);
    if (edge_queue->given < EDGE_BATCH_ITEMS &&
        edge_queue->filling->keys.size < EDGE_BATCH_KEY_BYTES)
        return;
    send_edge_batch(edge_queue, false);
    edge_queue->filling = &edge_queue->edge_batches[edge_queue->filled % EDGE_BATCHES];
    edge_queue->given = edge_queue->filling->keys.size = 0;
}

void edge_queue_end_giving(struct edge_queue *edge_queue)
{
    send_edge_batch(edge_queue, true);
}

/* False if no more will come. */
static NEVER_INLINE bool receive_edge_batch(struct edge_queue *edge_queue)
{
    struct edge_batch *edge_batch = edge_queue->emptying;
    pthread_mutex_lock(&edge_queue->lock);
    edge_queue->emptied += edge_batch != NULL;
    pthread_cond_signal(&edge_queue->changed);
    while (edge_queue->has_giver && edge_queue->filled == edge_queue->emptied)
        pthread_cond_wait(&edge_queue->changed, &edge_queue->lock);
    edge_batch = edge_queue->filled > edge_queue->emptied
                     ? &edge_queue->edge_batches[edge_queue->emptied % EDGE_BATCHES]
                     : NULL;
    pthread_mutex_unlock(&edge_queue->lock);
    edge_queue->emptying = edge_batch;
    if (!edge_batch)
        return false;
    edge_queue->next = edge_batch->items;
    edge_queue->end = edge_batch->items + edge_batch->count;
    edge_queue->next_key = buffer_text(&edge_batch->keys).data;
    return true;
}

const struct edge *edge_queue_take(struct edge_queue *edge_queue)
{
    while (edge_queue->next == edge_queue->end)
        if (!receive_edge_batch(edge_queue))
            return NULL;
    struct edge *edge = edge_queue->next++;
    for (size_t at = 0; at < sizeof *edge; at += CACHE_LINE)
        prefetch_ahead_for_writing(edge, LOOK_AHEAD + at);
    edge->at.key.data = edge_queue->next_key;
    edge_queue->next_key += edge->at.key.size;
    return edge;
}

void edge_queue_end_taking(struct edge_queue *edge_queue)
{
    pthread_mutex_lock(&edge_queue->lock);
    edge_queue->has_taker = false;
    pthread_cond_signal(&edge_queue->changed);
    pthread_mutex_unlock(&edge_queue->lock);
}
