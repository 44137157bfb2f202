#include "loaders/ftrace_text/pairs.h"

#include "base/scan.h"
#include "loaders/kernel_labels.h"

#define PRINT_AS_READ "\"%s\", REC->text"

enum {
    MAX_PAIRS = 64,
    MAX_SYSTEM = 32,
    POINTER_DIGITS = 16
};

struct pair {
    struct text before, name; /* `before` is what follows the name and '=' of the pair before */
};

/* Takes all up to the next name and its '='. Without one, the name is empty and all is taken. */
static struct pair take_pair(struct text *rest)
{
    for (size_t at = 0; (at = find_byte(*rest, at, '=')) < rest->size; at++) {
        if (at + 1 < rest->size && rest->data[at + 1] == '=')
            continue;
        size_t start = at;
        while (start && is_name_char(rest->data[start - 1]))
            start--;
        if (start == at || is_decimal_digit(rest->data[start]) ||
            (start && !byte_is_in(rest->data[start - 1], " ,[(")))
            continue;
        struct pair pair = {{rest->data, start}, {rest->data + start, at - start}};
        scan_take(rest, at + 1);
        return pair;
    }
    return (struct pair){scan_take(rest, rest->size), TEXT("")};
}

static bool is_name_field(struct text name)
{
    return scan_suffix(&name, TEXT("comm")) || scan_suffix(&name, TEXT("name"));
}

static bool ends_number(struct text rest)
{
    return rest.size == 0 || byte_is_in(rest.data[0], " ,;])");
}

/* These return false if the value is not of their kind. `*exact` is cleared unless the field
 * prints as the whole value. */
static bool add_address(struct event_builder *builder, struct text name, struct text value,
                        bool *exact)
{
    struct text rest = value;
    uint64_t bits;
    bool prefixed = SCAN(&rest, "0x");
    struct text digits = rest;
    if (!scan_hex(&rest, &bits) || !ends_number(rest))
        return false;
    /* The kernel prints an address without 0x: hashed to 32 bits, or as it is. */
    if (!prefixed && (digits.size - rest.size != POINTER_DIGITS ||
                      (digits.data[0] != '0' && is_decimal_digit(digits.data[0]))))
        return false;
    event_builder_pointer(builder, name, bits);
    *exact &= prefixed && rest.size == 0 && (digits.data[0] != '0' || digits.size == 1);
    return true;
}

static bool add_decimal(struct event_builder *builder, struct text name, struct text value,
                        bool *exact)
{
    struct text rest = value;
    int64_t number;
    uint64_t large;
    if (scan_signed(&rest, &number)) {
        if (!ends_number(rest))
            return false;
        if (text_is(name, "prev_state"))
            event_builder_labelled(builder, name, number, task_state_labels(TEXT("")));
        else if (text_is(name, "vec"))
            event_builder_labelled(builder, name, number, &softirq_labels);
        else
            event_builder_integer(builder, name, number);
        *exact &= !array_last(&builder->fields)->field.labels.count;
    } else if (scan_unsigned(&rest, &large) && ends_number(rest)) {
        event_builder_unsigned(builder, name, large);
    } else {
        return false;
    }
    *exact &= rest.size == 0 && (value.size == 1 || value.data[value.data[0] == '-'] != '0');
    return true;
}

static bool add_state(struct event_builder *builder, struct text name, struct text value,
                      bool *exact)
{
    int64_t bits;
    const struct field_labels *labels =
        text_is(name, "prev_state") ? task_state_parse(scan_word(&value), &bits) : NULL;
    if (labels)
        event_builder_labelled(builder, name, bits, labels);
    *exact &= !labels;
    return labels != NULL;
}

static void add_pair(struct event_builder *builder, struct text name, struct text value,
                     bool *exact)
{
    if (!is_name_field(name) &&
        (add_address(builder, name, value, exact) || add_decimal(builder, name, value, exact) ||
         add_state(builder, name, value, exact)))
        return;
    size_t size = value.size;
    while (value.size && byte_is_in(value.data[value.size - 1], " ,"))
        value.size--;
    *exact &= value.size == size;
    event_builder_text(builder, name, value);
}

/* Returns whether printing the fields gives the text back. */
static bool add_pairs(struct event_builder *builder, struct text rest)
{
    struct pair pair = take_pair(&rest);
    bool exact = pair.before.size == 0;
    while (pair.name.size) {
        struct pair next = take_pair(&rest);
        if (next.name.size && next.before.size)
            exact &= next.before.data[--next.before.size] == ' ';
        else
            exact &= next.name.size == 0;
        if (builder->fields.count >= MAX_PAIRS || text_is(pair.name, "text"))
            exact = false;
        else
            add_pair(builder, pair.name, next.before, &exact);
        pair = next;
    }
    return exact;
}

void pairs_end_as_read(struct event_builder *builder, const char *system, struct text name,
                       struct text body, struct record *record)
{
    event_builder_text(builder, TEXT("text"), body);
    if (builder->fields.count > 1)
        event_builder_hide_last(builder);
    event_builder_end(builder, system, name, PRINT_AS_READ, record);
}

void pairs_build_event(struct event_builder *builder, struct text name, struct text body,
                       struct record *record)
{
    /* Text does not tell the system, but most events' names start with it. */
    char system[MAX_SYSTEM] = "";
    for (size_t i = 0; i < MIN(name.size, sizeof system - 1) && name.data[i] != '_'; i++)
        system[i] = name.data[i];
    bool exact = add_pairs(builder, body);
    if (exact)
        event_builder_end(builder, system, name, NULL, record);
    else
        pairs_end_as_read(builder, system, name, body, record);
}

void pairs_build_syscall(struct event_builder *builder, struct text name, struct text body,
                         struct record *record)
{
    struct text rest = body;
    uint64_t bits;
    if (SCAN(&rest, "0x") && scan_hex(&rest, &bits))
        event_builder_integer(builder, TEXT("ret"), (int64_t)bits);
    while (rest.size && builder->fields.count < MAX_PAIRS) {
        struct text value = text_split(&rest, ','), label = text_split(&value, ':');
        const char *space = memrchr(label.data, ' ', label.size); /* a type may come first */
        label = text_skip(label, space ? (size_t)(space - label.data) + 1 : 0);
        scan_spaces(&value);
        SCAN(&value, "0x");
        if (label.size && !text_is(label, "text") && scan_hex(&value, &bits) && ends_number(value))
            event_builder_pointer(builder, label, bits);
    }
    pairs_end_as_read(builder, "syscalls", name, body, record);
}
