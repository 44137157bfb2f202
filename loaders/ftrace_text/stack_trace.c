#include "loaders/ftrace_text/stack_trace.h"

#include "base/scan.h"
#include "loaders/common/payload.h"
#include "loaders/ftrace_text/fields/values.h"

enum {
    FIXED_FRAMES = 8, /* as the format declares them */
    MAX_RAW_FRAMES = 256
};

static void add_address(struct buffer *frames, uint64_t address)
{
    if (address)
        buffer_printf(frames, "%s0x%llx", frames->size ? ";" : "", (unsigned long long)address);
}

/* "size=4 caller=ARRAY[...]", or the same with a tgid. */
static void add_raw_frames(struct stack_trace *stack, struct text rest)
{
    uint64_t frames[MAX_RAW_FRAMES];
    int64_t count = FIXED_FRAMES, tgid;
    scan_spaces(&rest);
    if (SCAN(&rest, "size=") && scan_count(&rest, &count))
        event_builder_integer(&stack->builder, TEXT("size"), count);
    else if (SCAN(&rest, "tgid=") && scan_count(&rest, &tgid))
        event_builder_integer(&stack->builder, TEXT("tgid"), tgid);
    if (!SCAN(&rest, " caller="))
        return;
    size_t used = (size_t)MIN(count, MAX_RAW_FRAMES);
    if (take_longs(&rest, FIXED_FRAMES, frames))
        used = MIN(used, FIXED_FRAMES);
    else if (!take_longs(&rest, used, frames))
        return;
    for (size_t i = 0; i < used; i++)
        add_address(&stack->frames, frames[i]);
}

bool stack_trace_begin(struct stack_trace *stack, const struct record *record, struct text text)
{
    if (SCAN(&text, "<stack trace") || SCAN(&text, "kernel_stack:"))
        stack->name = "kernel_stack";
    else if (SCAN(&text, "<user stack trace") || SCAN(&text, "user_stack:"))
        stack->name = "user_stack";
    else
        return false;
    stack->record = *record;
    stack->frames.size = 0;
    if (!stack_trace_add(stack, text))
        add_raw_frames(stack, text);
    return true;
}

/* A function without its offset, or else an address. Empty for an unused place in the record. */
static void add_frame(struct buffer *frames, struct text text)
{
    uint64_t address = 0;
    bool is_address = SCAN(&text, "<") || SCAN(&text, "(") || text_starts_with(text, "0x");
    SCAN(&text, "0x");
    bool is_in_file = scan_peek(text) == '/'; /* "/bin/sh[+0x1a2b]", with the option sym-userobj */
    struct text word = is_in_file ? text : scan_word(&text),
                name = is_in_file ? word : text_split(&word, '+');
    if (is_address) {
        add_address(frames, scan_hex(&name, &address) ? address : 0);
        return;
    }
    if (frames->size)
        buffer_add_char(frames, ';');
    buffer_add(frames, name);
}

bool stack_trace_add(struct stack_trace *stack, struct text line)
{
    if (!stack->name)
        return false;
    line = text_trim(line);
    if (!SCAN(&line, "=>"))
        return text_is(line, "*/");
    scan_spaces(&line);
    if (line.size && stack->frames.size < MAX_MADE_PAYLOAD)
        add_frame(&stack->frames, line);
    return true;
}

void stack_trace_end(struct stack_trace *stack, struct record_queue *record_queue)
{
    if (!stack->name)
        return;
    event_builder_text(&stack->builder, TEXT("caller"), buffer_text(&stack->frames));
    event_builder_end(&stack->builder, "ftrace", text_from(stack->name), NULL, &stack->record);
    record_queue_put(record_queue, &stack->record);
    stack->name = NULL;
}

void stack_trace_finish(struct stack_trace *stack)
{
    event_builder_finish(&stack->builder);
    buffer_finish(&stack->frames);
}
