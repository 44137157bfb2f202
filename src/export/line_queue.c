#include "export/line_queue.h"

#include "base/job.h"
#include "base/prefetch.h"

enum {
    WRITE_SIZE = 64 << 10,
    PART_LINES = 1 << 14, /* each part unpacks the extents at its ends anew */
    PART_SIZE = 4 << 20,  /* of text; the rest of such a part is printed as it is written */
    MOST_HELPERS = 3      /* choosing the lines is a fifth of the work */
};

struct helper {
    _Alignas(CACHE_LINE) struct job job;
    struct event_reader events;
    struct line_printer printer;
    ARRAY(struct report_line) part;
    size_t printed;
};

struct line_queue {
    struct helper helpers[MOST_HELPERS];
    size_t helper_count, turn;
    struct line_printer *printer;
    FILE *out;
    bool is_open;
};

struct line_queue *line_queue_create(struct line_printer *printer, FILE *out, unsigned threads)
{
    struct line_queue *queue = NEW_ALIGNED(struct line_queue);
    queue->helper_count = threads > 1 ? MIN(threads, MOST_HELPERS) : 0;
    queue->printer = printer;
    queue->out = out;
    queue->is_open = true;
    for (size_t i = 0; i < queue->helper_count; i++) {
        struct helper *helper = &queue->helpers[i];
        event_reader_init(&helper->events, printer->events->trace);
        line_printer_init(&helper->printer, &helper->events, printer->style);
    }
    return queue;
}

void line_queue_destroy(struct line_queue *queue)
{
    for (size_t i = 0; i < queue->helper_count; i++) {
        struct helper *helper = &queue->helpers[i];
        job_wait(&helper->job);
        line_printer_finish(&helper->printer);
        event_reader_finish(&helper->events);
        array_finish(&helper->part);
    }
    free(queue);
}

static void write_text(struct line_queue *queue, struct buffer *text)
{
    if (queue->is_open && text->size)
        queue->is_open = fwrite(text->data, 1, text->size, queue->out) == text->size;
    touch_cache_lines(text->data, text->size);
    text->size = 0;
}

static void print_some(struct job *job)
{
    struct helper *helper = CONTAINER_OF(job, struct helper, job);
    for (; helper->printed < helper->part.count && helper->printer.lines.size < PART_SIZE;
         helper->printed++) {
        struct report_line *line = &helper->part.items[helper->printed];
        print_line(&helper->printer, line);
        touch_cache_lines(line, sizeof *line);
    }
}

/* Starts on the part that has been filled, and writes the oldest, whose helper is then free. */
static void pass_turn(struct line_queue *queue)
{
    struct helper *helper = &queue->helpers[queue->turn];
    if (helper->part.count)
        job_start(&helper->job, print_some, NULL);
    queue->turn = (queue->turn + 1) % queue->helper_count;
    helper = &queue->helpers[queue->turn];
    job_wait(&helper->job);
    write_text(queue, &queue->printer->lines);
    for (; helper->printer.lines.size && queue->is_open; print_some(&helper->job))
        write_text(queue, &helper->printer.lines);
    helper->part.count = helper->printed = 0;
}

void line_queue_add(struct line_queue *queue, const struct report_line *line)
{
    if (queue->helper_count == 0) {
        print_line(queue->printer, line);
        if (queue->printer->lines.size >= WRITE_SIZE)
            write_text(queue, &queue->printer->lines);
        return;
    }
    array_push(&queue->helpers[queue->turn].part, *line);
    if (queue->helpers[queue->turn].part.count == PART_LINES)
        pass_turn(queue);
}

void line_queue_flush(struct line_queue *queue)
{
    write_text(queue, &queue->printer->lines);
    for (size_t i = 0; i < queue->helper_count; i++)
        pass_turn(queue);
}

bool line_queue_is_open(const struct line_queue *queue)
{
    return queue->is_open;
}
