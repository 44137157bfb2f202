/* Puts any number of items in order within a fixed budget of memory, by spilling sorted runs to a
 * temporary file. Items may be added and taken in turns, each of which costs a sort. */
#pragma once

#include "base/bytes.h"
#include "base/file.h"
#include "base/nanos.h"

struct pool;

struct sorted_item {
    nanos ts;
    struct bytes bytes; /* valid until the sorter's next call */
};

enum {
    SORTER_BUDGET = 64 << 20
};

/* The folder is borrowed. */
struct sorter *sorter_create(struct folder folder, size_t budget);
/* If the pool has threads, runs are sorted and written there, which takes half the budget more. It
 * must outlive the sorter. */
void sorter_use_pool(struct sorter *sorter, struct pool *pool);
void sorter_destroy(struct sorter *sorter);

/* The bytes are copied. Items of one time keep the order of adding. */
void sorter_add(struct sorter *sorter, nanos ts, struct bytes bytes);
/* The same for an item that the caller writes, before the sorter's next call. */
char *sorter_add_room(struct sorter *sorter, nanos ts, size_t size);
/* Takes the first item, unless it is later than `until`. False if there is none. */
bool sorter_take(struct sorter *sorter, nanos until, struct sorted_item *item);

/* NULL unless its file could not be written or read. From then on it is empty. */
const struct error *sorter_failure(const struct sorter *sorter);
