/* Writes a report's lines in order. Given several threads, it has them print a part each. */
#pragma once

#include "export/report_line.h"

/* `printer` and `out` are borrowed. What the printer holds is written first. */
struct line_queue *line_queue_create(struct line_printer *printer, FILE *out, unsigned threads);
/* Drops what has not been written. */
void line_queue_destroy(struct line_queue *queue);

/* A gap must last as long as the queue. */
void line_queue_add(struct line_queue *queue, const struct report_line *line);
void line_queue_flush(struct line_queue *queue);
/* False once a write has failed. */
bool line_queue_is_open(const struct line_queue *queue);
