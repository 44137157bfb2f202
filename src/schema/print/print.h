/* Events as text. The output is raw: it holds whatever bytes the trace did. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "schema/event_type.h"
#include "schema/symbols.h"

/* Either table may be NULL, and then its addresses print as numbers. */
struct kernel_tables {
    const struct symbols *symbols;
    const struct kernel_strings *strings;
};

/* Whether printing this type can consult the tables, which are slow to load. */
bool print_needs_tables(const struct event_type *type);

/* Appends the event as its print format says, without a final newline. */
void print_event(const struct event_type *type, struct bytes payload, struct kernel_tables tables,
                 struct buffer *out);

/* Appends the field's own value: a decimal number (hexadecimal for a pointer), a string, or an
 * array as {1,2,3}. False, with nothing appended, if it lies outside the payload. */
bool print_field(const struct field *field, struct bytes payload, struct buffer *out);

/* Whether the print format turns this integer field into words. */
bool print_has_label(const struct event_type *type, const struct field *field);

/* Appends those words: "R+" for prev_state, "TIMER" for a softirq's vec, the symbol for a %ps.
 * False, with nothing appended, if there are none. */
bool print_label(const struct event_type *type, const struct field *field, struct bytes payload,
                 struct kernel_tables tables, struct buffer *out);

struct label_words {
    struct text *items;
    size_t count, capacity;
};

/* Appends the words that the field's labels are made of, with those that join flags. False if they
 * cannot all be listed, as for symbols. */
bool print_list_label_words(const struct event_type *type, const struct field *field,
                            struct label_words *words);

/* The return addresses of a kernel_stack or user_stack event, innermost first. Returns how many
 * were stored, at most `capacity`: none for any other type. */
size_t event_stack_frames(const struct event_type *type, struct bytes payload, uint64_t *frames,
                          size_t capacity);
/* The frames of such an event that was read from text, which has names in place of addresses:
 * innermost first, and parted by ';'. Empty for any other. */
struct text event_stack_names(const struct event_type *type, struct bytes payload);
