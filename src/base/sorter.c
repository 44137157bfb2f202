#include "base/sorter.h"

#include "base/heap.h"
#include "base/pool.h"
#include "base/prefetch.h"
#include "base/scratch.h"

enum {
    DIGIT_BITS = 11,
    ENTRIES_AHEAD = 12, /* whose bytes are asked for early: sorting has scattered them */
    WRITE_SIZE = 256 << 10,
    READ_BUDGET = 8 << 20, /* shared by the runs, as far as it goes */
    LEAST_READ = 4 << 10,
    MOST_READ = 128 << 10,
};

/* An item that is not in a run yet. In a run it is this, without `at`, and then its bytes. */
struct entry {
    nanos ts;
    uint32_t size, at;
};

#define ITEM_HEADER offsetof(struct entry, at)

/* Items in order. One that is kept in memory lies wholly in its window. */
struct sorted_run {
    bool is_kept;
    uint32_t head_size;
    uint64_t offset, end; /* of its first item's bytes, and of the whole run */
    struct buffer window;
    uint64_t window_offset;
};

struct head {
    nanos ts;
    size_t run;
};

/* Items that are in no run yet. */
struct loose_items {
    ARRAY(struct entry) entries, spare;
    struct buffer bytes, spare_bytes;
};

struct sorter {
    size_t budget; /* half for the loose items, and half for the runs that are kept */
    struct loose_items held;
    size_t taken; /* of their entries */
    bool unsorted;

    ARRAY(struct sorted_run) runs; /* in the order in which they were made */
    ARRAY(struct head) heads;      /* a binary heap, with the first item first */
    uint64_t spilled_size;
    size_t kept_size;
    bool head_taken, is_making;
    bool failed;
    struct error error;
    struct pool *pool; /* NULL unless it has threads */

    /* While `is_making`, the rest and the last run belong to this task. */
    struct task making;
    struct loose_items leaving;
    struct scratch spilled;
    bool write_failed;
    struct error write_error;
};

struct sorter *sorter_create(struct folder folder, size_t budget)
{
    struct sorter *sorter = NEW(struct sorter);
    *sorter = (struct sorter){.budget = budget, .spilled = scratch_in(folder)};
    return sorter;
}

void sorter_use_pool(struct sorter *sorter, struct pool *pool)
{
    sorter->pool = pool_thread_count(pool) ? pool : NULL;
}

static void finish_loose(struct loose_items *items)
{
    array_finish(&items->entries);
    array_finish(&items->spare);
    buffer_finish(&items->bytes);
    buffer_finish(&items->spare_bytes);
}

void sorter_destroy(struct sorter *sorter)
{
    if (sorter->is_making)
        pool_cancel(sorter->pool, &sorter->making);
    array_each(run, &sorter->runs)
        buffer_finish(&run->window);
    array_finish(&sorter->runs);
    array_finish(&sorter->heads);
    finish_loose(&sorter->held);
    finish_loose(&sorter->leaving);
    scratch_finish(&sorter->spilled);
    free(sorter);
}

const struct error *sorter_failure(const struct sorter *sorter)
{
    return sorter->failed ? &sorter->error : NULL;
}

static size_t digit_of(const struct entry *entry, nanos earliest, unsigned shift)
{
    return ((uint64_t)entry->ts - (uint64_t)earliest) >> shift & ((1 << DIGIT_BITS) - 1);
}

static void sort_by_digit(struct loose_items *items, nanos earliest, unsigned shift)
{
    uint32_t starts[(1 << DIGIT_BITS) + 1] = {0};
    array_each(entry, &items->entries)
        starts[digit_of(entry, earliest, shift) + 1]++;
    for (size_t i = 1; i < COUNT_OF(starts); i++)
        starts[i] += starts[i - 1];
    array_reserve(&items->spare, items->entries.count);
    array_each(entry, &items->entries)
        items->spare.items[starts[digit_of(entry, earliest, shift)]++] = *entry;
    __typeof__(items->spare) sorted = items->spare;
    sorted.count = items->entries.count;
    items->spare = items->entries;
    items->entries = sorted;
}

/* A radix sort is stable, and several times as fast as qsort() here. */
static void sort_entries(struct loose_items *items)
{
    nanos earliest = NANOS_MAX, latest = NANOS_MIN;
    bool in_order = true;
    array_each(entry, &items->entries) {
        in_order &= entry->ts >= latest;
        earliest = MIN(earliest, entry->ts);
        latest = MAX(latest, entry->ts);
    }
    uint64_t spread = in_order ? 0 : (uint64_t)latest - (uint64_t)earliest;
    for (unsigned shift = 0; shift < 64 && spread >> shift; shift += DIGIT_BITS)
        sort_by_digit(items, earliest, shift);
}

static NEVER_INLINE void drop_first(struct loose_items *items, size_t taken)
{
    struct buffer kept = items->spare_bytes;
    kept.size = 0;
    items->entries.count -= taken;
    for (size_t i = 0; i < items->entries.count; i++) {
        struct entry entry = items->entries.items[taken + i];
        items->entries.items[i] = (struct entry){entry.ts, entry.size, (uint32_t)kept.size};
        buffer_add(&kept, (struct text){items->bytes.data + entry.at, entry.size});
    }
    items->spare_bytes = items->bytes;
    items->bytes = kept;
}

static NEVER_INLINE void move_window(struct sorter *sorter, struct sorted_run *run, size_t size)
{
    size_t usual = CLAMP(READ_BUDGET / sorter->heads.count, LEAST_READ, MOST_READ);
    run->window_offset = run->offset;
    sorter->failed |= !scratch_read(&sorter->spilled, run->offset, size, MAX(size, usual),
                                    &run->window, &sorter->error);
}

/* NULL if the file cannot be read. */
static inline const uint8_t *read_run(struct sorter *sorter, struct sorted_run *run, size_t size)
{
    if (run->offset - run->window_offset + size > run->window.size)
        move_window(sorter, run, size);
    const uint8_t *bytes = buffer_bytes(&run->window).data;
    run->offset += size;
    return sorter->failed ? NULL : bytes + (run->offset - size - run->window_offset);
}

static ALWAYS_INLINE void prefetch_item(const void *bytes)
{
    for (size_t line = 0; line < 4; line++)
        prefetch_ahead(bytes, line * CACHE_LINE);
}

static inline void read_head(struct sorter *sorter, struct head *head)
{
    struct sorted_run *run = &sorter->runs.items[head->run];
    const uint8_t *header = read_run(sorter, run, ITEM_HEADER);
    if (!header)
        return;
    prefetch_item(header);
    memcpy(&head->ts, header + offsetof(struct entry, ts), sizeof head->ts);
    memcpy(&run->head_size, header + offsetof(struct entry, size), sizeof run->head_size);
}

static bool is_before(const struct head *a, const struct head *b)
{
    return a->ts != b->ts ? a->ts < b->ts : a->run < b->run;
}

static void pass_taken_head(struct sorter *sorter)
{
    struct head *head = sorter->heads.items;
    struct sorted_run *run = &sorter->runs.items[head->run];
    sorter->head_taken = false;
    if (run->offset < run->end) {
        read_head(sorter, head);
    } else {
        sorter->kept_size -= run->is_kept ? run->window.size : 0;
        buffer_finish(&run->window);
        *head = sorter->heads.items[--sorter->heads.count];
    }
    heap_sift_down(&sorter->heads, 0, is_before);
}

static void write_run(struct sorter *sorter, struct loose_items *items)
{
    struct sorted_run *run = array_last(&sorter->runs);
    struct buffer *out = run->is_kept ? &run->window : &items->spare_bytes;
    sort_entries(items);
    out->size = 0;
    buffer_reserve(out, run->is_kept ? (size_t)run->end : 0);
    array_each(entry, &items->entries) {
        if (array_last(&items->entries) - entry >= ENTRIES_AHEAD)
            prefetch_item(items->bytes.data + entry[ENTRIES_AHEAD].at);
        buffer_add(out, (struct text){(const char *)entry, ITEM_HEADER});
        buffer_add(out, (struct text){items->bytes.data + entry->at, entry->size});
        if (!run->is_kept && (out->size >= WRITE_SIZE || entry == array_last(&items->entries))) {
            sorter->write_failed =
                sorter->write_failed ||
                !scratch_append(&sorter->spilled, buffer_bytes(out), &sorter->write_error);
            out->size = 0;
        }
    }
    items->entries.count = items->bytes.size = 0;
}

static void write_leaving(struct task *task)
{
    struct sorter *sorter = CONTAINER_OF(task, struct sorter, making);
    write_run(sorter, &sorter->leaving);
}

/* Lets the last run take part in the merge, once it is written. */
static NEVER_INLINE void end_run(struct sorter *sorter)
{
    if (sorter->is_making)
        pool_wait(sorter->pool, &sorter->making);
    sorter->is_making = false;
    if (sorter->write_failed && !sorter->failed)
        sorter->error = sorter->write_error;
    sorter->failed |= sorter->write_failed;
    if (sorter->failed)
        return;
    array_push(&sorter->heads, (struct head){.run = sorter->runs.count - 1});
    read_head(sorter, array_last(&sorter->heads));
    heap_admit_last(&sorter->heads, is_before);
}

static NEVER_INLINE void make_run(struct sorter *sorter)
{
    if (sorter->is_making)
        end_run(sorter);
    if (sorter->head_taken)
        pass_taken_head(sorter);
    size_t size = sorter->held.bytes.size + sorter->held.entries.count * ITEM_HEADER;
    array_push(&sorter->runs, (struct sorted_run){0});
    struct sorted_run *run = array_last(&sorter->runs);
    run->is_kept = sorter->kept_size + size <= sorter->budget / 2;
    run->offset = run->window_offset = run->is_kept ? 0 : sorter->spilled_size;
    run->end = run->offset + size;
    sorter->kept_size += run->is_kept ? size : 0;
    sorter->spilled_size += run->is_kept ? 0 : size;
    if (sorter->pool) {
        SWAP(sorter->held, sorter->leaving);
        sorter->is_making = true;
        sorter->making.run = write_leaving;
        pool_start(sorter->pool, &sorter->making);
    } else {
        write_run(sorter, &sorter->held);
        end_run(sorter);
    }
}

/* A short run is sorted within the processor's cache, and holds up those who add for only a few
 * milliseconds. Runs grow with the file, so that there are never too many. */
static size_t run_limit(const struct sorter *sorter)
{
    return (size_t)CLAMP(sorter->spilled_size / 16, sorter->budget / 8, sorter->budget / 2);
}

char *sorter_add_room(struct sorter *sorter, nanos ts, size_t size)
{
    struct loose_items *held = &sorter->held;
    if (sorter->taken)
        drop_first(held, sorter->taken);
    sorter->taken = 0;
    size_t used = held->bytes.size + held->entries.count * 2 * sizeof(struct entry);
    if (used + size > run_limit(sorter) && held->entries.count)
        make_run(sorter);
    array_push(&held->entries, (struct entry){ts, (uint32_t)size, (uint32_t)held->bytes.size});
    char *room = buffer_reserve(&held->bytes, size);
    held->bytes.size += size;
    sorter->unsorted = true;
    return room;
}

void sorter_add(struct sorter *sorter, nanos ts, struct bytes bytes)
{
    char *room = sorter_add_room(sorter, ts, bytes.size);
    if (bytes.size)
        memcpy(room, bytes.data, bytes.size);
}

bool sorter_take(struct sorter *sorter, nanos until, struct sorted_item *item)
{
    if (sorter->is_making)
        end_run(sorter);
    if (sorter->head_taken)
        pass_taken_head(sorter);
    if (sorter->unsorted)
        sort_entries(&sorter->held);
    sorter->unsorted = false;
    const struct entry *held = sorter->taken < sorter->held.entries.count
                                   ? &sorter->held.entries.items[sorter->taken]
                                   : NULL;
    const struct head *head = sorter->heads.count ? sorter->heads.items : NULL;
    if (head && !(held && held->ts < head->ts)) {
        if (head->ts > until || sorter->failed)
            return false;
        struct sorted_run *run = &sorter->runs.items[head->run];
        *item =
            (struct sorted_item){head->ts, {read_run(sorter, run, run->head_size), run->head_size}};
        sorter->head_taken = true;
        return !sorter->failed;
    }
    if (!held || held->ts > until || sorter->failed)
        return false;
    *item = (struct sorted_item){held->ts,
                                 {(const uint8_t *)sorter->held.bytes.data + held->at, held->size}};
    sorter->taken++;
    return true;
}
