#include "ingest/pipeline/batch_queue.h"

#include "base/prefetch.h"

enum {
    ENOUGH_POOL_THREADS = 4
};

struct worker {
    struct job job;
    struct batch_queue *queue;
};

struct batch_queue {
    struct batch batches[QUEUED_BATCHES];
    struct batch_handler *handler;
    struct worker workers[BATCH_STAGES];
    size_t worker_count;
    struct pool *pool;
    struct pool_helpers helpers; /* the workers; their count is 0 if the pool has enough threads */

    pthread_mutex_t lock;                  /* for the rest */
    pthread_cond_t has_work, has_progress; /* for the workers, and for the sender */
    uint64_t sent, done[BATCH_STAGES];
    bool busy[BATCH_STAGES];
    bool closed;
};

/* Once the pool has enough threads, each stage keeps to its own. */
static bool shares_listing(const struct batch_queue *queue)
{
    return queue->helpers.count || queue->worker_count == 0;
}

/* Another thread will soon overwrite what the stage has read; see touch_cache_lines(). If listing
 * has a thread of its own, that does it for both, as the trackers' has the least time to spare. */
static void hand_back(const struct batch_queue *queue, struct batch *batch, enum batch_stage stage)
{
    bool is_shared = shares_listing(queue);
    if (is_shared || stage == BATCH_LIST)
        touch_cache_lines(batch->records, batch->count * sizeof *batch->records);
    if (stage == (is_shared ? BATCH_INTERPRET : BATCH_LIST))
        touch_cache_lines(batch->bytes.data, batch->bytes.size);
    if (stage == BATCH_LIST)
        touch_cache_lines(batch->events, batch->event_count * sizeof *batch->events);
}

/* With the lock held. False if the stage has no batch, or another thread is at it. */
static bool try_stage(struct batch_queue *queue, enum batch_stage stage)
{
    if (queue->busy[stage] || queue->done[stage] == (stage ? queue->done[stage - 1] : queue->sent))
        return false;
    struct batch *batch = &queue->batches[queue->done[stage] % QUEUED_BATCHES];
    queue->busy[stage] = true;
    pthread_mutex_unlock(&queue->lock);
    if (stage == BATCH_INTERPRET)
        pool_wait(queue->pool, &batch->preparation);
    queue->handler->run(queue->handler, stage, batch);
    if (queue->worker_count)
        hand_back(queue, batch, stage);
    pthread_mutex_lock(&queue->lock);
    queue->busy[stage] = false;
    queue->done[stage]++;
    if (stage == BATCH_INTERPRET || shares_listing(queue))
        pthread_cond_broadcast(&queue->has_work);
    if (stage == BATCH_LIST || shares_listing(queue))
        pthread_cond_signal(&queue->has_progress);
    return true;
}

static bool try_task(struct batch_queue *queue)
{
    if (!queue->helpers.count || !pool_has_tasks(queue->pool))
        return false;
    pthread_mutex_unlock(&queue->lock);
    pool_run_one(queue->pool);
    pthread_mutex_lock(&queue->lock);
    return true;
}

static void wake_workers(struct pool_helpers *helpers)
{
    struct batch_queue *queue = CONTAINER_OF(helpers, struct batch_queue, helpers);
    pthread_mutex_lock(&queue->lock);
    pthread_cond_broadcast(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
}

/* The trackers stay with one thread, whose cache holds their state. */
static void work(struct job *job)
{
    struct worker *worker = CONTAINER_OF(job, struct worker, job);
    struct batch_queue *queue = worker->queue;
    bool interprets = worker == queue->workers, lists = !interprets || shares_listing(queue);
    pthread_mutex_lock(&queue->lock);
    while (!queue->closed)
        if (!(interprets && try_stage(queue, BATCH_INTERPRET)) &&
            !(lists && try_stage(queue, BATCH_LIST)) && !try_task(queue))
            pthread_cond_wait(&queue->has_work, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

static void help_until(struct batch_queue *queue, uint64_t backlog)
{
    while (queue->sent - queue->done[BATCH_LIST] > backlog)
        if (!(shares_listing(queue) && try_stage(queue, BATCH_LIST)) &&
            !(queue->worker_count == 0 && try_stage(queue, BATCH_INTERPRET)))
            pthread_cond_wait(&queue->has_progress, &queue->lock);
}

static void prepare(struct task *task)
{
    struct batch *batch = CONTAINER_OF(task, struct batch, preparation);
    batch->handler->prepare(batch->handler, batch);
}

struct batch_queue *batch_queue_create(struct batch_handler *handler, unsigned threads)
{
    struct batch_queue *queue = NEW_ALIGNED(struct batch_queue);
    queue->handler = handler;
    queue->worker_count = CLAMP(threads, 1U, 1U + BATCH_STAGES) - 1;
    unsigned spare = MAX(threads, 1U) - 1 - (unsigned)queue->worker_count;
    queue->helpers = (struct pool_helpers){
        wake_workers, spare < ENOUGH_POOL_THREADS ? (unsigned)queue->worker_count : 0};
    queue->pool = pool_create(spare, queue->helpers.count ? &queue->helpers : NULL);
    for (struct batch *batch = queue->batches; batch < queue->batches + QUEUED_BATCHES; batch++) {
        batch->preparation.run = prepare;
        batch->handler = handler;
    }
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_work, NULL);
    pthread_cond_init(&queue->has_progress, NULL);
    for (size_t i = 0; i < queue->worker_count; i++) {
        queue->workers[i].queue = queue;
        job_start(&queue->workers[i].job, work, NULL);
    }
    return queue;
}

void batch_queue_destroy(struct batch_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < queue->worker_count; i++)
        job_wait(&queue->workers[i].job);
    pool_destroy(queue->pool);
    for (size_t i = 0; i < QUEUED_BATCHES; i++) {
        buffer_finish(&queue->batches[i].bytes);
        array_finish(&queue->batches[i].extents);
    }
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->has_work);
    pthread_cond_destroy(&queue->has_progress);
    free(queue);
}

struct pool *batch_queue_pool(struct batch_queue *queue)
{
    return queue->pool;
}

struct batch *batch_queue_current(struct batch_queue *queue)
{
    return &queue->batches[queue->sent % QUEUED_BATCHES];
}

struct batch *batch_queue_send(struct batch_queue *queue)
{
    struct task *preparation = &batch_queue_current(queue)->preparation;
    size_t records = batch_queue_current(queue)->count;
    pool_start(queue->pool, preparation);
    pthread_mutex_lock(&queue->lock);
    queue->sent++;
    pthread_cond_broadcast(&queue->has_work);
    /* If the trackers are behind, the sender prepares the batch, which is still in its cache. */
    if (shares_listing(queue) && queue->sent - queue->done[BATCH_INTERPRET] > QUEUED_BATCHES / 2) {
        pthread_mutex_unlock(&queue->lock);
        pool_wait(queue->pool, preparation);
        pthread_mutex_lock(&queue->lock);
    }
    help_until(queue, QUEUED_BATCHES - 1);
    pthread_mutex_unlock(&queue->lock);

    struct batch *batch = batch_queue_current(queue);
    batch->count = batch->bytes.size = batch->extents.count = 0;
    queue->handler->after_send(queue->handler, records);
    return batch;
}

void batch_queue_drain(struct batch_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    help_until(queue, 0);
    pthread_mutex_unlock(&queue->lock);
}
