#include "query/filter/values.h"

#include <ctype.h>
#include <strings.h>

#include "query/filter/matcher.h"
#include "query/samples.h"

/* The screen checks a filter between two keys, so no more than this many are looked at. */
enum {
    MAX_CHECKED_STRINGS = 1 << 18,
    MAX_CHECKED_EVENTS = 1 << 18
};
enum {
    LABELS_SHOWN = 8
};

/* A filter that is one term with one value. It must not move. */
struct probe {
    const struct trace *trace;
    struct literal value;
    struct term term;
    struct expression root;
    struct filter filter;
    struct matcher matcher;
    struct nearest nearest;
    struct error *error;
    bool gave_up; /* before it had looked at everything */
};

/* A name that does not pass may be the one that was meant. */
static bool name_passes(struct probe *probe, struct text name)
{
    if (text_passes(&probe->matcher.judge.comparer, &probe->term, name))
        return true;
    if (!probe->value.is_number)
        nearest_offer(&probe->nearest, name);
    return false;
}

static bool lack(struct probe *probe, const char *message)
{
    return fail_with_nearest(probe->error, message, &probe->nearest);
}

static bool looks_like_glob(const struct probe *probe)
{
    return probe->term.relation == IS_EQUAL && probe->term.question < ASK_THREAD &&
           strpbrk(probe->value.text.data, "*?[");
}

static bool some_row_passes(struct probe *probe, struct item_lane id, uint32_t limit)
{
    struct lane_matcher lane;
    lane_matcher_init(&lane, &probe->matcher, id);
    struct row_span rows = {0, MIN(lane.in_range.end, limit)};
    return lane_matcher_next(&lane, &rows, FORWARD, &(uint32_t){0});
}

/* Any text may be in a payload, so only one that is probably a mistake is looked for. */
static bool has_text(struct probe *probe)
{
    if (!looks_like_glob(probe) || probe->value.is_quoted)
        return true;
    array_each(file, &probe->trace->files) {
        if (some_row_passes(probe, item_lane_of_events(file), MAX_CHECKED_EVENTS))
            return true;
        probe->gave_up |= file->events.count > MAX_CHECKED_EVENTS;
    }
    return false;
}

/* A label may be several words in a row, such as "D|K" or "R+". */
static bool is_made_of(struct text label, const struct label_words *words)
{
    bool *reached = NEW_ARRAY(bool, label.size + 1);
    reached[0] = true;
    for (size_t at = 0; at < label.size; at++)
        array_each(word, words)
            if (reached[at] && word->size && word->size <= label.size - at &&
                memcmp(label.data + at, word->data, word->size) == 0)
                reached[at + word->size] = true;
    bool whole = reached[label.size];
    free(reached);
    return whole;
}

/* `examples` gets the first few labels, if it is empty. */
static bool may_be_label(struct probe *probe, const struct event_type *type,
                         const struct field *field, struct buffer *examples)
{
    struct label_words words = {0};
    /* Bits that have no name are printed in hexadecimal. */
    bool possible = !print_list_label_words(type, field, &words) ||
                    is_made_of(probe->value.text, &words) ||
                    (words.count && text_contains(probe->value.text, TEXT("0x")));
    size_t wanted = examples->size ? 0 : LABELS_SHOWN;
    array_each(word, &words) {
        if (!word->size || !isalnum((unsigned char)word->data[0]))
            continue;
        nearest_offer(&probe->nearest, *word);
        if (wanted) {
            buffer_printf(examples, "%s%.*s", examples->size ? ", " : "", TEXT_ARGS(*word));
            wanted--;
        }
    }
    array_finish(&words);
    return possible;
}

/* Whether some field of the name could be the text. */
static bool may_be_text(struct probe *probe, struct buffer *labels)
{
    bool has_field = false;
    array_each(file, &probe->trace->files) {
        const struct term_in_file *own = judge_fields(&probe->matcher.judge, &probe->term, file);
        for (type_id id = 0; id < own->fields.count; id++) {
            const struct field *field = own->fields.items[id];
            if (field && (!field_is_integer(field) ||
                          may_be_label(probe, event_reader_type(&probe->matcher.events, file, id),
                                       field, labels)))
                return has_text(probe);
            has_field |= field != NULL;
        }
    }
    return !has_field && probe->term.question == ASK_FIELD; /* a span's key */
}

static bool has_field_value(struct probe *probe)
{
    const struct term *term = &probe->term;
    if (term->relation != IS_EQUAL || probe->value.is_real || probe->value.is_number ||
        number_parse(probe->value.text, &(struct number){0}))
        return true;
    struct buffer labels = {0};
    const char *name = term->name.data, *typed = probe->value.text.data;
    bool possible = may_be_text(probe, &labels);
    if (!possible && probe->nearest.best.size)
        error_set(probe->error, "%s has no label '%s'; did you mean %.*s?", name, typed,
                  TEXT_ARGS(probe->nearest.best));
    else if (!possible && labels.size)
        error_set(probe->error, "%s has no label '%s'; its labels include %s", name, typed,
                  buffer_string(&labels));
    else if (!possible)
        error_set(probe->error, "%s is a number, not '%s'", name, typed);
    buffer_finish(&labels);
    return possible;
}

/* The strings hold more than names, so this errs toward yes. */
static bool has_name(struct probe *probe)
{
    array_each(file, &probe->trace->files) {
        uint32_t count = store_string_count(file->store);
        probe->gave_up = count > MAX_CHECKED_STRINGS;
        if (probe->gave_up)
            return !looks_like_glob(probe) || probe->value.is_quoted;
        struct string_cursor strings = string_cursor_on(file->store);
        bool has_stacks = probe->term.question == ASK_UNDER && file_samples(file).count;
        for (string_id id = 0; id < count; id++) {
            struct text text = string_cursor_read(&strings, id);
            if (name_passes(probe, text))
                return true;
            while (has_stacks && text.size)
                if (text_passes(&probe->matcher.judge.comparer, &probe->term,
                                stack_take_leaf(&text)))
                    return true;
        }
    }
    return lack(probe, "nothing in this trace is named");
}

static bool has_event(struct probe *probe)
{
    array_each(file, &probe->trace->files)
        for (type_id id = 0; id < file->store->catalog.types.count; id++)
            if (name_passes(probe, file_type_name(file, id)))
                return true;
    return lack(probe, "this trace has no event");
}

/* The kernel's letters, and the words that people use for them. */
static const struct {
    const char *name, *word;
} states[] = {
    {"Running", "run"}, {"R", "runnable"}, {"R+", "preempted"},      {"S", "sleeping"},
    {"S", "sleep"},     {"D", "blocked"},  {"D", "uninterruptible"}, {"I", "idle"},
    {"T", "stopped"},   {"t", "traced"},   {"P", "parked"},          {"Z", "zombie"},
    {"X", "dead"},
};

/* That no thread was in a state is an answer, provided that there is such a state. */
static bool has_state(struct probe *probe)
{
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (text_passes(&probe->matcher.judge.comparer, &probe->term, text_from(states[i].name)))
            return true;
    for (thread_id part = 0; part < probe->trace->threads.part_count; part++)
        for (lane_number lane = LANE_RUNNING; lane < THREAD_LANES; lane++)
            if (some_row_passes(probe, (struct item_lane){ITEM_STATE, part, lane}, UINT32_MAX))
                return true;
    const char *typed = probe->value.text.data;
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (strcasecmp(typed, states[i].name) == 0 || strcasecmp(typed, states[i].word) == 0)
            return FAIL(probe->error, "there is no state '%s'; did you mean %s?", typed,
                        states[i].name);
    return FAIL(probe->error,
                "there is no state '%s'; the usual ones are Running, R, R+, S, D and I", typed);
}

static bool has_track_type(struct probe *probe)
{
    bool held[TRACK_TYPES] = {0};
    array_each(track, &probe->trace->tracks)
        held[track->type] = true;
    const char *absent = NULL;
    for (enum track_type type = 0; type < TRACK_TYPES; type++) {
        if (!name_passes(probe, text_from(track_type_name(type))))
            continue;
        if (held[type])
            return true;
        absent = track_type_name(type);
    }
    return absent ? FAIL(probe->error, "this trace has no %s track", absent)
                  : lack(probe, "there is no type of track");
}

static bool has_cpu(struct probe *probe)
{
    cpu_id last = 0;
    array_each(cpu, &probe->trace->cpus) {
        if (number_passes(&probe->term, signed_number(cpu->number)))
            return true;
        last = MAX(last, cpu->number);
    }
    return probe->trace->cpus.count
               ? FAIL(probe->error, "this trace has CPUs 0 to %u, and no CPU %s%s", last,
                      probe->term.relation == IS_EQUAL ? "" : "beyond ", probe->value.text.data)
               : FAIL(probe->error, "this trace records no CPUs");
}

static bool has_machine(struct probe *probe)
{
    array_each(file, &probe->trace->files)
        if (matcher_file(&probe->matcher, file) == TRUTH_YES)
            return true;
    struct buffer names = {0};
    for (machine_index id = 0; id < probe->trace->machines.count; id++)
        buffer_printf(&names, "%s%u %s", id ? ", " : "", id + 1,
                      probe->trace->machines.items[id].name.data);
    error_set(probe->error, "this trace has no such machine as '%s'; it has %s",
              probe->value.text.data, buffer_string(&names));
    buffer_finish(&names);
    return false;
}

static bool some_owner_passes(struct probe *probe)
{
    for (thread_id id = 0; id < probe->trace->threads.count; id++)
        if (matcher_thread(&probe->matcher, id) != TRUTH_NO)
            return true;
    for (process_id id = 0; id < probe->trace->processes.count; id++)
        if (matcher_process(&probe->matcher, id) != TRUTH_NO)
            return true;
    return false;
}

static bool has_id(struct probe *probe)
{
    return some_owner_passes(probe) ||
           FAIL(probe->error, "this trace has no such %s as %s; 'ttv threads' lists them",
                question_names[probe->term.question], probe->value.text.data);
}

static bool has_cgroup(struct probe *probe)
{
    if (some_cgroup_passes(&probe->matcher.judge, &probe->term, &probe->nearest))
        return true;
    return probe->nearest.best.size
               ? lack(probe, "this trace has no cgroup")
               : FAIL(probe->error,
                      "this trace has no cgroup '%s'; 'ttv stats --by cgroup' lists them",
                      probe->value.text.data);
}

static bool has_thread(struct probe *probe)
{
    if (some_owner_passes(probe))
        return true;
    bool is_thread = false;
    array_each(thread, &probe->trace->threads)
        is_thread |= number_passes(&probe->term, signed_number(thread->tid)) ||
                     name_passes(probe, thread->name);
    if (probe->term.question != ASK_PROCESS)
        return lack(probe, "this trace has no thread");
    return is_thread
               ? FAIL(probe->error,
                      "'%s' is a thread, not a process: use -t, or thread=", probe->value.text.data)
               : lack(probe, "this trace has no process");
}

/* NULL where any value will do. */
static bool (*const tests[QUESTIONS])(struct probe *probe) = {
    [ASK_FIELD] = has_field_value, [ASK_PRIO] = has_field_value, [ASK_NAME] = has_name,
    [ASK_UNDER] = has_name,        [ASK_EVENT] = has_event,      [ASK_TEXT] = has_text,
    [ASK_STATE] = has_state,       [ASK_TRACK] = has_track_type, [ASK_CPU] = has_cpu,
    [ASK_MACHINE] = has_machine,   [ASK_PID] = has_id,           [ASK_TID] = has_id,
    [ASK_UTID] = has_id,           [ASK_UID] = has_id,           [ASK_CGROUP] = has_cgroup,
    [ASK_COMM] = has_thread,       [ASK_THREAD] = has_thread,    [ASK_PROCESS] = has_thread,
};

bool trace_has_value(struct trace *trace, const struct term *term, const struct literal *value,
                     struct error *error)
{
    if (!tests[term->question])
        return true;
    struct probe probe = {trace, *value, *term, .nearest.typed = value->text, .error = error};
    probe.value.next = NULL;
    probe.term.values = &probe.value;
    probe.term.negated = probe.term.prefer_field = false;
    probe.term.index = 0;
    probe.term.next = NULL;
    probe.root = (struct expression){.kind = NODE_TERM, .term = &probe.term};
    probe.filter = (struct filter){.root = &probe.root, .terms = &probe.term, .term_count = 1};

    matcher_init(&probe.matcher, (struct scope){trace, &probe.filter, ALL_TIME}, MATCH_FILTER,
                 NULL);
    bool found = tests[term->question](&probe);
    if (!found && looks_like_glob(&probe))
        error_set(error, "= takes '%s' letter for letter; did you mean %s%s%s?%s", value->text.data,
                  term->name.data, term->negated ? "!~" : "~", value->text.data,
                  probe.gave_up ? " If not, put it in quotes" : "");
    found = !matcher_failed(&probe.matcher, error) && found;
    matcher_finish(&probe.matcher);
    return found;
}
