/* Latencies as the rows that `ttv latency` prints. */
#pragma once

#include "analysis/latency.h"

enum {
    LATENCY_COLUMNS = 12,
    LATENCY_COLUMNS_FOR_PEOPLE = 9 /* the first ones */
};

/* There can be millions of these rows, so they are made one at a time. */
extern const struct column latency_columns[LATENCY_COLUMNS];
void latency_row(struct event_reader *reader, struct holders *holders,
                 const struct latency *latency, struct value row[static LATENCY_COLUMNS]);

/* A row for each of `latencies->threads`, in their order. */
struct table latency_thread_table(const struct trace *trace, const struct latencies *latencies);
/* A row for each bucket. */
struct table latency_histogram_table(const struct latencies *latencies);

/* Appends "5,343 wake-ups: median 7.1 µs, p99 43 µs, worst 20 ms". There must be some. */
void summarise_latencies(const struct histogram *histogram, enum time_unit unit,
                         struct buffer *out);
