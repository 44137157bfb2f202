/* The complete spans of one rule in one file, in the order of their ends. */
#pragma once

#include "query/filter/matcher.h"

/* The file's index, then the place in its catalog. */
typedef uint32_t series_id;

static inline series_id series_id_of(const struct trace_file *file, size_t index)
{
    return file->index << 16 | (uint32_t)index;
}

struct trace_series {
    const struct trace_file *file;
    struct text name;
    struct lane durations, places;
    nanos mean;
    bool given;
};

struct trace_series series_open(const struct trace *trace, series_id id);
/* Steps through all of a trace, from NO_ID on. False after the last. */
bool series_next(const struct trace *trace, series_id *id);
/* NO_ID if the file has none of that name. */
series_id series_named(const struct trace_file *file, struct text name);
/* NO_ID unless the item is a span. */
series_id series_of_item(const struct trace *trace, const struct item *item);

/* The rows of the spans that end in the range. */
struct row_span series_rows_in(const struct trace_series *series, struct range range);
/* The first row that ends at the time or later, or else the number of rows. */
uint32_t series_first_ending(const struct trace_series *series, nanos time);
/* Of the longest among some rows, of which there must be one at least. */
double series_longest_duration(const struct trace_series *series, struct row_span rows);

/* None if there is no such row. */
struct item series_item(const struct trace *trace, const struct trace_series *series,
                        uint32_t index);
/* NO_ID if the item is not in the series. */
uint32_t series_index_of(const struct trace *trace, const struct trace_series *series,
                         const struct item *item);
/* The first of the longest among some rows, of which there must be one at least. */
uint32_t series_longest(const struct trace_series *series, struct row_span rows);
/* Among those in the range that the matcher keeps, the next in the order from the longest down:
 * after the row `previous`, or from the top for NO_ID. NO_ID if there is none. */
uint32_t series_next_longest(const struct trace_series *series, struct matcher *matcher,
                             struct range range, uint32_t previous);
