/* A tracefs format, made up for a type of event that came without one. */
#pragma once

#include "export/dat/tables.h"

enum {
    COMMON_HEADER_SIZE = 8 /* common_type, common_flags, common_preempt_count and common_pid */
};

/* What the plugins of trace-cmd and KernelShark expect of its fields. */
enum made_style {
    MADE_PLAINLY,
    MADE_FOR_SCHEDULER,
    MADE_FOR_CALLS
};

/* The type is borrowed. */
struct made_format *made_format_create(const struct event_type *type, enum made_style style,
                                       struct abi abi);
/* Accepts NULL. */
void made_format_destroy(struct made_format *format);

/* Appends the fields, in this format, to a record that has its common header. */
void made_format_encode(struct made_format *format, struct bytes payload, struct dat_tables *tables,
                        struct buffer *record);
/* Appends what follows the lines "name" and "ID". It has labels for the values encoded so far. */
void made_format_describe(const struct made_format *format, struct buffer *out);

/* Appends the text as a name that libtraceevent can read. */
void add_identifier(struct buffer *out, const char *text);
