/* Keeps each CPU's batches in a temporary file, to be merged as streams once all packets are read.
 * That is several times as fast as sorting event by event, which is left for a CPU whose batches
 * are out of order, and for a file that is followed. */
#pragma once

#include "loaders/perfetto/ftrace/batch.h"

/* `types` is borrowed. */
struct cpu_queues *cpu_queues_create(struct decoder *decoder, const struct compact_types *types);
void cpu_queues_destroy(struct cpu_queues *queues);

/* Queues are numbered from 0 in the order of opening. */
void cpu_queues_open(struct cpu_queues *queues, cpu_id cpu, uint8_t buffer);
/* `is_in_order`: its events are, and none is earlier than those of the queue's last batch. */
void cpu_queues_add(struct cpu_queues *queues, size_t number, struct bytes batch, bool is_in_order);
/* Ends the load: see the sink's `merge`. */
bool cpu_queues_merge(struct cpu_queues *queues, struct error *error);
