#include "query/filter/filter.h"

#include <pcre2.h>
#include <stdlib.h>

#include "base/safe_text.h"

const char *const question_names[QUESTIONS] = {
    [ASK_NAME] = "name",       [ASK_EVENT] = "event",   [ASK_TEXT] = "text",
    [ASK_DUR] = "dur",         [ASK_STATE] = "state",   [ASK_UNDER] = "under",
    [ASK_TRACK] = "track",     [ASK_PRIO] = "prio",     [ASK_CPU] = "cpu",
    [ASK_MACHINE] = "machine", [ASK_PID] = "pid",       [ASK_TID] = "tid",
    [ASK_UTID] = "utid",       [ASK_UID] = "uid",       [ASK_CGROUP] = "cgroup",
    [ASK_COMM] = "comm",       [ASK_THREAD] = "thread", [ASK_PROCESS] = "process",
};

struct filter *filter_retain(struct filter *filter)
{
    if (filter)
        atomic_fetch_add(&filter->references, 1);
    return filter;
}

void filter_release(struct filter *filter)
{
    if (!filter || atomic_fetch_sub(&filter->references, 1) > 1)
        return;
    for (const struct term *term = filter->terms; term; term = term->next)
        pcre2_code_free(term->regex);
    arena_finish(&filter->arena);
    free(filter);
}

bool filter_asks(const struct filter *filter, enum question question)
{
    for (const struct term *term = filter ? filter->terms : NULL; term; term = term->next)
        if (term->question == question)
            return true;
    return false;
}

bool filter_asks_only_of_threads(const struct filter *filter)
{
    for (const struct term *term = filter ? filter->terms : NULL; term; term = term->next)
        if (term->question < ASK_MACHINE)
            return false;
    return true;
}

static bool needs_quotes(struct text value)
{
    for (size_t i = 0; i < value.size; i++)
        if (strchr(" \"'(),&|\\=<>~!", value.data[i]))
            return true;
    return value.size == 0 || safe_text_prefix(value).size < value.size;
}

void filter_quote(struct text value, struct buffer *out)
{
    const char *quote = needs_quotes(value) ? "\"" : "";
    buffer_add_string(out, quote);
    for (size_t i = 0, safe_end = 0; i < value.size; i++) {
        unsigned char c = (unsigned char)value.data[i];
        if (i >= safe_end)
            safe_end = i + safe_text_prefix(text_skip(value, i)).size;
        if (i >= safe_end)
            buffer_printf(out, "\\x%02x", c);
        else
            buffer_printf(out, c == '"' || c == '\\' ? "\\%c" : "%c", c);
    }
    buffer_add_string(out, quote);
}

static void add_operand(struct buffer *text, struct text operand)
{
    struct filter *parsed = filter_parse(operand, &(struct error){0}, &(size_t){0});
    buffer_printf(text, parsed && parsed->root->kind == NODE_ANY ? "(%.*s)" : "%.*s",
                  TEXT_ARGS(operand));
    filter_release(parsed);
}

void filter_text_narrow(struct buffer *text, struct text condition)
{
    struct buffer before = *text;
    *text = (struct buffer){0};
    if (before.size && condition.size) {
        add_operand(text, buffer_text(&before));
        buffer_add_string(text, " and ");
        add_operand(text, condition);
    } else {
        buffer_add(text, before.size ? buffer_text(&before) : condition);
    }
    buffer_finish(&before);
}
