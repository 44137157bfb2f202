/* A kernel_stack or user_stack event, whose frames follow it on lines of their own. */
#pragma once

#include "loaders/common/event_builder.h"
#include "loaders/ftrace_text/record_queue.h"

/* Zero all but the builder's sink. */
struct stack_trace {
    struct event_builder builder;
    const char *name; /* of the event that is begun; else NULL */
    struct record record;
    struct buffer frames;
};

/* False if `text`, which follows the record's columns, begins no stack. */
bool stack_trace_begin(struct stack_trace *stack, const struct record *record, struct text text);
/* False if no stack is begun, or the line is not part of one. */
bool stack_trace_add(struct stack_trace *stack, struct text line);
/* Puts the stack that is begun, if there is one. */
void stack_trace_end(struct stack_trace *stack, struct record_queue *record_queue);
void stack_trace_finish(struct stack_trace *stack);
