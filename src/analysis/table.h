/* The result of an analysis: what a subcommand prints and a view shows. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "query/value.h"

/* It owns its text. A zeroed table has no columns. */
struct table {
    struct column *columns;
    size_t column_count, row_count;
    ARRAY(struct value) cells;
    struct arena arena;
};

void table_init(struct table *table, const struct column *columns, size_t count);
void table_finish(struct table *table);

/* A value for each column. */
void table_add(struct table *table, const struct value *row);
#define TABLE_ADD(table, ...) table_add(table, (const struct value[]){__VA_ARGS__})

static inline const struct value *table_row(const struct table *table, size_t row)
{
    return &table->cells.items[row * table->column_count];
}

/* NULL first, then numbers, then text, as in SQL. */
int value_compare(struct value a, struct value b);
/* Stable. */
void table_sort(struct table *table, size_t column, bool descending);

/* Appends the value as people are shown it: safe text, with units. */
void value_show(struct value value, enum display display, enum time_unit unit, struct buffer *out);
