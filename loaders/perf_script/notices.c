#include "loaders/perf_script/notices.h"

/* "(219:219)" or "219/219", where `rest` goes on. */
static bool take_ids(struct text *rest, char between, char after, struct moment *moment)
{
    return text_to_integer(text_split(rest, between), &moment->pid) &&
           text_to_integer(text_split(rest, after), &moment->tid);
}

/* "FORK(219:219):(217:217)" */
static bool emit_life(struct thread_records *thread_records, struct text text, nanos ts)
{
    struct moment thread = {.ts = ts, .cpu = NO_ID}, parent = thread;
    bool is_fork = text_is(text_split(&text, '('), "FORK");
    if (!take_ids(&text, ':', ')', &thread))
        return false;
    text_split(&text, '(');
    if (!take_ids(&text, ':', ')', &parent))
        return false;
    if (is_fork)
        emit_fork(thread_records, parent, thread.pid, thread.tid);
    else
        emit_exit(thread_records, thread);
    return true;
}

/* "COMM exec: sh:217/217" */
static bool emit_comm(struct thread_records *thread_records, struct text text, nanos ts)
{
    struct moment thread = {.ts = ts, .cpu = NO_ID};
    text_split(&text, ':');
    const char *colon = text.size ? memrchr(text.data, ':', text.size) : NULL;
    if (!colon)
        return false;
    struct text name = {text.data, (size_t)(colon - text.data)},
                ids = text_skip(text, name.size + 1);
    if (!take_ids(&ids, '/', ' ', &thread))
        return false;
    emit_name(thread_records, thread, text_skip(name, 1));
    return true;
}

bool notice_emit(struct thread_records *thread_records, const struct heading *heading, nanos since)
{
    struct text text = text_skip(text_trim(heading->rest), strlen("PERF_RECORD_"));
    struct moment moment = heading->moment;
    nanos ts = moment.ts > 0 ? moment.ts : NO_TIME; /* perf's own records have time 0 */
    if (text_starts_with(text, "FORK") || text_starts_with(text, "EXIT"))
        return emit_life(thread_records, text, ts);
    if (text_starts_with(text, "COMM"))
        return emit_comm(thread_records, text, ts);
    if (text_starts_with(text, "SWITCH")) {
        emit_sighting(thread_records, moment, heading->name);
        emit_switch(thread_records, moment,
                    !text_contains(text, TEXT(" OUT"))      ? SWITCH_IN
                    : text_contains(text, TEXT(" preempt")) ? SWITCH_PREEMPTED
                                                            : SWITCH_OUT);
    } else if (text_starts_with(text, "LOST lost ")) {
        int64_t count;
        if (!text_to_integer(text_skip(text, strlen("LOST lost ")), &count) || count < 0)
            return false;
        emit_loss(thread_records, moment, since, count);
    }
    return true;
}

void preamble_add(struct preamble *preamble, struct text comment)
{
    static const char *const facts[][2] = {
        {"os release", "kernel"}, {"arch", "architecture"}, {"perf version", "perf version"},
        {"cpudesc", "processor"}, {"cmdline", "command"},
    };
    struct text key = text_trim(text_skip(text_split(&comment, ':'), 1)),
                value = text_trim(comment);
    for (unsigned i = 0; i < COUNT_OF(facts); i++) {
        if (text_is(key, facts[i][0]) && value.size && !(preamble->facts_added >> i & 1)) {
            preamble->sink->add_fact(preamble->sink, facts[i][1], value);
            preamble->facts_added |= 1U << i;
        }
    }
    struct buffer *kept = text_is(key, "hostname")  ? &preamble->host
                          : text_is(key, "arch")    ? &preamble->architecture
                          : text_is(key, "clockid") ? &preamble->clock
                                                    : NULL;
    if (!kept || kept->size)
        return;
    value = text_split(&value, ' '); /* "monotonic (1)" */
    buffer_add(kept, kept == &preamble->clock && text_is(value, "boottime") ? TEXT("boot") : value);
    preamble_describe(preamble);
}

void preamble_describe(const struct preamble *preamble)
{
    preamble->sink->describe(
        preamble->sink,
        &(struct recording){
            .format = "perf script",
            .clock = preamble->clock.size ? buffer_text(&preamble->clock) : TEXT("perf"),
            .host = buffer_text(&preamble->host),
            .architecture = buffer_text(&preamble->architecture),
        });
}

void preamble_finish(struct preamble *preamble)
{
    buffer_finish(&preamble->host);
    buffer_finish(&preamble->architecture);
    buffer_finish(&preamble->clock);
}
