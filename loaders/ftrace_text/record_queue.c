#include "loaders/ftrace_text/record_queue.h"

#include <stdlib.h>

#include "base/memory.h"

static void send_first(struct record_queue *record_queue)
{
    record_queue->sink->put(record_queue->sink,
                            &record_queue->ring[record_queue->first++ % RECORD_QUEUE_SIZE].record,
                            1);
}

struct waiting_record *record_queue_hold(struct record_queue *record_queue,
                                         const struct record *record)
{
    if (!record_queue->ring)
        record_queue->ring = NEW_ARRAY(struct waiting_record, RECORD_QUEUE_SIZE);
    if (record_queue->end - record_queue->first == RECORD_QUEUE_SIZE)
        send_first(record_queue);
    struct waiting_record *waiting = &record_queue->ring[record_queue->end++ % RECORD_QUEUE_SIZE];
    waiting->data.size = 0;
    buffer_add(&waiting->data, bytes_as_text(record->data));
    waiting->record = *record;
    waiting->record.data = buffer_bytes(&waiting->data);
    waiting->stack = NO_ID;
    return waiting;
}

void record_queue_put(struct record_queue *record_queue, const struct record *record)
{
    if (record_queue->first == record_queue->end)
        record_queue->sink->put(record_queue->sink, record, 1);
    else
        record_queue_hold(record_queue, record);
}

struct waiting_record *record_queue_find(const struct record_queue *record_queue, uint64_t number)
{
    return number >= record_queue->first && number < record_queue->end
               ? &record_queue->ring[number % RECORD_QUEUE_SIZE]
               : NULL;
}

void record_queue_send_older(struct record_queue *record_queue, nanos age)
{
    if (record_queue->first == record_queue->end)
        return;
    nanos limit =
        nanos_sub(record_queue->ring[(record_queue->end - 1) % RECORD_QUEUE_SIZE].record.ts, age);
    while (record_queue->first < record_queue->end &&
           record_queue->ring[record_queue->first % RECORD_QUEUE_SIZE].record.ts < limit)
        send_first(record_queue);
}

void record_queue_flush(struct record_queue *record_queue)
{
    while (record_queue->first < record_queue->end)
        send_first(record_queue);
}

void record_queue_finish(struct record_queue *record_queue)
{
    record_queue_flush(record_queue);
    for (size_t i = 0; record_queue->ring && i < RECORD_QUEUE_SIZE; i++)
        buffer_finish(&record_queue->ring[i].data);
    free(record_queue->ring);
}
