#include "analysis/why.h"

#include "analysis/names.h"
#include "analysis/why/states.h"
#include "analysis/why/story.h"
#include "base/safe_text.h"

static struct topic topic_of(const struct story *story, const char *kind, const struct item *state)
{
    cpu_index cpu = file_cpu(item_lane_file(story->trace, state->lane),
                             item_row(story->trace, state).state.cpu);
    return (struct topic){kind, state->range.start, range_length(state->range), state->lane.owner,
                          cpu};
}

static void say_length(struct story *story, const struct item *state)
{
    bool complete = item_row(story->trace, state).state.edges == EDGES_KNOWN;
    say_duration(story, complete ? " for " : " for at least ", range_length(state->range));
}

/* Ends a sentence that has its subject. */
static void tell_sleep(struct story *story, const struct item *sleep)
{
    struct text letters = item_name(story->trace, sleep);
    say(story, " was %s (%.*s)", name_state(letters), TEXT_ARGS(letters));
    say_length(story, sleep);
    say_call(story, sleep->lane.owner, sleep->range.start);
    end_sentence(
        story, topic_of(story, sleep->lane.number == LANE_BLOCKED ? "blocked" : "sleeping", sleep));
    tell_calls(story, sleep);
}

static void tell_missing_end(struct story *story)
{
    say(story, "Its end is not in the trace: the recording stopped first, or events are missing");
    end_sentence(story, GENERAL_TOPIC("note"));
}

static bool lacks_end(const struct story *story, const struct item *state)
{
    return item_row(story->trace, state).state.edges & END_UNKNOWN;
}

static void explain_sleep(struct story *story, const struct item *sleep)
{
    say_thread(story, "", sleep->lane.owner, sleep->range.start);
    tell_sleep(story, sleep);
    struct item wakeup = wakeup_ending(story->trace, sleep);
    if (item_exists(&wakeup)) {
        tell_wakers(story, &wakeup);
        say(story, "Once woken, it was ");
        tell_rivals(story, &wakeup);
    } else if (lacks_end(story, sleep)) {
        tell_missing_end(story);
    } else {
        story->lacks[LACKS_WAKEUPS] = true;
    }
}

static void explain_runnable(struct story *story, const struct item *wait)
{
    say_thread(story, "", wait->lane.owner, wait->range.start);
    say(story, " was ");
    tell_rivals(story, wait);
    if (lacks_end(story, wait))
        tell_missing_end(story);
    if (!state_is_wakeup(story->trace, wait)) {
        say(story, "It had not slept: it lost the CPU to preemption or by yielding");
        say_call(story, wait->lane.owner, wait->range.start);
        end_sentence(story, topic_of(story, "preempted", wait));
        return;
    }
    struct item sleep = sleep_ended_by(story->trace, wait);
    if (item_exists(&sleep)) {
        say(story, "Before the wait it");
        tell_sleep(story, &sleep);
    }
    tell_wakers(story, wait);
}

static void explain_running(struct story *story, const struct item *run, nanos time)
{
    struct topic topic = topic_of(story, "running", run);
    say_thread(story, "", run->lane.owner, time);
    say_cpu(story, " was running then, on ", topic.cpu);
    say(story, ",");
    say_length(story, run);
    say(story, " from %s", format_time(run->range.start, story->trace->unit).text);
    end_sentence(story, topic);
}

static void explain_absence(struct story *story, thread_id id, nanos time)
{
    const struct trace_thread *thread = &story->trace->threads.items[id];
    enum time_unit unit = story->trace->unit;
    bool scheduled = thread_has_scheduling(story->trace, id);
    say_thread(story, "", id, time);
    if (time < thread->start)
        say(story, " did not exist until %s", format_time(thread->start, unit).text);
    else if (thread->end != NO_TIME && time >= thread->end)
        say(story, " had ended at %s", format_time(thread->end, unit).text);
    else if (thread->idle_cpu != NO_ID)
        say(story, " is an idle thread, which runs only when nothing else can");
    else if (scheduled)
        say(story, " has no known state then: it had not been seen yet, or events are missing");
    else
        say(story, " has no known state: the trace holds no context switches");
    end_sentence(story, (struct topic){"unknown", time, NO_TIME, id, NO_ID});
    story->lacks[LACKS_SWITCHES] = !scheduled;
}

static void explain(struct story *story, const struct item *state, nanos time)
{
    if (state_is_asleep(state))
        explain_sleep(story, state);
    else if (state->lane.number == LANE_RUNNABLE)
        explain_runnable(story, state);
    else
        explain_running(story, state, time);
}

struct table explain_moment(struct event_reader *reader, thread_id thread, nanos time)
{
    struct story story = story_begin(reader);
    struct item state = state_at(reader->trace, thread, time);
    if (item_exists(&state))
        explain(&story, &state, time);
    else
        explain_absence(&story, thread, time);
    return story_end(&story);
}

void add_sentences(const struct table *explanation, struct buffer *out)
{
    for (size_t row = 0; row < explanation->row_count; row++) {
        safe_text_add(out, table_row(explanation, row)[WHY_SENTENCE].text, KEEP_NO_CONTROLS);
        buffer_add_char(out, '\n');
    }
}

void explain_state(struct event_reader *reader, const struct item *state, struct buffer *out)
{
    if (state->lane.kind != ITEM_STATE || state->lane.number == LANE_RUNNING)
        return;
    struct story story = story_begin(reader);
    explain(&story, state, state->range.start);
    struct table explanation = story_end(&story);
    add_sentences(&explanation, out);
    table_finish(&explanation);
}
