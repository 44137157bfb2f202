/* Appends rows to a set's lanes on a thread of its own. The set belongs to that thread until
 * lane_thread_wait(), so the caller's side notes what the caller may ask: where each lane ends. */
#pragma once

#include "store/row_queue.h"

struct group_ends {
    nanos *ends; /* of its first `count` lanes; the rest have had no row */
    uint16_t count;
    uint8_t kind; /* an enum group_kind */
};

struct lane_thread {
    ARRAY(struct group_ends) groups;
    size_t memory; /* of their ends */
    struct lane_set *set;
    struct pool *pool;
    struct row_batch *batches;
    uint64_t sent;
};

/* It does not know the ends of rows that the set has already. */
struct lane_thread *lane_thread_create(struct lane_set *set);
/* It must be at rest. */
void lane_thread_destroy(struct lane_thread *thread);

/* An empty queue to fill. */
struct row_queue lane_thread_queue(const struct lane_thread *thread);
/* Takes that queue's rows, and gives a new one. */
void lane_thread_send(struct lane_thread *thread, struct row_queue *queue);
/* The same, but returns when the set has all groups and rows. It is then the caller's, until the
 * next is added. */
void lane_thread_wait(struct lane_thread *thread, struct row_queue *queue);
/* Learns of the groups that the caller has added to the set meanwhile. */
void lane_thread_resume(struct lane_thread *thread);

group_id lane_thread_add_group(struct lane_thread *thread, enum group_kind kind);

/* Where the caller notes the lane's end. NULL until lane_thread_make_end(). */
static ALWAYS_INLINE nanos *lane_thread_end(const struct lane_thread *thread, group_id group,
                                            lane_number lane)
{
    const struct group_ends *owner = &thread->groups.items[group];
    return lane < owner->count ? &owner->ends[lane] : NULL;
}

/* NULL if the ends would take too much memory: unlike lanes, they cannot be parked. */
nanos *lane_thread_make_end(struct lane_thread *thread, group_id group, lane_number lane);
