/* Random filters on a random trace: each short cut must give the rows that plain testing gives. */
#include "query/search/seek.h"
#include "support/script.h"
#include "support/script_events.h"

enum {
    CPUS = 2,
    THREADS = 5,
    STEPS = 6000,
    DEEPEST = 3,
    FILTERS = 250
};

struct simulation {
    struct dice dice;
    struct buffer script;
    int now;
    uint32_t running[CPUS]; /* tids */
    int depths[THREADS + 1], call_times[THREADS + 1][DEEPEST];
    uint32_t functions[THREADS + 1][DEEPEST];
};

static void begin_line(struct simulation *run, uint32_t cpu)
{
    buffer_printf(&run->script, "%d %u %u ", run->now, cpu, run->running[cpu]);
}

static void switch_thread(struct simulation *run, uint32_t cpu)
{
    uint32_t previous = run->running[cpu], next = 1 + dice_roll(&run->dice, THREADS);
    if (next == run->running[0] || next == run->running[1])
        return;
    begin_line(run, cpu);
    buffer_printf(&run->script, "sched_waking t%u %u %u\n", next, next, cpu);
    begin_line(run, cpu);
    buffer_printf(&run->script, "sched_switch t%u %u %u t%u %u 120 %u\n", previous, previous,
                  dice_roll(&run->dice, 3), next, next, 98 + next);
    run->running[cpu] = next;
}

/* The functions in use drift, so that blocks differ in what they hold. */
static void call_or_return(struct simulation *run, uint32_t cpu, int step)
{
    uint32_t tid = run->running[cpu];
    int *depth = &run->depths[tid];
    begin_line(run, cpu);
    if (*depth == 0 || (*depth < DEEPEST && dice_roll(&run->dice, 2))) {
        run->call_times[tid][*depth] = run->now;
        run->functions[tid][*depth] = 0xa0 + (uint32_t)step / 1000 + dice_roll(&run->dice, 2);
        buffer_printf(&run->script, "funcgraph_entry %u %d\n", run->functions[tid][*depth], *depth);
        ++*depth;
    } else {
        --*depth;
        buffer_printf(&run->script, "funcgraph_exit %u %d %d %d\n", run->functions[tid][*depth],
                      *depth, run->call_times[tid][*depth], run->now);
    }
}

static void add_other_event(struct simulation *run, uint32_t cpu)
{
    static const char *const events[] = {
        "print B|1|frame", "print E",          "print C|1|level|3",        "tick -4",
        "tick 7",          "sys_enter_read 0", "sys_exit_read 0",          "softirq_entry 1",
        "softirq_exit 1",  "cpu_idle 1 0",     "irq_handler_entry 5 disk", "irq_handler_exit 5"};
    begin_line(run, cpu);
    buffer_printf(&run->script, "%s\n", events[dice_roll(&run->dice, COUNT_OF(events))]);
}

static struct indexed random_trace(void)
{
    struct simulation run = {.dice = {7}, .now = 1000, .running = {1, 2}};
    for (int step = 0; step < STEPS; step++) {
        uint32_t cpu = dice_roll(&run.dice, CPUS), kind = dice_roll(&run.dice, 100);
        run.now += (int)dice_roll(&run.dice, step % 1500 ? 20 : 20000);
        if (kind < 10)
            switch_thread(&run, cpu);
        else if (kind < 90 || step / 500 % 2)
            call_or_return(&run, cpu, step);
        else
            add_other_event(&run, cpu);
    }
    struct indexed indexed = play(buffer_string(&run.script));
    buffer_finish(&run.script);
    return indexed;
}

static void add_random_filter(struct dice *dice, int depth, struct buffer *out)
{
    static const char *const terms[] = {"a1",
                                        "t3",
                                        "frame",
                                        "/a[45]$/",
                                        "name=0xa6",
                                        "name!=0xa2",
                                        "name~sys_*",
                                        "name=level",
                                        "event=tick",
                                        "event~sched_*",
                                        "event!=print",
                                        "value<0",
                                        "next_prio<100",
                                        "prev_state=D",
                                        "irq=5",
                                        "text~*7*",
                                        "dur>2us",
                                        "dur<=10ns",
                                        "dur=20ns-40ns",
                                        "dur!=0",
                                        "state=D",
                                        "state!=Running",
                                        "under=0xa3",
                                        "under!=frame",
                                        "track=funcgraph",
                                        "track!=irq",
                                        "cpu=1",
                                        "machine=1",
                                        "pid=2",
                                        "tid=1,4",
                                        "tid!=3",
                                        "comm~t[12]",
                                        "thread=t5",
                                        "process=1"};
    uint32_t kind = depth ? dice_roll(dice, 6) : 0;
    if (kind < 2) {
        buffer_add_string(out, terms[dice_roll(dice, COUNT_OF(terms))]);
        return;
    }
    buffer_add_string(out, kind == 2 ? "not (" : "(");
    add_random_filter(dice, depth - 1, out);
    if (kind > 2) {
        buffer_add_string(out, kind == 3 ? " or " : " ");
        add_random_filter(dice, depth - 1, out);
    }
    buffer_add_char(out, ')');
}

static struct filter *random_filter(struct dice *dice)
{
    struct buffer source = {0};
    add_random_filter(dice, 3, &source);
    struct filter *filter = filter_parse(buffer_text(&source), &(struct error){0}, &(size_t){0});
    assert_non_null(filter);
    buffer_finish(&source);
    return filter;
}

/* Returns how many rows match. */
static uint32_t compare_lane(struct matcher *plain, struct matcher *skipping, struct item_lane id,
                             enum direction direction)
{
    struct lane_matcher slow, fast;
    lane_matcher_init(&slow, plain, id);
    lane_matcher_init(&fast, skipping, id);
    uint32_t count = slow.cursor.lane.count, matching = 0, found;
    struct row_span rows = {0, count};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = direction == FORWARD ? i : count - 1 - i;
        if (!lane_matcher_test(&slow, row))
            continue;
        if (!lane_matcher_next(&fast, &rows, direction, &found) || found != row)
            fail_msg("%s: row %u of kind %d", plain->eval.filter->source.data, row, id.kind);
        matching++;
    }
    if (lane_matcher_next(&fast, &rows, direction, &found))
        fail_msg("%s: extra row %u of kind %d", plain->eval.filter->source.data, found, id.kind);
    return matching;
}

/* Returns how many rows match. */
static int64_t compare_all_lanes(struct match_request request, enum direction direction)
{
    struct matcher plain, skipping;
    matcher_init(&plain, (struct scope){request.trace, request.filter, ALL_TIME}, request.mode,
                 NULL);
    matcher_init(&skipping, (struct scope){request.trace, request.filter, ALL_TIME}, request.mode,
                 NULL);
    plain.skips = false;
    struct matches *matches = matches_create(request);
    assert_true(matches_run(matches));
    int64_t total = 0;
    array_each(id, &matches->index.lanes) {
        uint32_t matching = compare_lane(&plain, &skipping, *id, direction);
        matching = match_request_covers(&request, *id) ? matching : 0;
        assert_int_equal(matches_in(matches, *id)->count, matching);
        assert_int_equal(
            matches_any(matches, *id,
                        (struct row_span){0, item_lane_open(request.trace, *id).count}),
            truth_of(matching));
        total += matching;
    }
    assert_int_equal(matches->count, total);
    matches_destroy(matches);
    matcher_finish(&plain);
    matcher_finish(&skipping);
    return total;
}

TEST(skipping_selects_the_same_rows)
{
    struct indexed indexed = random_trace();
    struct dice dice = {11};
    int with_rows = 0;
    for (int round = 0; round < FILTERS; round++) {
        struct filter *filter = random_filter(&dice);
        for (enum match_mode mode = MATCH_FILTER; mode <= MATCH_SEARCH; mode++)
            with_rows +=
                compare_all_lanes((struct match_request){indexed.trace, filter, NULL, mode},
                                  round % 2 ? FORWARD : BACKWARD) > 0;
        filter_release(filter);
    }
    assert_true(with_rows > FILTERS);
    indexed_finish(&indexed);
}

static struct item step_from(const struct matches *matches, struct item from,
                             enum direction direction, bool *wrapped)
{
    struct seek seek = {.matches = matches, .from = from, .direction = direction};
    seek_start(&seek, NULL);
    job_wait(&seek.job);
    *wrapped = seek.wrapped;
    return seek.found;
}

/* `known` guides the steps, and may not have been run; `counted` has. */
static void walk_hits(const struct matches *known, const struct matches *counted,
                      enum direction direction)
{
    struct item hit = {.range = {direction == FORWARD ? NANOS_MIN : NANOS_MAX}}, first = {0};
    bool wrapped;
    for (int64_t i = 0; i < counted->count; i++) {
        hit = step_from(known, hit, direction, &wrapped);
        first = i ? first : hit;
        assert_false(wrapped);
        assert_int_equal(matches_position(counted, &hit),
                         direction == FORWARD ? i + 1 : counted->count - i);
    }
    hit = step_from(known, hit, direction, &wrapped);
    assert_true(wrapped && items_equal(&hit, &first));
}

static struct filter *parse(const char *source)
{
    return filter_parse(text_from(source), &(struct error){0}, &(size_t){0});
}

TEST(stepping_visits_each_hit_once_in_order_and_wraps)
{
    struct indexed indexed = random_trace();
    struct match_request request = {trace_retain(indexed.trace),
                                    parse("name=0xa6 or state=D or value<0"), parse("tid=1,2"),
                                    MATCH_SEARCH};
    struct matches *counted = matches_create(request), *unscanned = matches_create(request);
    assert_true(matches_run(counted));
    assert_true(counted->count > 50);
    for (enum direction direction = BACKWARD; direction <= FORWARD; direction += 2) {
        walk_hits(counted, counted, direction);
        walk_hits(unscanned, counted, direction);
    }
    matches_destroy(counted);
    matches_destroy(unscanned);
    match_request_finish(&request);
    indexed_finish(&indexed);
}

TEST(a_search_finds_a_slice_once_and_knows_the_longest)
{
    struct indexed indexed = play("100 0 1 print B|1|frame\n110 0 1 print E\n"
                                  "120 0 1 print B|1|frame\n150 0 1 print E\n");
    struct match_request request = {trace_retain(indexed.trace), parse("frame"), NULL,
                                    MATCH_SEARCH};
    struct matches *matches = matches_create(request);
    assert_true(matches_run(matches));
    assert_int_equal(matches->count, 2);
    assert_int_equal(matches->longest.range.start, 120);
    matches_destroy(matches);
    match_request_finish(&request);
    indexed_finish(&indexed);
}

TEST(a_thread_with_only_events_is_noted_when_all_events_match)
{
    struct indexed indexed = play("100 0 1 tick 1\n");
    struct match_request request = {trace_retain(indexed.trace), parse("not state=D"), NULL,
                                    MATCH_FILTER};
    struct matches *matches = matches_create(request);
    assert_true(matches_run(matches));
    assert_true(matches->threads[script_number(
        text_from(indexed_rows(&indexed, "SELECT utid FROM thread WHERE tid = 1")))]);
    matches_destroy(matches);
    match_request_finish(&request);
    indexed_finish(&indexed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_selects_the_same_rows),
        cmocka_unit_test(stepping_visits_each_hit_once_in_order_and_wraps),
        cmocka_unit_test(a_search_finds_a_slice_once_and_knows_the_longest),
        cmocka_unit_test(a_thread_with_only_events_is_noted_when_all_events_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
