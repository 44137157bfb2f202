#include "loaders/perfetto/ftrace/cpu_queues.h"

#include "base/scratch.h"

enum {
    RUN_RECORDS = 64,
    MAX_QUEUED = 1 << 20,      /* batches */
    MAX_OPEN_BYTES = 64 << 20, /* the largest batches of all queues, and what reads them */
    STREAM_BYTES = RUN_RECORDS * (sizeof(struct record) + MAX_COMPACT_PAYLOAD),
};

struct queued {
    uint64_t offset;
    size_t size;
};

struct cpu_queue {
    struct stream stream;
    struct cpu_queues *queues;
    ARRAY(struct queued) batches;
    size_t next, largest;
    bool goes_to_sorter; /* from now on */
    struct batch_reader reader;
    struct buffer batch, payloads;
    struct record *records;
};

struct cpu_queues {
    struct decoder *decoder;
    const struct compact_types *types;
    ARRAY(struct cpu_queue) items;
    struct scratch waiting;
    size_t queued, open_bytes;
    bool failed;
    struct error error;
};

struct cpu_queues *cpu_queues_create(struct decoder *decoder, const struct compact_types *types)
{
    struct cpu_queues *queues = NEW(struct cpu_queues);
    *queues = (struct cpu_queues){
        .decoder = decoder, .types = types, .waiting = scratch_in(decoder->source.scratch)};
    return queues;
}

void cpu_queues_destroy(struct cpu_queues *queues)
{
    array_each(queue, &queues->items) {
        array_finish(&queue->batches);
        buffer_finish(&queue->batch);
        buffer_finish(&queue->payloads);
        free(queue->records);
    }
    array_finish(&queues->items);
    scratch_finish(&queues->waiting);
    free(queues);
}

static bool open_next_batch(struct cpu_queue *queue)
{
    struct cpu_queues *queues = queue->queues;
    if (queue->next == queue->batches.count || queues->failed)
        return false;
    struct queued queued = queue->batches.items[queue->next++];
    queues->failed = !scratch_read(&queues->waiting, queued.offset, queued.size, queued.size,
                                   &queue->batch, &queues->error);
    if (!queues->failed)
        batch_reader_open(&queue->reader, buffer_bytes(&queue->batch));
    return !queues->failed;
}

static bool read_run(struct stream *stream, struct run *run)
{
    struct cpu_queue *queue = CONTAINER_OF(stream, struct cpu_queue, stream);
    run->records = queue->records;
    queue->payloads.size = 0;
    while (queue->next && run->count < RUN_RECORDS &&
           batch_reader_next(&queue->reader, &queue->payloads, &queue->records[run->count]))
        run->count++;
    if (run->count)
        return true;
    if (!open_next_batch(queue))
        return false;
    /* Progress is measured against the source's size. */
    run->bytes_read = (uint64_t)((double)queue->batch.size / (double)queue->queues->waiting.size *
                                 (double)queue->queues->decoder->source.size);
    return true;
}

void cpu_queues_open(struct cpu_queues *queues, cpu_id cpu, uint8_t buffer)
{
    array_push(&queues->items,
               (struct cpu_queue){.stream = {read_run},
                                  .queues = queues,
                                  .goes_to_sorter = queues->decoder->source.growth != NULL,
                                  .reader = {queues->types, cpu, buffer}});
    batch_reader_forget(&array_last(&queues->items)->reader);
}

static void sort_batch(struct cpu_queue *queue, struct bytes batch)
{
    struct sink *sink = queue->queues->decoder->sink;
    char room[MAX_COMPACT_PAYLOAD];
    struct record record;
    batch_reader_open(&queue->reader, batch);
    while (batch_reader_next(&queue->reader, &(struct buffer){room, 0, sizeof room}, &record))
        sink->put(sink, &record, 1);
}

void cpu_queues_add(struct cpu_queues *queues, size_t number, struct bytes batch, bool is_in_order)
{
    struct cpu_queue *queue = &queues->items.items[number];
    size_t more = MAX(batch.size + STREAM_BYTES, queue->largest) - queue->largest;
    queue->goes_to_sorter |=
        !is_in_order || queues->queued == MAX_QUEUED || queues->open_bytes + more > MAX_OPEN_BYTES;
    if (queue->goes_to_sorter) {
        sort_batch(queue, batch);
        return;
    }
    array_push(&queue->batches, (struct queued){queues->waiting.size, batch.size});
    queues->failed = queues->failed || !scratch_append(&queues->waiting, batch, &queues->error);
    queues->queued++;
    queues->open_bytes += more;
    queue->largest += more;
}

bool cpu_queues_merge(struct cpu_queues *queues, struct error *error)
{
    struct sink *sink = queues->decoder->sink;
    ARRAY(struct stream *) streams = {0};
    array_each(queue, &queues->items) {
        if (!queue->batches.count)
            continue;
        batch_reader_forget(&queue->reader);
        queue->records = NEW_ARRAY(struct record, RUN_RECORDS);
        buffer_reserve(&queue->payloads, (size_t)RUN_RECORDS * MAX_COMPACT_PAYLOAD);
        array_push(&streams, &queue->stream);
    }
    bool merged = queues->failed || sink->merge(sink, streams.items, streams.count, error);
    array_finish(&streams);
    return queues->failed ? FAIL(error, "cannot build the index: %s", queues->error.text) : merged;
}
