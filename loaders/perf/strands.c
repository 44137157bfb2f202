#include "loaders/perf/strands.h"

#include <fcntl.h>

#include "base/heap.h"

enum {
    WAITING_BUDGET = 16 << 20,
    WRITE_SIZE = 1 << 20,
    READ_BUDGET = 8 << 20, /* shared by the open strands, as far as it goes */
    LEAST_READ = 4 << 10,
    MOST_READ = 64 << 10,
    MAX_WINDOWS_SIZE = 96 << 20 /* beyond it strands wait, and their records come late */
};

/* The part of a strand that has been read. */
struct window {
    struct buffer bytes;
    uint64_t offset;
};

struct open_strand {
    struct strand strand; /* its time is that of the record at `offset` */
    uint64_t number;      /* in the file's order */
    uint64_t offset;
    struct raw_record record;
    struct window window;
};

/* As it waits in the sorter. */
struct numbered_strand {
    struct strand strand;
    uint64_t number;
};

void strands_init(struct strands *strands, struct session *session)
{
    *strands = (struct strands){.session = session,
                                .waiting = sorter_create(session->source.scratch, WAITING_BUDGET),
                                .unpacked = scratch_in(session->source.scratch)};
}

static void destroy_strand(struct open_strand *open)
{
    if (open)
        buffer_finish(&open->window.bytes);
    free(open);
}

void strands_finish(struct strands *strands)
{
    array_each(open, &strands->heap)
        destroy_strand(*open);
    destroy_strand(strands->next);
    array_finish(&strands->heap);
    sorter_destroy(strands->waiting);
    scratch_finish(&strands->unpacked);
    buffer_finish(&strands->unwritten);
}

const struct error *strands_failure(const struct strands *strands)
{
    return strands->failed ? &strands->error : sorter_failure(strands->waiting);
}

static void write_unpacked(struct strands *strands)
{
    if (strands->unwritten.size && !strands->failed)
        strands->failed =
            !scratch_append(&strands->unpacked, buffer_bytes(&strands->unwritten), &strands->error);
    strands->unwritten.size = 0;
}

uint64_t strands_keep(struct strands *strands, const struct raw_record *record)
{
    struct bytes whole = raw_record_whole(record);
    if (strands->unwritten.size >= WRITE_SIZE)
        write_unpacked(strands);
    uint64_t place = strands->unpacked.size + strands->unwritten.size;
    buffer_add(&strands->unwritten, bytes_as_text(whole));
    return place;
}

void strands_add(struct strands *strands, struct strand strand)
{
    struct numbered_strand item = {strand, strands->count++};
    sorter_add(strands->waiting, strand.ts, (struct bytes){(const uint8_t *)&item, sizeof item});
}

/* NULL if the file no longer has them. */
static const uint8_t *peek(struct strands *strands, struct open_strand *open, size_t size)
{
    struct window *window = &open->window;
    if (!bytes_hold(buffer_bytes(&window->bytes), open->offset - window->offset, size)) {
        size_t usual = CLAMP(READ_BUDGET / (strands->heap.count + 1), LEAST_READ, MOST_READ);
        write_unpacked(strands);
        strands->windows_size -= window->bytes.capacity;
        window->offset = open->offset;
        strands->failed =
            strands->failed ||
            !file_read(open->strand.is_unpacked ? strands->unpacked.file
                                                : strands->session->source.file,
                       open->offset, (size_t)MIN(MAX(size, usual), open->strand.end - open->offset),
                       &window->bytes, &strands->error) ||
            (window->bytes.size < size && !FAIL(&strands->error, "the file has changed"));
        strands->windows_size += window->bytes.capacity;
    }
    return strands->failed ? NULL
                           : (const uint8_t *)window->bytes.data + (open->offset - window->offset);
}

static bool read_record(struct strands *strands, struct open_strand *open)
{
    enum byte_order order = strands->session->order;
    const uint8_t *header = peek(strands, open, RECORD_HEADER_SIZE);
    size_t size = header ? MAX(load_u16(header + 6, order), (size_t)RECORD_HEADER_SIZE) : 0;
    header = header ? peek(strands, open, size) : NULL;
    if (header)
        raw_record_read(&open->record, (struct bytes){header, size}, order,
                        open->strand.is_unpacked ? open->strand.origin : open->offset);
    return header != NULL;
}

static bool is_before(const struct open_strand *a, const struct open_strand *b)
{
    return a->strand.ts < b->strand.ts || (a->strand.ts == b->strand.ts && a->number < b->number);
}

static bool is_before_in_heap(struct open_strand *const *a, struct open_strand *const *b)
{
    return is_before(*a, *b);
}

static void pass_top(struct strands *strands)
{
    struct open_strand *top = strands->heap.items[0];
    top->offset += RECORD_HEADER_SIZE + top->record.body.size;
    if (top->offset < top->strand.end && read_record(strands, top)) {
        top->strand.ts = decode_stamp(strands->session, &top->record, top->strand.ts).ts;
    } else {
        if (top->strand.is_unpacked) /* so that the file takes no more room than a few rounds */
            fallocate(strands->unpacked.file.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                      (off_t)top->strand.start, (off_t)(top->strand.end - top->strand.start));
        strands->windows_size -= top->window.bytes.capacity + sizeof *top;
        strands->heap.items[0] = strands->heap.items[--strands->heap.count];
        destroy_strand(top);
    }
    heap_sift_down(&strands->heap, 0, is_before_in_heap);
}

/* The next strand that starts by `until`, or NULL. */
static struct open_strand *next_waiting(struct strands *strands)
{
    struct sorted_item item;
    if (strands->next || !strands->may_be_waiting)
        return strands->next;
    strands->may_be_waiting = sorter_take(strands->waiting, strands->until, &item);
    if (strands->may_be_waiting) {
        struct numbered_strand numbered;
        memcpy(&numbered, item.bytes.data, sizeof numbered);
        strands->next = NEW(struct open_strand);
        *strands->next =
            (struct open_strand){numbered.strand, numbered.number, .offset = numbered.strand.start};
    }
    return strands->next;
}

static void open_due_strands(struct strands *strands)
{
    for (struct open_strand *next; (next = next_waiting(strands));) {
        if (strands->heap.count &&
            (is_before(strands->heap.items[0], next) || strands->windows_size > MAX_WINDOWS_SIZE))
            return;
        if (!read_record(strands, next))
            return;
        strands->next = NULL;
        strands->opened++;
        strands->windows_size += sizeof *next;
        array_push(&strands->heap, next);
        heap_admit_last(&strands->heap, is_before_in_heap);
    }
}

bool strands_take(struct strands *strands, nanos until, struct stranded_record *record)
{
    if (strands->is_top_taken)
        pass_top(strands);
    strands->may_be_waiting |= until != strands->until;
    strands->until = until;
    open_due_strands(strands);
    struct open_strand *top = strands->heap.count ? strands->heap.items[0] : NULL;
    strands->is_top_taken = top && top->strand.ts <= until && !strands->failed;
    if (strands->is_top_taken)
        *record = (struct stranded_record){top->record, top->strand.ts};
    return strands->is_top_taken;
}
