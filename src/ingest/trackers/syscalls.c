/* System calls, from raw_syscalls or from the events for each call, or both at once. */
#include <inttypes.h>
#include <seccomp.h>

#include "ingest/pipeline/problems.h"
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/stacks.h"
#include "ingest/trackers/threads.h"
#include "ingest/trackers/tracks.h"

enum family {
    FAMILY_RAW,
    FAMILY_NAMED
};

enum step {
    STEP_NONE,
    STEP_ENTER,
    STEP_EXIT
};

/* The last thing that a thread logged, to know the other family's copy of it. */
struct last_step {
    int64_t number;
    enum family family;
    enum step step;
};

struct calling_thread {
    struct last_step last;
    track_id track;
    bool has_track;
};

struct syscalls {
    struct map
        raw_names[2]; /* by number: the native calls, and the 32-bit ones of a 64-bit kernel */
    struct map typed_names; /* by event type */
    ARRAY(struct calling_thread) threads;
};

enum {
    NUMBER,
    OLD_NUMBER
};
enum {
    MAX_REMEMBERED_NAMES = 1 << 16,
    X86_64_EXECVE = 59,
    I386_EXECVE = 11,
    X32_CALL = 0x40000000 /* a bit of the number */
};

/* Numbers differ between architectures, so the trace's own decides. 0 if it is not known. */
static uint32_t seccomp_architecture(const char *machine)
{
    struct text name = text_from(machine ? machine : "");
    if (name.size == 4 && name.data[0] == 'i' && text_is(text_skip(name, 2), "86"))
        return SCMP_ARCH_X86;
    if (text_starts_with(name, "aarch64") || text_is(name, "arm64"))
        return SCMP_ARCH_AARCH64;
    if (text_starts_with(name, "arm"))
        return SCMP_ARCH_ARM;
    return name.size ? seccomp_arch_resolve_name(machine) : 0;
}

static char *name_of_number(struct ingest *ingest, int64_t number, bool is_compat)
{
    uint32_t architecture = seccomp_architecture(ingest->architecture);
    if (architecture == SCMP_ARCH_X86_64 && (is_compat || number & X32_CALL))
        architecture = is_compat ? SCMP_ARCH_X86 : SCMP_ARCH_X32;
    char *known = architecture && number >= 0 && number <= INT32_MAX
                      ? seccomp_syscall_resolve_num_arch(architecture, (int)number)
                      : NULL;
    if (!architecture)
        problems_note(
            ingest, "unknown_architecture",
            "the trace does not name a known architecture, so system calls are shown by number");
    char *name = known ? string_printf("sys_%s", known) : string_printf("sys_%" PRId64, number);
    free(known);
    return name;
}

/* "read" for sys_enter_read, and for LTTng's syscall_exit_read or its older sys_read. */
static const char *call_of_type(const struct event_type *type)
{
    static const char *const prefixes[] = {"sys_enter_", "sys_exit_", "syscall_entry_",
                                           "syscall_exit_", "sys_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *found = strstr(type->name, prefixes[i]);
        if (found)
            return found + strlen(prefixes[i]);
    }
    return type->name;
}

static string_id name_of(struct ingest *ingest, const struct event *event, struct last_step step)
{
    bool raw = step.family == FAMILY_RAW, is_compat = life_of(ingest, event->thread)->is_compat;
    struct map *names =
        raw ? &ingest->syscalls->raw_names[is_compat] : &ingest->syscalls->typed_names;
    uint64_t key = raw ? (uint64_t)step.number : event->type_id;
    string_id id = map_get(names, key);
    if (id == NO_ID) {
        char *name = raw ? name_of_number(ingest, step.number, is_compat)
                         : string_printf("sys_%s", call_of_type(event->type));
        id = writer_string(ingest->writer, text_from(name));
        if (names->count < MAX_REMEMBERED_NAMES)
            map_put(names, key, id);
        free(name);
    }
    return id;
}

/* On x86-64, an exec returns with the number that execve has for the new program, whichever call
 * began it. That is the only sign that a program is a 32-bit one. */
static bool ends_exec(struct ingest *ingest, const struct event *event, int64_t number,
                      const struct open_slice *open)
{
    static const uint64_t calls[2][2] = {{X86_64_EXECVE, 322}, {I386_EXECVE, 358}}; /* execveat */
    struct thread_life *life = life_of(ingest, event->thread);
    bool is_exec = life->is_in_execve;
    life->is_in_execve = false;
    if (number != X86_64_EXECVE && number != I386_EXECVE)
        return is_exec;
    const uint64_t *own = calls[life->is_compat];
    is_exec |= open && (open->key == own[0] || open->key == own[1]) &&
               seccomp_architecture(ingest->architecture) == SCMP_ARCH_X86_64;
    if (is_exec)
        life->is_compat = number == I386_EXECVE;
    return is_exec;
}

static enum event_use take_step(struct ingest *ingest, const struct event *event,
                                enum family family, enum step kind)
{
    struct last_step step = {event_integer(event, event->fields[NUMBER] ? NUMBER : OLD_NUMBER),
                             family, kind};
    array_cover(&ingest->syscalls->threads, event->thread);
    struct calling_thread *caller = &ingest->syscalls->threads.items[event->thread];
    struct last_step *last = &caller->last;
    /* In text, only the raw events have the number. */
    bool same =
        last->number == step.number || last->number == NO_NUMBER || step.number == NO_NUMBER;
    if (last->step == kind && same && last->family != family) {
        last->step = STEP_NONE;
        return EVENT_USED;
    }
    *last = step;

    if (!caller->has_track)
        caller->track = tracks_of_thread(ingest, event->thread, TRACK_SYSCALL);
    caller->has_track = true;
    track_id track = caller->track;
    uint64_t key = step.number == NO_NUMBER ? text_hash(text_from(call_of_type(event->type)))
                                            : (uint64_t)step.number;
    if (kind == STEP_ENTER) {
        life_of(ingest, event->thread)->is_in_execve = false;
        stacks_begin_alone(ingest, track, event, name_of(ingest, event, step), key);
        return EVENT_USED;
    }
    /* sigreturn overwrites its own number with -1, which s390 logs as 32 bits without a sign. */
    bool says_which = step.number != -1 && step.number != UINT32_MAX &&
                      (family == FAMILY_NAMED || step.number != NO_NUMBER);
    const struct open_slice *open = stacks_top(ingest, track);
    if (!says_which && !open)
        return EVENT_TICK;
    if (ends_exec(ingest, event, step.number, open) && open)
        says_which = false;
    if (!stacks_end(ingest, track, says_which ? key : open->key))
        stacks_end_unseen(ingest, track, event, name_of(ingest, event, step),
                          gaps_thread_known_since(ingest, event->thread, event->buffer));
    return EVENT_USED;
}

static enum event_use on_raw_enter(struct ingest *ingest, const struct event *event)
{
    return take_step(ingest, event, FAMILY_RAW, STEP_ENTER);
}

static enum event_use on_raw_exit(struct ingest *ingest, const struct event *event)
{
    return take_step(ingest, event, FAMILY_RAW, STEP_EXIT);
}

static enum event_use on_named_enter(struct ingest *ingest, const struct event *event)
{
    return take_step(ingest, event, FAMILY_NAMED, STEP_ENTER);
}

static enum event_use on_named_exit(struct ingest *ingest, const struct event *event)
{
    return take_step(ingest, event, FAMILY_NAMED, STEP_EXIT);
}

static void init(struct ingest *ingest)
{
    ingest->syscalls = NEW(struct syscalls);
}

static void finish(struct ingest *ingest)
{
    map_finish(&ingest->syscalls->raw_names[false]);
    map_finish(&ingest->syscalls->raw_names[true]);
    map_finish(&ingest->syscalls->typed_names);
    array_finish(&ingest->syscalls->threads);
    free(ingest->syscalls);
}

static const struct rule rules[] = {
    {"*:sys_enter", on_raw_enter, EVENT_ROLE_BEGIN, NEEDS_THREAD, 1, {"id"}},
    {"*:sys_exit", on_raw_exit, EVENT_ROLE_END, NEEDS_THREAD, 1, {"id"}},
    {"syscalls:sys_enter_?*",
     on_named_enter,
     EVENT_ROLE_BEGIN,
     NEEDS_THREAD,
     0,
     {"__syscall_nr", "nr"}},
    {"syscalls:sys_exit_?*",
     on_named_exit,
     EVENT_ROLE_END,
     NEEDS_THREAD,
     0,
     {"__syscall_nr", "nr"}},
    {"*[:_]syscall_entry_unknown", on_raw_enter, EVENT_ROLE_BEGIN, NEEDS_THREAD, 1, {"id"}},
    {"*[:_]syscall_exit_unknown", on_raw_exit, EVENT_ROLE_END, NEEDS_THREAD, 1, {"id"}},
    {"*[:_]syscall_entry_?*", on_named_enter, EVENT_ROLE_BEGIN, NEEDS_THREAD, 0, {0}},
    {"*[:_]syscall_exit_?*", on_named_exit, EVENT_ROLE_END, NEEDS_THREAD, 0, {0}},
    /* Before version 2.6: */
    {"lttng:*sys_unknown", on_raw_enter, EVENT_ROLE_BEGIN, NEEDS_THREAD, 1, {"id"}},
    {"lttng:sys_?*", on_named_enter, EVENT_ROLE_BEGIN, NEEDS_THREAD, 0, {0}},
    {"lttng:compat_sys_?*", on_named_enter, EVENT_ROLE_BEGIN, NEEDS_THREAD, 0, {0}},
    {"lttng:exit_syscall", on_raw_exit, EVENT_ROLE_END, NEEDS_THREAD, 0, {0}},
    {0},
};

const struct tracker syscalls_tracker = {
    .rules = rules, .track = TRACK_SYSCALL, .init = init, .finish = finish};
