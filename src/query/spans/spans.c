#include "query/spans/spans.h"

#include "base/prefetch.h"
#include "query/spans/discovery.h"
#include "query/spans/pairing.h"
#include "query/spans/rule_probe.h"

enum {
    EDGES_TO_GUESS_BY = 1 << 14
};

static void describe_unpaired(struct span_rule *rule, struct event_reader *reader,
                              struct buffer *out)
{
    buffer_printf(out,
                  "%.*s and %.*s are not paired: they do not alternate on a thread, and share ",
                  TEXT_ARGS(rule->begin.source), TEXT_ARGS(rule->end.source));
    discover_shared_fields(rule, reader, out);
    buffer_add_string(out, rule->shared_fields ? "; choose one with --span" : "no integer field");
}

static void describe_paired(const struct span_rule *rule, struct span_counts counts,
                            struct buffer *out)
{
    buffer_printf(out, "%.*s = %.*s..%.*s, ", TEXT_ARGS(rule->name), TEXT_ARGS(rule->begin.source),
                  TEXT_ARGS(rule->end.source));
    if (rule->pairing == PAIR_BY_FIELD)
        buffer_printf(out, "by %.*s", TEXT_ARGS(rule->field));
    else
        buffer_add_string(out, rule->pairing == PAIR_BY_THREAD ? "by thread" : "by what * matches");
    buffer_printf(out, "%s: %s complete, %s unmatched", rule->file ? " (found)" : "",
                  format_count(counts.complete).text, format_count(counts.unmatched).text);
    if (counts.cut)
        buffer_printf(out, ", of which %s are cut short because too many overlap",
                      format_count(counts.cut).text);
}

static void add_facts(struct store_writer *writer, const struct trace_file *file,
                      struct span_rules *rules, const struct span_writer *span_writer,
                      struct event_reader *reader)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        struct span_rule *rule = &rules->list.items[i];
        struct span_counts counts = span_writer_counts(span_writer, file->index, i);
        struct buffer text = {0};
        if (rule->pairing == PAIR_UNCLEAR && rule->file == file)
            describe_unpaired(rule, reader, &text);
        else if (counts.complete || counts.unmatched)
            describe_paired(rule, counts, &text);
        if (text.size) {
            struct fact fact = {writer_string(writer, TEXT("span")),
                                writer_string(writer, buffer_text(&text))};
            array_push(&writer->catalog.facts, fact);
        }
        buffer_finish(&text);
    }
}

/* Of a copy of the rules, which shares their text. */
struct trial {
    _Alignas(CACHE_LINE) struct job job; /* whose progress is read at each edge */
    struct event_reader reader;
    struct span_rules rules;
    const struct losses *losses;
    struct edge_queue
        *edge_queue; /* from the check of a guess to the pairing; NULL if there is no guess */
    enum rule_probe_result result;
};

static void trial_init(struct trial *trial, struct span_order order, const struct losses *losses)
{
    *trial = (struct trial){.losses = losses};
    array_copy(&trial->rules.list, &order.rules->list);
    event_reader_init(&trial->reader, order.trace);
}

static void trial_finish(struct trial *trial)
{
    job_cancel_and_wait(&trial->job);
    event_reader_finish(&trial->reader);
    array_finish(&trial->rules.list);
}

static void rule_probe(struct trial *trial, uint64_t most_edges, struct progress *progress,
                       struct error *error)
{
    trial->result =
        rule_probe_rules((struct rule_probe_order){&trial->rules, &trial->reader, trial->losses,
                                                   most_edges, progress, trial->edge_queue},
                         error);
}

static void rule_probe_all(struct job *job)
{
    struct trial *trial = CONTAINER_OF(job, struct trial, job);
    rule_probe(trial, UINT64_MAX, &job->progress, &(struct error){0});
    edge_queue_end_giving(trial->edge_queue);
}

static bool confirms(struct trial *check, const struct span_rules *guessed)
{
    job_wait(&check->job);
    for (size_t i = 0; i < guessed->list.count; i++)
        if (check->rules.list.items[i].pairing != guessed->list.items[i].pairing ||
            check->rules.list.items[i].unique != guessed->list.items[i].unique)
            return false;
    return check->result == RULE_PROBE_WHOLE;
}

static void pair_all(struct span_order order, struct trial *trial,
                     struct store_writer *const *writers)
{
    struct span_writer *span_writer = span_writer_create(order.trace, &trial->rules, writers);
    struct edges edges;
    edges_init(&edges, &trial->rules, &trial->reader, order.progress, PASS_PAIRING,
               trial->edge_queue);
    pair_edges(&edges, trial->losses, order.files_apart, span_writer);
    edges_finish(&edges);
    array_each(file, &order.trace->files)
        add_facts(writers[file->index], file, &trial->rules, span_writer, &trial->reader);
    span_writer_destroy(span_writer);
}

enum span_writing spans_write(struct span_order order, struct store_writer *const *writers,
                              struct error *error)
{
    struct losses losses;
    struct trial first, check;
    losses_init(&losses, order.trace);
    trial_init(&first, order, &losses);
    trial_init(&check, order, &losses);
    rule_probe(&first, order.may_guess ? EDGES_TO_GUESS_BY : UINT64_MAX, order.progress, error);
    if (first.result == RULE_PROBE_PARTIAL) {
        first.edge_queue = check.edge_queue = edge_queue_create();
        job_start(&check.job, rule_probe_all, NULL);
    }
    if (first.result != RULE_PROBE_FAILED)
        pair_all(order, &first, writers);
    if (first.edge_queue)
        edge_queue_end_taking(first.edge_queue);

    enum span_writing outcome = SPANS_WRITTEN;
    if (progress_cancelled(order.progress)) {
        error_set(error, "cancelled");
        outcome = SPANS_REFUSED;
    } else if (first.result == RULE_PROBE_FAILED) {
        outcome = order.may_guess ? SPANS_MISGUESSED : SPANS_REFUSED;
    } else if (first.result == RULE_PROBE_PARTIAL && !confirms(&check, &first.rules)) {
        outcome = SPANS_MISGUESSED;
    } else {
        memcpy(order.rules->list.items, first.rules.list.items,
               first.rules.list.count * sizeof(struct span_rule));
    }
    trial_finish(&check);
    trial_finish(&first);
    if (first.edge_queue)
        edge_queue_destroy(first.edge_queue);
    losses_finish(&losses);
    return outcome;
}
