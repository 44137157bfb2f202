#include "loaders/perf/sorted_runs.h"

#include <fcntl.h>

#include "base/heap.h"

enum {
    WAITING_BUDGET = 16 << 20,
    WRITE_SIZE = 1 << 20,
    READ_BUDGET = 8 << 20, /* shared by the open sorted runs, as far as it goes */
    LEAST_READ = 4 << 10,
    MOST_READ = 64 << 10,
    MAX_WINDOWS_SIZE = 96 << 20 /* beyond it sorted runs wait, and their records come late */
};

/* The part of a sorted run that has been read. */
struct window {
    struct buffer bytes;
    uint64_t offset;
};

struct open_sorted_run {
    struct sorted_run sorted_run; /* its time is that of the record at `offset` */
    uint64_t number;              /* in the file's order */
    uint64_t offset;
    struct raw_record record;
    struct window window;
};

/* As it waits in the sorter. */
struct numbered_sorted_run {
    struct sorted_run sorted_run;
    uint64_t number;
};

void sorted_runs_init(struct sorted_runs *sorted_runs, struct session *session)
{
    *sorted_runs =
        (struct sorted_runs){.session = session,
                             .waiting = sorter_create(session->source.scratch, WAITING_BUDGET),
                             .unpacked = scratch_in(session->source.scratch)};
}

static void destroy_sorted_run(struct open_sorted_run *open)
{
    if (open)
        buffer_finish(&open->window.bytes);
    free(open);
}

void sorted_runs_finish(struct sorted_runs *sorted_runs)
{
    array_each(open, &sorted_runs->heap)
        destroy_sorted_run(*open);
    destroy_sorted_run(sorted_runs->next);
    array_finish(&sorted_runs->heap);
    sorter_destroy(sorted_runs->waiting);
    scratch_finish(&sorted_runs->unpacked);
    buffer_finish(&sorted_runs->unwritten);
}

const struct error *sorted_runs_failure(const struct sorted_runs *sorted_runs)
{
    return sorted_runs->failed ? &sorted_runs->error : sorter_failure(sorted_runs->waiting);
}

static void write_unpacked(struct sorted_runs *sorted_runs)
{
    if (sorted_runs->unwritten.size && !sorted_runs->failed)
        sorted_runs->failed = !scratch_append(
            &sorted_runs->unpacked, buffer_bytes(&sorted_runs->unwritten), &sorted_runs->error);
    sorted_runs->unwritten.size = 0;
}

uint64_t sorted_runs_keep(struct sorted_runs *sorted_runs, const struct raw_record *record)
{
    struct bytes whole = raw_record_whole(record);
    if (sorted_runs->unwritten.size >= WRITE_SIZE)
        write_unpacked(sorted_runs);
    uint64_t place = sorted_runs->unpacked.size + sorted_runs->unwritten.size;
    buffer_add(&sorted_runs->unwritten, bytes_as_text(whole));
    return place;
}

void sorted_runs_add(struct sorted_runs *sorted_runs, struct sorted_run sorted_run)
{
    struct numbered_sorted_run item = {sorted_run, sorted_runs->count++};
    sorter_add(sorted_runs->waiting, sorted_run.ts,
               (struct bytes){(const uint8_t *)&item, sizeof item});
}

/* NULL if the file no longer has them. */
static const uint8_t *peek(struct sorted_runs *sorted_runs, struct open_sorted_run *open,
                           size_t size)
{
    struct window *window = &open->window;
    if (!bytes_hold(buffer_bytes(&window->bytes), open->offset - window->offset, size)) {
        size_t usual = CLAMP(READ_BUDGET / (sorted_runs->heap.count + 1), LEAST_READ, MOST_READ);
        write_unpacked(sorted_runs);
        sorted_runs->windows_size -= window->bytes.capacity;
        window->offset = open->offset;
        sorted_runs->failed =
            sorted_runs->failed ||
            !file_read(open->sorted_run.is_unpacked ? sorted_runs->unpacked.file
                                                    : sorted_runs->session->source.file,
                       open->offset,
                       (size_t)MIN(MAX(size, usual), open->sorted_run.end - open->offset),
                       &window->bytes, &sorted_runs->error) ||
            (window->bytes.size < size && !FAIL(&sorted_runs->error, "the file has changed"));
        sorted_runs->windows_size += window->bytes.capacity;
    }
    return sorted_runs->failed
               ? NULL
               : (const uint8_t *)window->bytes.data + (open->offset - window->offset);
}

static bool read_record(struct sorted_runs *sorted_runs, struct open_sorted_run *open)
{
    enum byte_order order = sorted_runs->session->order;
    const uint8_t *header = peek(sorted_runs, open, RECORD_HEADER_SIZE);
    size_t size = header ? MAX(load_u16(header + 6, order), (size_t)RECORD_HEADER_SIZE) : 0;
    header = header ? peek(sorted_runs, open, size) : NULL;
    if (header)
        raw_record_read(&open->record, (struct bytes){header, size}, order,
                        open->sorted_run.is_unpacked ? open->sorted_run.origin : open->offset);
    return header != NULL;
}

static bool is_before(const struct open_sorted_run *a, const struct open_sorted_run *b)
{
    return a->sorted_run.ts < b->sorted_run.ts ||
           (a->sorted_run.ts == b->sorted_run.ts && a->number < b->number);
}

static bool is_before_in_heap(struct open_sorted_run *const *a, struct open_sorted_run *const *b)
{
    return is_before(*a, *b);
}

static void pass_top(struct sorted_runs *sorted_runs)
{
    struct open_sorted_run *top = sorted_runs->heap.items[0];
    top->offset += RECORD_HEADER_SIZE + top->record.body.size;
    if (top->offset < top->sorted_run.end && read_record(sorted_runs, top)) {
        top->sorted_run.ts =
            decode_stamp(sorted_runs->session, &top->record, top->sorted_run.ts).ts;
    } else {
        if (top->sorted_run.is_unpacked) /* so that the file takes no more room than a few rounds */
            fallocate(sorted_runs->unpacked.file.descriptor,
                      FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)top->sorted_run.start,
                      (off_t)(top->sorted_run.end - top->sorted_run.start));
        sorted_runs->windows_size -= top->window.bytes.capacity + sizeof *top;
        sorted_runs->heap.items[0] = sorted_runs->heap.items[--sorted_runs->heap.count];
        destroy_sorted_run(top);
    }
    heap_sift_down(&sorted_runs->heap, 0, is_before_in_heap);
}

/* The next sorted run that starts by `until`, or NULL. */
static struct open_sorted_run *next_waiting(struct sorted_runs *sorted_runs)
{
    struct sorted_item item;
    if (sorted_runs->next || !sorted_runs->may_be_waiting)
        return sorted_runs->next;
    sorted_runs->may_be_waiting = sorter_take(sorted_runs->waiting, sorted_runs->until, &item);
    if (sorted_runs->may_be_waiting) {
        struct numbered_sorted_run numbered;
        memcpy(&numbered, item.bytes.data, sizeof numbered);
        sorted_runs->next = NEW(struct open_sorted_run);
        *sorted_runs->next = (struct open_sorted_run){numbered.sorted_run, numbered.number,
                                                      .offset = numbered.sorted_run.start};
    }
    return sorted_runs->next;
}

static void open_due_sorted_runs(struct sorted_runs *sorted_runs)
{
    for (struct open_sorted_run *next; (next = next_waiting(sorted_runs));) {
        if (sorted_runs->heap.count && (is_before(sorted_runs->heap.items[0], next) ||
                                        sorted_runs->windows_size > MAX_WINDOWS_SIZE))
            return;
        if (!read_record(sorted_runs, next))
            return;
        sorted_runs->next = NULL;
        sorted_runs->opened++;
        sorted_runs->windows_size += sizeof *next;
        array_push(&sorted_runs->heap, next);
        heap_admit_last(&sorted_runs->heap, is_before_in_heap);
    }
}

bool sorted_runs_take(struct sorted_runs *sorted_runs, nanos until, struct run_record *record)
{
    if (sorted_runs->is_top_taken)
        pass_top(sorted_runs);
    sorted_runs->may_be_waiting |= until != sorted_runs->until;
    sorted_runs->until = until;
    open_due_sorted_runs(sorted_runs);
    struct open_sorted_run *top = sorted_runs->heap.count ? sorted_runs->heap.items[0] : NULL;
    sorted_runs->is_top_taken = top && top->sorted_run.ts <= until && !sorted_runs->failed;
    if (sorted_runs->is_top_taken)
        *record = (struct run_record){top->record, top->sorted_run.ts};
    return sorted_runs->is_top_taken;
}
