/* A way in which an event is printed, compiled from a pattern such as "irq={irq} name={name:s}".
 * It reads a body into a payload, and makes the type that prints the payload so again.
 *
 * A field is a 32-bit integer unless a letter follows its name:
 *   3  the same, printed with three digits     u  unsigned       l  64 bits
 *   x  hexadecimal                             p  a pointer, as the kernel prints it
 *   s  a string: the rest, or up to 64 bytes   f  a string up to the length of a path
 *   S  a task's state                          P  the same, from libtraceevent's plugin
 *   v  a softirq's number                      =  the word for the field before
 *   h  "handled" or "unhandled"                a  the six arguments of a system call
 *   y  a function, without offset or address */
#pragma once

#include "base/arena.h"
#include "loaders/loader.h"

enum {
    MAX_FORM_FIELDS = 8,
    SYSCALL_ARGUMENTS = 6
};

struct form_step {
    struct text before;
    struct field field;
    char kind;
};

struct form {
    struct form_step steps[MAX_FORM_FIELDS];
    size_t count;
    struct text end;
    uint32_t slots_size;
};

/* What a body held. It may be used again for the next. */
struct form_values {
    int64_t numbers[MAX_FORM_FIELDS];
    struct text texts[MAX_FORM_FIELDS];
    uint64_t arguments[SYSCALL_ARGUMENTS]; /* little-endian */
    const struct field_labels *states;     /* those that print its state, or NULL */
    bool plugin_is_dated;                  /* learnt from one body for those after it */
};

/* The pattern must be static and well formed. */
void form_compile(struct form *form, const char *pattern, struct arena *arena);
bool form_match(const struct form *form, struct text body, struct form_values *values);
/* The letter of a field; NUL if there is none, or `form` is NULL. */
char form_kind_of(const struct form *form, struct text field);
/* Whether the body has "name=" for each of the form's fields, as raw fields do. */
bool form_is_listed_in(const struct form *form, struct text body);
/* False if a string had to be cut. */
bool form_write(const struct form *form, const struct form_values *values, struct buffer *payload);
struct event_type *form_make_type(const struct form *form, const char *system, struct text name,
                                  const struct field_labels *states);
