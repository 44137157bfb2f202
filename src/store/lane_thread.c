#include "store/lane_thread.h"

#include "base/pool.h"

enum {
    BATCH_WORDS = 1 << 16,
    BATCHES = 4,
    MOST_MEMORY_FOR_ENDS = 8 << 20,
    ALLOCATION_OVERHEAD = 16
};

struct row_batch {
    struct task task;
    struct lane_set *set;
    ARRAY(struct lane_group) new_groups;
    struct row_queue rows;
    int64_t words[BATCH_WORDS];
};

static void append_batch(struct task *task)
{
    struct row_batch *batch = CONTAINER_OF(task, struct row_batch, task);
    array_each(group, &batch->new_groups)
        array_push(&batch->set->groups, *group);
    batch->new_groups.count = 0;
    row_queue_append_to(&batch->rows, batch->set);
    touch_cache_lines(batch->words,
                      (size_t)(batch->rows.next - batch->words) * sizeof *batch->words);
}

static struct row_batch *current_batch(const struct lane_thread *thread)
{
    return &thread->batches[thread->sent % BATCHES];
}

struct lane_thread *lane_thread_create(struct lane_set *set)
{
    struct lane_thread *thread = NEW(struct lane_thread);
    thread->set = set;
    thread->pool = pool_create(1, NULL); /* with one thread, its tasks run one after another */
    thread->batches = NEW_ARRAY(struct row_batch, BATCHES);
    for (size_t i = 0; i < BATCHES; i++) {
        thread->batches[i].task.run = append_batch;
        thread->batches[i].set = set;
    }
    lane_thread_resume(thread);
    return thread;
}

void lane_thread_destroy(struct lane_thread *thread)
{
    pool_destroy(thread->pool);
    for (size_t i = 0; i < BATCHES; i++)
        array_finish(&thread->batches[i].new_groups);
    array_each(group, &thread->groups)
        free(group->ends);
    array_finish(&thread->groups);
    free(thread->batches);
    free(thread);
}

struct row_queue lane_thread_queue(const struct lane_thread *thread)
{
    return row_queue_in(current_batch(thread)->words, BATCH_WORDS);
}

void lane_thread_send(struct lane_thread *thread, struct row_queue *queue)
{
    current_batch(thread)->rows = *queue;
    pool_start(thread->pool, &current_batch(thread)->task);
    thread->sent++;
    pool_wait(thread->pool, &current_batch(thread)->task);
    *queue = lane_thread_queue(thread);
}

void lane_thread_wait(struct lane_thread *thread, struct row_queue *queue)
{
    struct row_batch *last = current_batch(thread);
    lane_thread_send(thread, queue);
    pool_wait(thread->pool, &last->task);
}

void lane_thread_resume(struct lane_thread *thread)
{
    for (size_t id = thread->groups.count; id < thread->set->groups.count; id++)
        array_push(&thread->groups,
                   (struct group_ends){.kind = thread->set->groups.items[id].kind});
}

group_id lane_thread_add_group(struct lane_thread *thread, enum group_kind kind)
{
    array_push(&current_batch(thread)->new_groups, (struct lane_group){.kind = (uint8_t)kind});
    array_push(&thread->groups, (struct group_ends){.kind = (uint8_t)kind});
    return (group_id)(thread->groups.count - 1);
}

nanos *lane_thread_make_end(struct lane_thread *thread, group_id group, lane_number lane)
{
    struct group_ends *owner = &thread->groups.items[group];
    thread->memory +=
        (owner->count ? 0 : ALLOCATION_OVERHEAD) + (lane + 1 - owner->count) * sizeof *owner->ends;
    if (thread->memory > MOST_MEMORY_FOR_ENDS)
        return NULL;
    owner->ends = memory_resize(owner->ends, lane + 1, sizeof *owner->ends);
    while (owner->count <= lane)
        owner->ends[owner->count++] = NANOS_MIN;
    return &owner->ends[lane];
}
