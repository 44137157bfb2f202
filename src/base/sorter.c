#include "base/sorter.h"

#include "base/heap.h"
#include "base/scratch.h"

enum {
    DIGIT_BITS = 11,
    WRITE_SIZE = 1 << 20,
    READ_BUDGET = 16 << 20, /* shared by the runs, as far as it goes */
    LEAST_READ = 4 << 10,
    MOST_READ = 128 << 10,
};

/* An item in memory. In the file it is this, without `at`, and then its bytes. */
struct entry {
    nanos ts;
    uint32_t size, at;
};

#define SPILLED_HEADER offsetof(struct entry, at)

struct spilled_run {
    struct entry head;
    uint64_t offset, end; /* of its head's bytes, and of the whole run */
    struct buffer window;
    uint64_t window_offset;
};

struct sorter {
    size_t budget;
    ARRAY(struct entry) entries, spare;
    struct buffer bytes;
    size_t taken; /* of the entries */
    bool unsorted;

    struct scratch spilled;
    ARRAY(struct spilled_run) runs; /* a binary heap, with the first head first */
    bool head_taken;
    bool failed;
    struct error error;
};

struct sorter *sorter_create(struct folder folder, size_t budget)
{
    struct sorter *sorter = NEW(struct sorter);
    *sorter = (struct sorter){.budget = budget, .spilled = scratch_in(folder)};
    return sorter;
}

void sorter_destroy(struct sorter *sorter)
{
    array_each(run, &sorter->runs)
        buffer_finish(&run->window);
    array_finish(&sorter->runs);
    array_finish(&sorter->entries);
    array_finish(&sorter->spare);
    buffer_finish(&sorter->bytes);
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

static void sort_by_digit(struct sorter *sorter, nanos earliest, unsigned shift)
{
    uint32_t starts[(1 << DIGIT_BITS) + 1] = {0};
    array_each(entry, &sorter->entries)
        starts[digit_of(entry, earliest, shift) + 1]++;
    for (size_t i = 1; i < COUNT_OF(starts); i++)
        starts[i] += starts[i - 1];
    array_reserve(&sorter->spare, sorter->entries.count);
    array_each(entry, &sorter->entries)
        sorter->spare.items[starts[digit_of(entry, earliest, shift)]++] = *entry;
    __typeof__(sorter->spare) sorted = sorter->spare;
    sorted.count = sorter->entries.count;
    sorter->spare = sorter->entries;
    sorter->entries = sorted;
}

/* A radix sort is stable, and several times as fast as qsort() here. */
static void sort_entries(struct sorter *sorter)
{
    nanos earliest = NANOS_MAX, latest = NANOS_MIN;
    bool in_order = true;
    array_each(entry, &sorter->entries) {
        in_order &= entry->ts >= latest;
        earliest = MIN(earliest, entry->ts);
        latest = MAX(latest, entry->ts);
    }
    uint64_t spread = in_order ? 0 : (uint64_t)latest - (uint64_t)earliest;
    for (unsigned shift = 0; shift < 64 && spread >> shift; shift += DIGIT_BITS)
        sort_by_digit(sorter, earliest, shift);
    sorter->unsorted = false;
}

static void drop_taken(struct sorter *sorter)
{
    struct buffer kept = {0};
    sorter->entries.count -= sorter->taken;
    for (size_t i = 0; i < sorter->entries.count; i++) {
        struct entry entry = sorter->entries.items[sorter->taken + i];
        sorter->entries.items[i] = (struct entry){entry.ts, entry.size, (uint32_t)kept.size};
        buffer_add(&kept, (struct text){sorter->bytes.data + entry.at, entry.size});
    }
    sorter->bytes.size = sorter->taken = 0;
    buffer_add(&sorter->bytes, buffer_text(&kept));
    buffer_finish(&kept);
}

/* NULL if the file cannot be read. */
static const uint8_t *read_run(struct sorter *sorter, struct spilled_run *run, size_t size)
{
    if (!bytes_hold(buffer_bytes(&run->window), run->offset - run->window_offset, size)) {
        size_t usual = CLAMP(READ_BUDGET / sorter->runs.count, LEAST_READ, MOST_READ);
        run->window_offset = run->offset;
        sorter->failed |= !scratch_read(&sorter->spilled, run->offset, size, MAX(size, usual),
                                        &run->window, &sorter->error);
    }
    const uint8_t *bytes = buffer_bytes(&run->window).data;
    run->offset += size;
    return sorter->failed ? NULL : bytes + (run->offset - size - run->window_offset);
}

static void read_head(struct sorter *sorter, struct spilled_run *run)
{
    const uint8_t *header = read_run(sorter, run, SPILLED_HEADER);
    if (header)
        memcpy(&run->head, header, SPILLED_HEADER);
}

/* Of two runs, the earlier one lies earlier in the file. */
static bool run_is_before(const struct spilled_run *a, const struct spilled_run *b)
{
    return a->head.ts != b->head.ts ? a->head.ts < b->head.ts : a->end < b->end;
}

static void pass_taken_head(struct sorter *sorter)
{
    if (!sorter->head_taken || sorter->runs.count == 0)
        return;
    struct spilled_run *run = sorter->runs.items;
    sorter->head_taken = false;
    if (run->offset < run->end) {
        read_head(sorter, run);
    } else {
        buffer_finish(&run->window);
        *run = sorter->runs.items[--sorter->runs.count];
    }
    heap_sift_down(&sorter->runs, 0, run_is_before);
}

static void write_entries(struct sorter *sorter)
{
    struct buffer out = {0};
    array_each(entry, &sorter->entries) {
        if (sorter->failed)
            break;
        buffer_add(&out, (struct text){(const char *)entry, SPILLED_HEADER});
        buffer_add(&out, (struct text){sorter->bytes.data + entry->at, entry->size});
        if (out.size >= WRITE_SIZE || entry == array_last(&sorter->entries)) {
            sorter->failed = !scratch_append(&sorter->spilled, buffer_bytes(&out), &sorter->error);
            out.size = 0;
        }
    }
    buffer_finish(&out);
}

static void spill(struct sorter *sorter)
{
    pass_taken_head(sorter);
    sort_entries(sorter);
    uint64_t start = sorter->spilled.size;
    write_entries(sorter);
    sorter->entries.count = sorter->bytes.size = 0;
    if (sorter->failed)
        return;
    array_push(&sorter->runs, (struct spilled_run){.offset = start, .end = sorter->spilled.size});
    read_head(sorter, array_last(&sorter->runs));
    heap_admit_last(&sorter->runs, run_is_before);
}

void sorter_add(struct sorter *sorter, nanos ts, struct bytes bytes)
{
    if (sorter->taken)
        drop_taken(sorter);
    size_t used = sorter->bytes.size + sorter->entries.count * 2 * sizeof(struct entry);
    if (sorter->entries.count && used + bytes.size > sorter->budget)
        spill(sorter);
    array_push(&sorter->entries,
               (struct entry){ts, (uint32_t)bytes.size, (uint32_t)sorter->bytes.size});
    buffer_reserve(&sorter->bytes, bytes.size);
    buffer_add(&sorter->bytes, bytes_as_text(bytes));
    sorter->unsorted = true;
}

bool sorter_take(struct sorter *sorter, nanos until, struct sorted_item *item)
{
    pass_taken_head(sorter);
    if (sorter->unsorted)
        sort_entries(sorter);
    const struct entry *held =
        sorter->taken < sorter->entries.count ? &sorter->entries.items[sorter->taken] : NULL;
    struct spilled_run *run = sorter->runs.count ? sorter->runs.items : NULL;
    bool from_file = run && !(held && held->ts < run->head.ts);
    const struct entry *first = from_file ? &run->head : held;
    if (!first || first->ts > until || sorter->failed)
        return false;
    const uint8_t *bytes = from_file ? read_run(sorter, run, first->size)
                                     : (const uint8_t *)sorter->bytes.data + first->at;
    *item = (struct sorted_item){first->ts, {bytes, first->size}};
    sorter->head_taken = from_file;
    sorter->taken += !from_file;
    return !sorter->failed;
}
