#include "support/script_events.h"

#include "base/terms.h"
#include "support/testing.h"

enum {
    STRING_SIZE = 40
};

#define SWITCH_FIELDS "$prev_comm prev_pid prev_state $next_comm next_pid prev_prio next_prio"
#define STATE_FORMAT(mask, letters, preempted)                                                \
    "\"prev_state=%s%s\", REC->prev_state & " mask " ? __print_flags(REC->prev_state & " mask \
    ", \"|\", " letters ") : \"R\", REC->prev_state & " preempted " ? \"+\" : \"\""

/* A field that starts with '$' is a string, and the others are 64-bit integers. */
static const struct script_event {
    const char *system, *name, *fields, *print_format;
} events[] = {
    {"test", "tick", "value", NULL},
    {"sched", "sched_switch", SWITCH_FIELDS,
     STATE_FORMAT("255", "{1, \"S\"}, {2, \"D\"}, {16, \"X\"}, {32, \"Z\"}, {128, \"I\"}", "256")},
    {"old", "sched_switch", SWITCH_FIELDS,
     STATE_FORMAT("1023", "{1, \"S\"}, {2, \"D\"}, {64, \"x\"}, {256, \"W\"}", "1024")},
    {"sched", "sched_waking", "$comm pid target_cpu", NULL},
    {"sched", "sched_wakeup", "$comm pid", NULL},
    {"sched", "sched_wakeup_new", "$comm pid", NULL},
    {"sched", "sched_process_fork", "$parent_comm $child_comm child_pid", NULL},
    {"sched", "sched_process_exec", "$filename pid old_pid", NULL},
    {"sched", "sched_process_exit", "$comm pid", NULL},
    {"sched", "sched_process_free", "$comm pid", NULL},
    {"task", "task_newtask", "$comm pid clone_flags", NULL},
    {"task", "task_rename", "$oldcomm $newcomm pid", NULL},
    {"new", "task_rename", "$oldcomm $newcomm", NULL},
    {"ftrace", "funcgraph_entry", "func depth", NULL},
    {"ftrace", "funcgraph_exit", "func depth calltime rettime", NULL},
    {"ftrace", "print", "$buf", NULL},
    {"raw_syscalls", "sys_enter", "id", NULL},
    {"raw_syscalls", "sys_exit", "id", NULL},
    {"syscalls", "sys_enter_read", "__syscall_nr", NULL},
    {"syscalls", "sys_exit_read", "__syscall_nr", NULL},
    {"irq", "irq_handler_entry", "irq $name", NULL},
    {"irq", "irq_handler_exit", "irq", NULL},
    {"irq", "softirq_entry", "vec", "\"%s\", __print_symbolic(REC->vec, {1, \"TIMER\"})"},
    {"irq", "softirq_exit", "vec", "\"%s\", __print_symbolic(REC->vec, {1, \"TIMER\"})"},
    {"irq_vectors", "local_timer_entry", "vector", NULL},
    {"irq_vectors", "local_timer_exit", "vector", NULL},
    {"workqueue", "workqueue_execute_start", "work function", NULL},
    {"workqueue", "workqueue_execute_end", "work function", NULL},
    {"power", "cpu_frequency", "state cpu_id", NULL},
    {"power", "cpu_idle", "state cpu_id", NULL},
};

int64_t script_number(struct text word)
{
    static const struct {
        const char *word;
        int64_t value;
    } constants[] = {
        {"", 0},
        {"-", NO_NUMBER},
        {"R", 0},
        {"S", 1},
        {"D", 2},
        {"X", 16},
        {"Z", 32},
        {"I", 128},
        {"R+", 256},
        {"outer", 0x1000},
        {"middle", 0x2000},
        {"inner", 0x3000},
        {"handler", 0x4000},
        {"CLONE_THREAD", 0x10000},
    };
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (text_is(word, constants[i].word))
            return constants[i].value;
    int64_t value = 0;
    if (!text_to_integer(word, &value))
        fail_msg("'%.*s' is no number", TEXT_ARGS(word));
    return value;
}

static struct event_type *parse(const struct script_event *event)
{
    struct buffer format = {0};
    buffer_printf(&format, "name: %s\nID: 1\nformat:\n", event->name);
    unsigned offset = 0;
    for (struct text rest = text_from(event->fields); rest.size;) {
        struct text field = text_split(&rest, ' ');
        bool is_string = field.data[0] == '$';
        unsigned size = is_string ? STRING_SIZE : sizeof(int64_t);
        if (is_string)
            buffer_printf(&format, "\tfield:char %.*s[%u];", TEXT_ARGS(text_skip(field, 1)), size);
        else
            buffer_printf(&format, "\tfield:long %.*s;", TEXT_ARGS(field));
        buffer_printf(&format, "\toffset:%u;\tsize:%u;\tsigned:1;\n", offset, size);
        offset += size;
    }
    if (event->print_format)
        buffer_printf(&format, "\nprint fmt: %s\n", event->print_format);
    struct event_type *type = event_type_parse(text_from(event->system), buffer_text(&format),
                                               (struct abi){ORDER_LITTLE, 8}, &(struct error){0});
    buffer_finish(&format);
    return type;
}

struct event_type *script_event_type(struct text name)
{
    struct text system = text_contains(name, TEXT(":")) ? text_split(&name, ':') : TEXT("");
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (text_is(name, events[i].name) && (!system.size || text_is(system, events[i].system)))
            return parse(&events[i]);
    fail_msg("there is no event '%.*s'", TEXT_ARGS(name));
    return NULL;
}

void script_payload(const struct event_type *type, struct text words, struct buffer *payload)
{
    payload->size = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        struct text word = text_split(&words, ' ');
        if (type->fields[i].kind == FIELD_STRING) {
            assert_true(word.size < STRING_SIZE);
            buffer_add(payload, word);
            buffer_repeat(payload, 0, STRING_SIZE - word.size);
        } else {
            uint64_t value = htole64((uint64_t)script_number(word));
            buffer_add(payload, (struct text){(const char *)&value, sizeof value});
        }
    }
    assert_int_equal(words.size, 0);
}
