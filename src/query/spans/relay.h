/* Passes what one thread finds to a second, so that the trace is searched once for both. */
#pragma once

#include "query/finder.h"

struct relay *relay_create(void);
void relay_destroy(struct relay *relay);

/* Waits while the taker is far behind. */
void relay_give(struct relay *relay, const struct occurrence *found);
void relay_end_giving(struct relay *relay);

/* As finder_next(). */
bool relay_take(struct relay *relay, struct occurrence *found);
/* What is given after this is dropped. */
void relay_end_taking(struct relay *relay);
