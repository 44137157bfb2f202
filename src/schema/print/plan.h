/* How one type of event is printed, worked out once from its print format. */
#pragma once

#include "schema/print/expression.h"
#include "schema/print/pointer.h"

enum {
    /* No further conversion or field is printed once an event's text is this long. */
    MAX_EVENT_TEXT = 1024 * 1024
};

enum plan_kind {
    PLAN_FIELDS, /* name=value, for want of a usable print format */
    PLAN_STEPS,
    PLAN_BPRINT,
    PLAN_KERNEL_STACK,
    PLAN_USER_STACK,
};

/* The first two are short cuts for the commonest steps. */
enum step_kind {
    STEP_DECIMAL,      /* %d or %u, with no flag or width */
    STEP_STRING_FIELD, /* %s of a field, likewise */
    STEP_CONVERSION,
    STEP_SIZED_CONVERSION, /* its width or precision is an argument */
    STEP_TEXT_ONLY,
};

struct print_step {
    enum step_kind kind;
    struct conversion conversion;
    enum pointer_style style;
    const struct expression *value;
    const struct expression *width, *precision; /* NULL unless they are arguments */
    const struct field *labelled;               /* the integer field that it turns into words */
};

struct print_plan {
    enum plan_kind kind;
    bool needs_tables;
    union {
        struct {
            const struct print_step *items;
            size_t count;
        } steps;
        struct {
            const struct field *caller, *format, *arguments;
        } bprint;
        struct {
            const struct field *frames;
            const struct field *count; /* may be NULL */
        } stack;
    };
};

/* `print_format` is what follows "print fmt:", and must last as long as the arena. */
const struct print_plan *plan_compile(const struct event_type *type, struct text print_format,
                                      struct arena *arena);
