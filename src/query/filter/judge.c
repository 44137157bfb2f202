#include "query/filter/judge.h"

#include "query/calls.h"

void judge_init(struct judge *judge, const struct filter *filter, enum match_mode mode,
                struct event_reader *events)
{
    *judge = (struct judge){.trace = events->trace,
                            .filter = filter,
                            .mode = mode,
                            .events = events,
                            .terms = NEW_ARRAY(struct term_state, filter->term_count)};
    for (size_t i = 0; i < filter->term_count; i++)
        judge->terms[i].files = NEW_ARRAY(struct term_in_file, judge->trace->files.count);
}

void judge_finish(struct judge *judge)
{
    for (struct term_state *state = judge->terms; state < judge->terms + judge->filter->term_count;
         state++) {
        for (size_t i = 0; i < judge->trace->files.count; i++) {
            free(state->files[i].strings);
            array_finish(&state->files[i].fields);
        }
        for (size_t i = 0; state->canopies && i < judge->trace->tracks.count; i++)
            array_finish(&state->canopies[i].list);
        free(state->files);
        free(state->threads);
        free(state->canopies);
    }
    free(judge->terms);
    comparer_finish(&judge->comparer);
    buffer_finish(&judge->text);
}

const struct term_in_file *judge_strings(struct judge *judge, const struct term *term,
                                         const struct trace_file *file)
{
    struct term_in_file *own = &judge->terms[term->index].files[file->index];
    if (own->strings)
        return own;
    struct string_cursor strings = string_cursor_on(file->store);
    uint32_t count = store_string_count(file->store);
    bool *is_format = NEW_ARRAY(bool, count);
    array_each(type, &file->store->catalog.types)
        is_format[MIN(type->format, count - 1)] = true;
    own->strings = NEW_ARRAY(bool, count);
    for (string_id id = 0; id < count; id++) {
        own->strings[id] =
            !is_format[id] && text_passes(&judge->comparer, term, string_cursor_read(&strings, id));
        if (own->strings[id])
            tag_set_add(&own->string_tags, id);
    }
    own->string_count = count;
    free(is_format);
    return own;
}

struct trace_event subject_event(const struct subject *subject)
{
    const struct event_row *row = &subject->row.event;
    return (struct trace_event){subject->file,
                                subject->index,
                                nanos_sub(row->ts, row->lag),
                                file_thread(subject->file, row->thread),
                                subject->cpu,
                                *row};
}

enum truth subject_is_slice(struct judge *judge, struct subject *subject)
{
    if (subject->lane.kind == ITEM_SLICE) {
        subject->slice = (struct slice){subject->lane.owner, subject->lane.number, subject->index,
                                        subject->row.slice};
        return TRUTH_YES;
    }
    if (subject->lane.kind != ITEM_EVENT || judge->mode == MATCH_SEARCH)
        return subject->lane.kind == ITEM_NONE ? TRUTH_MAYBE : TRUTH_NO;
    if (subject->has_slice == TRUTH_MAYBE && (subject->known & KNOWN_ROW)) {
        struct trace_event event = subject_event(subject);
        subject->has_slice = truth_of(event_find_slice(judge->events, &event, &subject->slice));
    }
    if (subject->has_slice == TRUTH_MAYBE && (subject->known & KNOWN_TAG) &&
        !type_makes_slices(file_type(subject->file, subject->row.event.type)))
        return TRUTH_NO;
    return subject->has_slice;
}

static enum truth ask_string(struct judge *judge, const struct term *term,
                             const struct subject *subject, int64_t string)
{
    const struct term_in_file *own = judge_strings(judge, term, subject->file);
    return truth_of((uint64_t)string < own->string_count && own->strings[string]);
}

static enum truth ask_tag(struct judge *judge, const struct term *term,
                          const struct subject *subject)
{
    if (!(subject->known & KNOWN_TAG))
        return TRUTH_MAYBE;
    int64_t tag = subject->row.interval.tag;
    const struct catalog *catalog = &subject->file->store->catalog;
    if (subject->lane.kind == ITEM_EVENT)
        tag = (uint64_t)tag < catalog->types.count ? catalog->types.items[tag].name : 0;
    return ask_string(judge, term, subject, tag);
}

static bool has_name(const struct subject *subject)
{
    return subject->lane.kind != ITEM_STATE && subject->lane.kind != ITEM_RUN;
}

static bool is_event_or_sample(const struct subject *subject)
{
    return subject->lane.kind == ITEM_EVENT || subject->lane.kind == ITEM_SAMPLE;
}

/* An event answers to its own name, and to that of its slice or of its sample's leaf. */
static enum truth ask_name(struct judge *judge, const struct term *term, struct subject *subject)
{
    if (subject->lane.kind == ITEM_VALUE)
        return truth_of(text_passes(&judge->comparer, term,
                                    judge->trace->tracks.items[subject->lane.owner].name));
    enum truth own = has_name(subject) ? ask_tag(judge, term, subject) : TRUTH_NO;
    if (own != TRUTH_NO || !is_event_or_sample(subject))
        return own;
    enum truth by_leaf = ask_sample_leaf(judge, term, subject);
    if (by_leaf != TRUTH_NO)
        return by_leaf;
    const struct type_entry *type = file_type(subject->file, subject->row.event.type);
    if (type->is_drawn && !type->ends_ready_made) /* it has its slice's name already */
        return TRUTH_NO;
    enum truth is_slice = subject_is_slice(judge, subject);
    return is_slice == TRUTH_YES ? ask_string(judge, term, subject, subject->slice.row.name)
                                 : is_slice;
}

static enum truth ask_word(struct judge *judge, const struct term *term, struct subject *subject)
{
    enum truth by_thread = judge->mode == MATCH_FILTER || !has_name(subject)
                               ? ask_thread_name(judge, term, subject)
                               : TRUTH_NO;
    enum truth by_name = by_thread == TRUTH_YES ? TRUTH_YES : ask_name(judge, term, subject);
    return MAX(by_thread, by_name);
}

static enum truth ask_event(struct judge *judge, const struct term *term,
                            const struct subject *subject)
{
    if (!is_event_or_sample(subject))
        return subject->lane.kind == ITEM_NONE ? TRUTH_MAYBE : TRUTH_NO;
    return term_truth(term, ask_tag(judge, term, subject));
}

static enum truth ask_text(struct judge *judge, const struct term *term,
                           const struct subject *subject)
{
    if (subject->lane.kind != ITEM_EVENT || !(subject->known & KNOWN_ROW))
        return subject->lane.kind == ITEM_EVENT || subject->lane.kind == ITEM_NONE ? TRUTH_MAYBE
                                                                                   : TRUTH_NO;
    struct trace_event event = subject_event(subject);
    judge->text.size = 0;
    event_print(judge->events, &event, &judge->text);
    return term_truth(term,
                      truth_of(text_passes(&judge->comparer, term, buffer_text(&judge->text))));
}

static enum truth ask_dur(struct judge *judge, const struct term *term, struct subject *subject)
{
    enum truth has_dur = has_name(subject) ? subject_is_slice(judge, subject) : TRUTH_YES;
    if (has_dur != TRUTH_YES || !(subject->known & KNOWN_ROW))
        return MIN(has_dur, TRUTH_MAYBE);
    nanos dur = has_name(subject) ? subject->slice.row.dur : subject->row.interval.dur;
    return term_truth(term, truth_of(number_passes(term, signed_number(dur))));
}

static enum truth ask_state(struct judge *judge, const struct term *term,
                            const struct subject *subject)
{
    bool is_state = subject->lane.kind == ITEM_STATE;
    if (subject->lane.kind == ITEM_RUN || (is_state && subject->lane.number == LANE_RUNNING))
        return term_truth(term, truth_of(text_passes(&judge->comparer, term, TEXT("Running"))));
    if (!is_state)
        return subject->lane.kind == ITEM_NONE ? TRUTH_MAYBE : TRUTH_NO;
    if (!(subject->known & KNOWN_TAG) && subject->lane.number == LANE_RUNNABLE &&
        !text_passes(&judge->comparer, term, TEXT("R")) &&
        !text_passes(&judge->comparer, term, TEXT("R+")))
        return term_truth(term, TRUTH_NO);
    return term_truth(term, ask_tag(judge, term, subject));
}

/* A wait has the priority of the run that ends it. Any other state has that of the thread's latest
 * run, itself included. */
static int64_t state_priority(const struct trace *trace, struct item_lane lane,
                              const struct state_row *state)
{
    const struct trace_file *file = item_lane_file(trace, lane);
    struct state_row run = *state;
    if (lane.number == LANE_RUNNABLE && !(state->edges & END_UNKNOWN)) {
        run.start = nanos_add(state->start, state->dur);
    } else if (lane.number != LANE_RUNNING) {
        struct lane running = thread_lane(trace, lane.owner, LANE_RUNNING);
        uint32_t next = lane_first_starting(&running, nanos_add(state->start, 1));
        if (next == 0)
            return NO_PRIORITY;
        run = lane_row(&running, next - 1).state;
    }
    cpu_index cpu = file_cpu(file, run.cpu);
    if (cpu == NO_ID)
        return NO_PRIORITY;
    struct lane_cursor runs = {.lane = file_lane(file, cpu_lanes_in(trace, cpu, file), LANE_BUSY)};
    for (uint32_t i = lane_first_reaching(&runs.lane, run.start);
         i < runs.lane.count && lane_value(&runs, i, COLUMN_KEY) <= run.start; i++)
        if (lane_value(&runs, i, COLUMN_TAG) == trace->threads.items[lane.owner].in_store)
            return lane_value(&runs, i, COLUMN(sched_row, priority));
    return NO_PRIORITY;
}

static enum truth ask_prio(struct judge *judge, const struct term *term, struct subject *subject)
{
    if (has_name(subject))
        return ask_field(judge, term, subject);
    if (!(subject->known & KNOWN_ROW))
        return TRUTH_MAYBE;
    int64_t priority = subject->lane.kind == ITEM_RUN
                           ? subject->row.sched.priority
                           : state_priority(judge->trace, subject->lane, &subject->row.state);
    return priority == NO_PRIORITY
               ? TRUTH_NO
               : term_truth(term, truth_of(number_passes(term, signed_number(priority))));
}

static enum truth ask_track(struct judge *judge, const struct term *term, struct subject *subject)
{
    enum truth on_track =
        subject->lane.kind == ITEM_VALUE ? TRUTH_YES : subject_is_slice(judge, subject);
    if (on_track != TRUTH_YES)
        return on_track;
    const struct trace_track *track =
        &judge->trace->tracks
             .items[subject->lane.kind == ITEM_EVENT ? subject->slice.track : subject->lane.owner];
    return term_truth(term, truth_of(text_passes(&judge->comparer, term,
                                                 text_from(track_type_name(track->type)))));
}

/* A thread's slice is on the CPU where it began. */
static enum truth ask_cpu(struct judge *judge, const struct term *term,
                          const struct subject *subject)
{
    cpu_index cpu = subject->cpu;
    if (!(subject->known & (KNOWN_CPU | KNOWN_ROW)))
        return TRUTH_MAYBE;
    if (!(subject->known & KNOWN_CPU) && subject->lane.kind == ITEM_SLICE &&
        subject->row.slice.event >= 0) {
        struct lane_cursor *events = &judge->events->files[subject->file->index].cursor;
        cpu = subject->row.slice.event < events->lane.count
                  ? file_cpu(subject->file, lane_value(events, (uint32_t)subject->row.slice.event,
                                                       COLUMN(event_row, cpu)))
                  : NO_ID;
    }
    return cpu == NO_ID
               ? TRUTH_NO
               : term_truth(term, truth_of(number_passes(
                                      term, signed_number(judge->trace->cpus.items[cpu].number))));
}

/* Machines are counted from 1, in the order of their files on the command line. */
static enum truth ask_machine(struct judge *judge, const struct term *term,
                              const struct subject *subject)
{
    return term_truth(
        term, truth_of(number_passes(term, signed_number(subject->file->machine + 1)) ||
                       text_passes(&judge->comparer, term, file_machine_name(subject->file))));
}

/* Whether an event's own field answers in place of the built-in meaning. */
static enum truth field_wins(struct judge *judge, const struct term *term,
                             const struct subject *subject)
{
    if (!term->prefer_field ||
        (subject->lane.kind != ITEM_EVENT && subject->lane.kind != ITEM_NONE))
        return TRUTH_NO;
    if (!(subject->known & KNOWN_TAG))
        return TRUTH_MAYBE;
    const struct term_in_file *own = judge_fields(judge, term, subject->file);
    return truth_of((uint64_t)subject->row.event.type < own->fields.count &&
                    own->fields.items[subject->row.event.type]);
}

static enum truth judge_term(struct judge *judge, const struct term *term, struct subject *subject)
{
    enum truth by_field = field_wins(judge, term, subject);
    if (by_field == TRUTH_MAYBE)
        return TRUTH_MAYBE;
    switch (by_field == TRUTH_YES ? ASK_FIELD : term->question) {
    case ASK_WORD:
        return ask_word(judge, term, subject);
    case ASK_FIELD:
        return ask_field(judge, term, subject);
    case ASK_NAME:
        return has_name(subject) ? term_truth(term, ask_name(judge, term, subject)) : TRUTH_NO;
    case ASK_EVENT:
        return ask_event(judge, term, subject);
    case ASK_TEXT:
        return ask_text(judge, term, subject);
    case ASK_DUR:
        return ask_dur(judge, term, subject);
    case ASK_STATE:
        return ask_state(judge, term, subject);
    case ASK_UNDER:
        return ask_under(judge, term, subject);
    case ASK_TRACK:
        return ask_track(judge, term, subject);
    case ASK_PRIO:
        return ask_prio(judge, term, subject);
    case ASK_CPU:
        return ask_cpu(judge, term, subject);
    case ASK_MACHINE:
        return judge->ignores_machines ? TRUTH_MAYBE : ask_machine(judge, term, subject);
    default:
        return ask_thread(judge, term, subject);
    }
}

enum truth judge_expression(struct judge *judge, const struct expression *node,
                            struct subject *subject)
{
    if (node->kind == NODE_TERM)
        return judge_term(judge, node->term, subject);
    if (node->kind == NODE_NOT)
        return TRUTH_YES - judge_expression(judge, node->first, subject);
    enum truth deciding = truth_of(node->kind == NODE_ANY), result = TRUTH_YES - deciding;
    for (const struct expression *operand = node->first; operand && result != deciding;
         operand = operand->next) {
        enum truth truth = judge_expression(judge, operand, subject);
        result = node->kind == NODE_ANY ? MAX(result, truth) : MIN(result, truth);
    }
    return result;
}
