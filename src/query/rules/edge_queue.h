/* Passes what one thread finds to a second, so that the trace is searched once for both. */
#pragma once

#include "base/pool.h"
#include "query/rules/edges.h"

struct edge_queue *edge_queue_create(void);
void edge_queue_destroy(struct edge_queue *edge_queue);
/* The giver runs its tasks when it would otherwise wait. */
struct pool *edge_queue_pool(struct edge_queue *edge_queue);

/* Where the next edge is put together. */
struct edge *edge_queue_room(struct edge_queue *edge_queue);
/* Gives that one. It waits while the taker is far behind. */
void edge_queue_give(struct edge_queue *edge_queue);
void edge_queue_end_giving(struct edge_queue *edge_queue);

/* Valid until the next is taken. NULL at the end. */
const struct edge *edge_queue_take(struct edge_queue *edge_queue);
/* What is given after this is dropped. */
void edge_queue_end_taking(struct edge_queue *edge_queue);
