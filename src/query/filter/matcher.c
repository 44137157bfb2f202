#include "query/filter/matcher.h"

#include "base/bisect.h"
#include "query/calls.h"
#include "query/flows.h"
#include "query/samples.h"
#include "store/measure.h"

void matcher_init(struct matcher *matcher, struct scope scope, enum match_mode mode,
                  struct progress *progress)
{
    *matcher = (struct matcher){.eval = {.trace = scope.trace},
                                .range = scope.range,
                                .progress = progress,
                                .types = NEW_ARRAY(struct type_plan *, scope.trace->files.count),
                                .skips = true};
    event_reader_init(&matcher->events, scope.trace);
    if (scope.filter)
        eval_init(&matcher->eval, scope.filter, mode, &matcher->events);
}

void matcher_finish(struct matcher *matcher)
{
    for (size_t i = 0; i < matcher->eval.trace->files.count; i++)
        free(matcher->types[i]);
    free(matcher->types);
    free(matcher->threads);
    array_finish(&matcher->lives);
    if (matcher->eval.filter)
        eval_finish(&matcher->eval);
    event_reader_finish(&matcher->events);
}

bool matcher_failed(const struct matcher *matcher, struct error *error)
{
    return comparer_failed(&matcher->eval.comparer, error);
}

bool matcher_is_stopped(const struct matcher *matcher)
{
    progress_yield(matcher->progress);
    return progress_cancelled(matcher->progress) || matcher->eval.comparer.ran_away;
}

bool matcher_end(struct matcher *matcher, struct error *error)
{
    bool failed = matcher_failed(matcher, error);
    matcher_finish(matcher);
    return !failed && (!progress_cancelled(matcher->progress) || FAIL(error, "cancelled"));
}

static enum truth eval_subject(struct matcher *matcher, struct subject *subject)
{
    return matcher->eval.filter
               ? eval_expression(&matcher->eval, matcher->eval.filter->root, subject)
               : TRUTH_YES;
}

enum truth matcher_file(struct matcher *matcher, const struct trace_file *file)
{
    struct subject subject = blank_subject(file, (struct item_lane){0});
    return eval_subject(matcher, &subject);
}

enum truth matcher_process(struct matcher *matcher, process_id process)
{
    struct subject subject =
        blank_subject(trace_process(matcher->eval.trace, process)->file, (struct item_lane){0});
    subject.known = KNOWN_THREAD;
    subject.process = process;
    return eval_subject(matcher, &subject);
}

enum truth matcher_unknown_thread(struct matcher *matcher, const struct trace_file *file)
{
    struct subject subject = blank_subject(file, (struct item_lane){0});
    subject.known = KNOWN_THREAD;
    return eval_subject(matcher, &subject);
}

enum truth matcher_thread(struct matcher *matcher, thread_id thread)
{
    struct subject subject =
        blank_subject(trace_thread(matcher->eval.trace, thread)->file, (struct item_lane){0});
    subject.known = KNOWN_THREAD;
    subject.thread = thread;
    return eval_subject(matcher, &subject);
}

enum truth matcher_cpu(struct matcher *matcher, cpu_index cpu)
{
    struct subject subject =
        blank_subject(matcher->eval.trace->cpus.items[cpu].file, (struct item_lane){0});
    subject.known = KNOWN_CPU;
    subject.cpu = cpu;
    return eval_subject(matcher, &subject);
}

static struct subject subject_of_lane(const struct trace *trace, struct item_lane lane)
{
    struct subject subject = blank_subject(item_lane_file(trace, lane), lane);
    if (lane.kind == ITEM_SLICE || lane.kind == ITEM_VALUE) {
        const struct trace_track *track = trace_track(trace, lane.owner);
        subject.known =
            KNOWN_THREAD | (track->cpu != NO_ID || lane.kind == ITEM_VALUE ? KNOWN_CPU : 0);
        subject.thread = track->thread == NO_ID ? track->writer : track->thread;
        subject.process = track->process;
        subject.cpu = track->cpu;
    } else if (lane.kind == ITEM_STATE || lane.kind == ITEM_FRAME) {
        subject.known = KNOWN_THREAD;
        subject.thread = trace_thread(trace, lane.owner)->whole;
    } else if (lane.kind == ITEM_RUN) {
        subject.known = KNOWN_CPU;
        subject.cpu = trace->cpus.items[lane.owner].whole;
    }
    return subject;
}

static bool may_choose_threads(const struct filter *filter)
{
    for (const struct term *term = filter->terms; term; term = term->next)
        if (term_key(term)->scope == OF_THREAD || term->key == FILTER_KEY_WORD)
            return true;
    return false;
}

/* Keeping a thread also keeps the scheduling events that name it. */
static void find_named_threads(struct matcher *matcher, const struct trace_file *file, type_id id,
                               struct type_plan *plan)
{
    if (!may_choose_threads(matcher->eval.filter))
        return;
    enum event_role role = file_type_role(file, id);
    bool names_thread = role == EVENT_ROLE_SWITCH || role == EVENT_ROLE_WAKEUP ||
                        role == EVENT_ROLE_FORK || role == EVENT_ROLE_ABOUT_THREAD;
    const struct event_type *type =
        names_thread ? event_reader_type(&matcher->events, file, id) : NULL;
    if (!type)
        return;
    bool is_switch = event_type_field(type, TEXT("next_pid")); /* or a wake-up tracer's wakeup */
    plan->named[0] = event_type_field(type, is_switch ? TEXT("next_pid") : TEXT("pid"));
    plan->named[1] = event_type_field(type, is_switch ? TEXT("prev_pid") : TEXT("child_pid"));
    if (event_type_field(type, TEXT("child_tid"))) /* in LTTng, child_pid is its process */
        plan->named[1] = event_type_field(type, TEXT("child_tid"));
}

static bool searches_slices(const struct matcher *matcher)
{
    return matcher->eval.mode == MATCH_SEARCH &&
           (filter_searches(matcher->eval.filter) & IN_SLICES);
}

static const struct type_plan *type_plans(struct matcher *matcher, const struct trace_file *file)
{
    if (matcher->types[file->index])
        return matcher->types[file->index];
    struct type_plan *plans = matcher->types[file->index] =
        NEW_ARRAY(struct type_plan, file->store->catalog.types.count);
    for (type_id id = 0; id < file->store->catalog.types.count; id++) {
        struct subject subject = blank_subject(file, item_lane_of_events(file));
        subject.known = KNOWN_TAG;
        subject.row.event.type = id;
        plans[id].truth = eval_subject(matcher, &subject);
        plans[id].yields_to_slice = searches_slices(matcher) &&
                                    type_makes_slices(file_type(file, id)) &&
                                    call_step_of_type(file, id) == CALL_NONE;
        find_named_threads(matcher, file, id, &plans[id]);
    }
    return plans;
}

static struct row_needs needs_of_term(struct eval *eval, const struct term *term,
                                      const struct subject *subject)
{
    struct row_needs needs = {ALL_TAGS, 0};
    bool slice = subject->lane.kind == ITEM_SLICE;
    bool by_name =
        term->key == FILTER_KEY_NAME ||
        (term->key == FILTER_KEY_WORD && slice &&
         (eval->mode == MATCH_SEARCH ? !slices_have_values(eval, term, subject)
                                     : eval_thread_name(eval, term, subject) == TRUTH_NO));
    if (!term->negated &&
        (slice ? by_name : subject->lane.kind == ITEM_STATE && term->key == FILTER_KEY_STATE))
        needs.tags = eval_strings(eval, term, subject->file)->string_tags;
    bool bounded_below =
        term->relation == IS_ABOVE || term->relation == IS_AT_LEAST || term->relation == IS_EQUAL;
    if (term->key == FILTER_KEY_DUR && !term->negated && bounded_below && !term->values->next)
        needs.least_dur = (nanos)term->values->low.bits;
    return needs;
}

/* What a row must have to pass this part of the expression. */
static struct row_needs needs_of(struct eval *eval, const struct filter_node *node,
                                 struct subject *subject)
{
    enum truth truth = eval_expression(eval, node, subject);
    if (truth == TRUTH_NO)
        return (struct row_needs){{{0}}, NANOS_MAX};
    if (truth == TRUTH_YES || node->kind == NODE_NOT)
        return (struct row_needs){ALL_TAGS, 0};
    if (node->kind == NODE_TERM)
        return needs_of_term(eval, node->term, subject);
    struct row_needs all = needs_of(eval, node->first, subject);
    for (const struct filter_node *operand = node->first->next; operand; operand = operand->next) {
        struct row_needs one = needs_of(eval, operand, subject);
        for (size_t i = 0; i < COUNT_OF(all.tags.words); i++)
            all.tags.words[i] = node->kind == NODE_ALL ? all.tags.words[i] & one.tags.words[i]
                                                       : all.tags.words[i] | one.tags.words[i];
        all.least_dur = node->kind == NODE_ALL ? MAX(all.least_dur, one.least_dur)
                                               : MIN(all.least_dur, one.least_dur);
    }
    return all;
}

static struct tag_set possible_types(struct matcher *matcher, const struct trace_file *file)
{
    struct tag_set tags = {{0}};
    for (type_id id = 0; id < file->store->catalog.types.count; id++)
        if (type_plans(matcher, file)[id].truth != TRUTH_NO)
            tag_set_add(&tags, id);
    return tags;
}

static enum truth truth_of_lane(struct matcher *matcher, struct subject *lane)
{
    const bool *withheld = matcher->eval.filter ? matcher->eval.filter->withheld : NULL;
    if (withheld && (lane->lane.kind == ITEM_SLICE || lane->lane.kind == ITEM_VALUE) &&
        withheld[lane->lane.owner])
        return TRUTH_NO;
    bool needs_rows = lane->lane.kind == ITEM_SAMPLE || lane->lane.kind == ITEM_FLOW;
    if (!matcher->skips || (lane->lane.kind == ITEM_FLOW && !range_is_all(matcher->range)))
        return TRUTH_MAYBE;
    enum truth truth = needs_rows ? matcher_file(matcher, lane->file) : eval_subject(matcher, lane);
    return lane->lane.kind == ITEM_EVENT && searches_slices(matcher) ? MIN(truth, TRUTH_MAYBE)
                                                                     : truth;
}

void lane_matcher_init(struct lane_matcher *lane, struct matcher *matcher, struct item_lane id)
{
    const struct trace *trace = matcher->eval.trace;
    *lane = (struct lane_matcher){matcher,
                                  {.lane = item_lane_open(trace, id)},
                                  subject_of_lane(trace, id),
                                  .needs = {ALL_TAGS, 0}};
    lane->in_range = range_is_all(matcher->range)
                         ? (struct row_span){0, lane->cursor.lane.count}
                         : lane_rows_in(&lane->cursor.lane, matcher->range);
    lane->truth = truth_of_lane(matcher, &lane->subject);
    if (lane->truth != TRUTH_MAYBE || !matcher->skips)
        return;
    if (id.kind == ITEM_EVENT) {
        lane->needs.tags = possible_types(matcher, lane->subject.file);
    } else if (shape_is_interval(lane->cursor.lane.shape)) {
        lane->needs = needs_of(&matcher->eval, matcher->eval.filter->root, &lane->subject);
    }
}

void lane_matcher_need_tags(struct lane_matcher *lane, struct tag_set tags)
{
    for (size_t i = 0; i < COUNT_OF(tags.words); i++)
        lane->needs.tags.words[i] &= tags.words[i];
}

static int compare_lives(const void *left, const void *right)
{
    const struct life_entry *a = left, *b = right;
    return a->machine != b->machine ? COMPARE(a->machine, b->machine)
           : a->tid != b->tid       ? COMPARE(a->tid, b->tid)
                                    : COMPARE(a->start, b->start);
}

thread_id matcher_life_at(struct matcher *matcher, struct life_entry wanted)
{
    const struct trace *trace = matcher->eval.trace;
    if (matcher->lives.count == 0) {
        for (thread_id id = 0; id < trace->threads.count; id++) {
            const struct trace_thread *thread = trace_thread(trace, id);
            array_push(&matcher->lives,
                       (struct life_entry){thread->file->machine, thread->tid, thread->start, id});
        }
        array_sort(&matcher->lives, compare_lives);
    }
    size_t after = partition_point(i, matcher->lives.count,
                                   compare_lives(&matcher->lives.items[i], &wanted) <= 0);
    const struct life_entry *life = after ? &matcher->lives.items[after - 1] : NULL;
    return life && life->machine == wanted.machine && life->tid == wanted.tid ? life->thread
                                                                              : NO_ID;
}

static bool passes_as_named_thread(struct matcher *matcher, struct subject *subject,
                                   const struct field *field)
{
    struct trace_event event = subject_event(subject);
    int64_t tid = field ? field_integer_or(field, event_payload(&matcher->events, &event), 0) : 0;
    subject->thread = tid ? matcher_life_at(matcher, (struct life_entry){subject->file->machine,
                                                                         tid, event.row.ts, NO_ID})
                          : NO_ID;
    return subject->thread != NO_ID && eval_subject(matcher, subject) == TRUTH_YES;
}

static enum truth truth_of_thread(struct matcher *matcher, thread_id thread)
{
    if (thread == NO_ID)
        return TRUTH_MAYBE;
    if (!matcher->threads)
        matcher->threads = NEW_ARRAY(uint8_t, matcher->eval.trace->threads.count);
    if (!matcher->threads[thread])
        matcher->threads[thread] = (uint8_t)(1 + matcher_thread(matcher, thread));
    return (enum truth)(matcher->threads[thread] - 1);
}

static bool test_event(struct lane_matcher *lane, uint32_t index)
{
    struct matcher *matcher = lane->matcher;
    struct subject *subject = &lane->subject;
    uint64_t type = (uint64_t)lane_value(&lane->cursor, index, COLUMN_TAG);
    if (type >= subject->file->store->catalog.types.count)
        return false;
    const struct type_plan *plan = &type_plans(matcher, subject->file)[type];
    if (plan->truth != TRUTH_MAYBE && matcher->skips)
        return plan->truth == TRUTH_YES;
    subject->thread =
        file_thread(subject->file, lane_value(&lane->cursor, index, COLUMN(event_row, thread)));
    enum truth by_thread = matcher->skips ? truth_of_thread(matcher, subject->thread) : TRUTH_MAYBE;
    if (by_thread == TRUTH_YES || (by_thread == TRUTH_NO && !plan->named[0] && !plan->named[1]))
        return by_thread == TRUTH_YES;
    subject->row = lane_cursor_row(&lane->cursor, index);
    subject->cpu = file_cpu(subject->file, subject->row.event.cpu);
    subject->process = event_threadless_process(subject->file, index, &subject->row.event);
    subject->known = KNOWN_THREAD | KNOWN_CPU | KNOWN_TAG | KNOWN_ROW;
    subject->has_slice = TRUTH_MAYBE;
    return eval_subject(matcher, subject) == TRUTH_YES ||
           passes_as_named_thread(matcher, subject, plan->named[0]) ||
           passes_as_named_thread(matcher, subject, plan->named[1]);
}

static bool is_found_as_slice(struct lane_matcher *lane, event_id id)
{
    struct matcher *matcher = lane->matcher;
    const struct trace_file *file = lane->subject.file;
    if (matcher->eval.mode != MATCH_SEARCH ||
        !type_plans(matcher, file)[lane_value(&lane->cursor, id, COLUMN_TAG)].yields_to_slice)
        return false;
    struct trace_event event = event_read(&matcher->events, file, id);
    struct slice slice;
    if (!event_find_slice(&matcher->events, &event, &slice))
        return false;
    struct lane_matcher slices;
    lane_matcher_init(&slices, matcher, item_of_slice(&slice).lane);
    return lane_matcher_test(&slices, slice.index);
}

/* Its stack is its own thread's, so it is not kept for another thread that its event names. */
static bool test_sample(struct lane_matcher *lane, uint32_t index)
{
    const struct trace_file *file = lane->subject.file;
    struct subject subject = lane->subject;
    subject.row = lane_cursor_row(&lane->cursor, index);
    subject.known = KNOWN_THREAD | KNOWN_CPU | KNOWN_TAG | KNOWN_ROW;
    subject.thread = file_thread(file, subject.row.sample.thread);
    subject.process = file_process(file, subject.row.sample.process);
    subject.cpu = file_cpu(file, subject.row.sample.cpu);
    struct lane_cursor *events = &lane->matcher->events.files[file->index].cursor;
    if ((uint64_t)subject.row.sample.event_id < events->lane.count) {
        subject.lane = item_lane_of_events(file);
        subject.index = (event_id)subject.row.sample.event_id;
        subject.row = lane_cursor_row(events, subject.index);
    }
    return eval_subject(lane->matcher, &subject) == TRUTH_YES;
}

static bool test_flow_end(struct lane_matcher *lane, uint32_t index, enum direction end)
{
    struct slice slice;
    if (!flow_end_slice(lane->matcher->eval.trace, lane->subject.file,
                        lane_cursor_row(&lane->cursor, index).flow, end, &slice))
        return false;
    struct lane_matcher slices;
    lane_matcher_init(&slices, lane->matcher, item_of_slice(&slice).lane);
    return lane_matcher_test(&slices, slice.index);
}

bool lane_matcher_test(struct lane_matcher *lane, uint32_t index)
{
    struct subject *subject = &lane->subject;
    if (index < lane->in_range.first || index >= lane->in_range.end)
        return false;
    if (lane->truth != TRUTH_MAYBE)
        return lane->truth == TRUTH_YES;
    subject->index = index;
    if (subject->lane.kind == ITEM_EVENT)
        return test_event(lane, index) && !is_found_as_slice(lane, index);
    if (subject->lane.kind == ITEM_SAMPLE)
        return test_sample(lane, index);
    if (subject->lane.kind == ITEM_FLOW)
        return test_flow_end(lane, index, BACKWARD) && test_flow_end(lane, index, FORWARD);
    struct tag_set own = {{0}};
    tag_set_add(&own, (uint64_t)lane_value(&lane->cursor, index, COLUMN_TAG));
    if (!tag_sets_meet(own, lane->needs.tags) ||
        (lane->needs.least_dur > 0 &&
         lane_value(&lane->cursor, index, COLUMN_DUR) < lane->needs.least_dur))
        return false;

    subject->row = lane_cursor_row(&lane->cursor, index);
    subject->known |= KNOWN_THREAD | KNOWN_TAG | KNOWN_ROW;
    if (subject->lane.kind == ITEM_RUN)
        subject->thread = file_thread(subject->file, subject->row.sched.thread);
    if (subject->lane.kind == ITEM_STATE)
        subject->cpu = file_cpu(subject->file, subject->row.state.cpu);
    return eval_subject(lane->matcher, subject) == TRUTH_YES;
}

bool lane_matcher_next(struct lane_matcher *lane, struct row_span *rows, enum direction direction,
                       uint32_t *index)
{
    while (rows->first < rows->end && lane->truth != TRUTH_NO) {
        *index = direction == FORWARD ? rows->first : rows->end - 1;
        if (*index < lane->block.first || *index >= lane->block.end) {
            if (matcher_is_stopped(lane->matcher) ||
                !lane_next_block_with(&lane->cursor.lane, *rows, direction, lane->needs,
                                      &lane->block))
                break;
            *index = direction == FORWARD ? lane->block.first : lane->block.end - 1;
        }
        *rows = direction == FORWARD ? (struct row_span){*index + 1, rows->end}
                                     : (struct row_span){rows->first, *index};
        if (lane_matcher_test(lane, *index))
            return true;
    }
    *rows = (struct row_span){0, 0};
    return false;
}

nanos matcher_time_in(struct matcher *matcher, struct item_lane id)
{
    struct lane_matcher lane;
    lane_matcher_init(&lane, matcher, id);
    if (lane.truth == TRUTH_YES)
        return lane_measure(&lane.cursor.lane, matcher->range).covered;
    nanos total = 0;
    struct row_span rows = lane.in_range;
    for (uint32_t i; lane_matcher_next(&lane, &rows, FORWARD, &i);) {
        union row row = lane_cursor_row(&lane.cursor, i);
        total = nanos_add(
            total, range_length(range_intersect(interval_range(&row.interval), matcher->range)));
    }
    return total;
}
