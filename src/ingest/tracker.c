#include "ingest/tracker.h"

#include <fnmatch.h>

/* Each is defined in the file of its name, or in that of the one before it in the list. */
extern const struct tracker records_tracker, binder_tracker, expected_frames_tracker, flows_tracker,
    frames_tracker, function_graph_tracker, function_names_tracker, gaps_tracker, gpu_tracker,
    interrupts_tracker, lifecycle_tracker, lttng_tracker, markers_tracker, power_tracker,
    problems_tracker, direct_records_tracker, open_states_tracker, sampled_frames_tracker,
    scheduling_tracker, softirqs_tracker, stacks_tracker, syscalls_tracker, threads_tracker,
    tracks_tracker, user_calls_tracker, wakeups_tracker, workqueues_tracker;

const struct tracker *const trackers[] = {
    &problems_tracker,
    &records_tracker,
    &function_names_tracker,
    &threads_tracker,
    &lttng_tracker, /* whose forks are not the kernel's */
    &lifecycle_tracker,
    &gaps_tracker,
    &tracks_tracker,
    &stacks_tracker,
    &open_states_tracker,
    &scheduling_tracker,
    &wakeups_tracker,
    &function_graph_tracker,
    &user_calls_tracker,
    &syscalls_tracker,
    &interrupts_tracker,
    &softirqs_tracker,
    &workqueues_tracker,
    &markers_tracker,
    &power_tracker,
    &gpu_tracker,
    &binder_tracker,
    &frames_tracker,
    &expected_frames_tracker,
    &flows_tracker,
    &direct_records_tracker,
    &sampled_frames_tracker,
    NULL,
};

static bool bind_fields(struct bound_type *bound, const struct rule *rule)
{
    bound->least_size = 0;
    for (size_t i = 0; i < MAX_RULE_FIELDS; i++) {
        const struct field *field =
            rule->fields[i] ? event_type_field(bound->type, text_from(rule->fields[i])) : NULL;
        if (i < rule->required && (!field || !field_is_integer(field)))
            return false;
        if (i < rule->required)
            bound->least_size = MAX(bound->least_size, (size_t)field->offset + field->size);
        bound->fields[i] = field;
    }
    return true;
}

/* Events that make nothing, but that queries need to know. */
static const struct rule untracked_rules[] = {
    {"*:kernel_stack", .role = EVENT_ROLE_KERNEL_STACK},
    {"*:user_stack", .role = EVENT_ROLE_USER_STACK},
    {"*:sched_process_free", .role = EVENT_ROLE_NONE}, /* its tid is often reused by then */
    {"*:sched_*", NULL, EVENT_ROLE_ABOUT_THREAD, NEEDS_NOTHING, 1, {"pid"}},
    {0},
};

static const struct rule *find_rule(const struct rule *rules, const char *name,
                                    struct bound_type *bound)
{
    for (const struct rule *rule = rules; rule && rule->pattern; rule++)
        if (fnmatch(rule->pattern, name, 0) == 0 && bind_fields(bound, rule))
            return rule;
    return NULL;
}

static void plan_reading(struct bound_type *bound)
{
    for (size_t i = 0; bound->rule && i < MAX_RULE_FIELDS; i++) {
        const struct field *field = bound->fields[i];
        if (bound->rule->fields[i] && fnmatch("*comm", bound->rule->fields[i], 0) == 0)
            bound->comms |= 1U << i;
        if (!field || !field_is_integer(field))
            continue;
        bound->shortcuts[bound->shortcut_count++] = (struct bound_shortcut){field->shortcut, i};
        bound->shortcuts_size =
            MAX(bound->shortcuts_size, field->shortcut.end ? field->shortcut.end : SIZE_MAX);
    }
}

struct bound_type tracker_bind(struct event_type *type)
{
    struct bound_type bound = {.type = type};
    char *name = string_printf("%s:%s", type->system, type->name);
    for (const struct tracker *const *tracker = trackers; *tracker && !bound.rule; tracker++) {
        bound.rule = find_rule((*tracker)->rules, name, &bound);
        bound.meaning.track = (*tracker)->track;
    }
    const struct rule *rule = bound.rule ? bound.rule : find_rule(untracked_rules, name, &bound);
    bound.meaning.role = rule ? rule->role : EVENT_ROLE_NONE;
    plan_reading(&bound);
    free(name);
    return bound;
}
