#include "export/folded.h"

#include "base/safe_text.h"
#include "schema/digits.h"

enum {
    OUTPUT_CHUNK = 64 * 1024
};

/* Zero all but `flame`, which starts it at the root. */
struct stack_scan {
    const struct flame *flame;
    flame_id id;
    struct buffer text; /* of the node's stack, and safe */
    ARRAY(size_t) ends; /* of each frame in the text, by depth */
};

static void add_frame(struct stack_scan *scan, const struct flame_node *node)
{
    array_cover(&scan->ends, node->depth);
    scan->text.size = scan->ends.items[node->depth - 1];
    buffer_add_string(&scan->text, node->parent == FLAME_ROOT ? "" : ";");
    size_t start = scan->text.size;
    safe_text_add(&scan->text, node->name, KEEP_NO_CONTROLS);
    for (char *at = scan->text.data + start, *end = scan->text.data + scan->text.size;
         at < end && (at = memchr(at, ';', (size_t)(end - at)));)
        *at = ':';
    scan->ends.items[node->depth] = scan->text.size;
}

/* The next node that has weight of its own, or NULL. */
static const struct flame_node *next_stack(struct stack_scan *scan)
{
    while ((scan->id = flame_next(scan->flame, scan->id)) != NO_ID) {
        const struct flame_node *node = &scan->flame->nodes.items[scan->id];
        add_frame(scan, node);
        if (node->self > 0)
            return node;
    }
    return NULL;
}

static void flush_lines(FILE *out, struct buffer *lines)
{
    fwrite(buffer_text(lines).data, 1, lines->size, out);
    lines->size = 0;
}

static void print_lines(FILE *out, struct stack_scan *scan)
{
    struct buffer lines = {0};
    for (const struct flame_node *node; (node = next_stack(scan));) {
        buffer_add(&lines, buffer_text(&scan->text));
        buffer_add_char(&lines, ' ');
        write_decimal((uint64_t)node->self, &lines);
        buffer_add_char(&lines, '\n');
        if (lines.size >= OUTPUT_CHUNK)
            flush_lines(out, &lines);
    }
    flush_lines(out, &lines);
    buffer_finish(&lines);
}

static void print_rows(FILE *out, enum table_format format, struct stack_scan *scan)
{
    static const struct column columns[] = {
        {"stack", DISPLAY_PLAIN}, {"self", DISPLAY_PLAIN},       {"total", DISPLAY_PLAIN},
        {"count", DISPLAY_PLAIN}, {"incomplete", DISPLAY_PLAIN},
    };
    struct table_printer printer;
    table_printer_begin(&printer, out, format, columns, COUNT_OF(columns), scan->flame->time_unit);
    for (const struct flame_node *node; (node = next_stack(scan));)
        table_printer_row(&printer, (const struct value[]){
                                        text_value(buffer_text(&scan->text)),
                                        integer_value(node->self),
                                        integer_value(node->weight),
                                        integer_value(node->calls),
                                        integer_value(node->incomplete),
                                    });
    table_printer_end(&printer);
}

void print_folded(FILE *out, enum table_format format, const struct flame *flame)
{
    struct stack_scan scan = {.flame = flame};
    if (format == FORMAT_TABLE)
        print_lines(out, &scan);
    else
        print_rows(out, format, &scan);
    buffer_finish(&scan.text);
    array_finish(&scan.ends);
}
