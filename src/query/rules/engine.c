#include "query/rules/engine.h"

#include "base/prefetch.h"
#include "query/rules/edge_queue.h"
#include "query/rules/rule_probe.h"
#include "query/spans/discovery.h"
#include "query/spans/pairing.h"

enum {
    EDGES_TO_GUESS_BY = 1 << 14
};

static struct text event_name(const struct track_rule *rule, enum side side)
{
    const struct rule_event *event = rule_first_event(rule, side);
    return event ? event->pattern.source : TEXT("");
}

static void describe_unpaired(struct track_rule *rule, struct event_reader *reader,
                              struct buffer *out)
{
    buffer_printf(out,
                  "%.*s and %.*s are not paired: they do not alternate on a thread, and share ",
                  TEXT_ARGS(event_name(rule, SIDE_BEGIN)), TEXT_ARGS(event_name(rule, SIDE_END)));
    discover_shared_fields(rule, reader, out);
    buffer_add_string(out, rule->shared_fields ? "; choose one with --span" : "no integer field");
}

static void describe_pairing(const struct track_rule *rule, struct buffer *out)
{
    if (rule->pairing != PAIR_BY_FIELD) {
        buffer_add_string(out, rule->pairing == PAIR_BY_THREAD  ? "thread"
                               : rule->pairing == PAIR_BY_STARS ? "what * matches"
                                                                : "its duration");
        return;
    }
    buffer_add_string(out, rule->within_thread ? "thread and " : "");
    for (size_t i = 0; i < rule->key_count; i++) {
        field_slot begin = rule->keys[SIDE_BEGIN][i], end = rule->keys[SIDE_END][i];
        buffer_printf(out, "%s%.*s", i ? "," : "", TEXT_ARGS(rule_field_name(rule, begin)));
        if (end != begin)
            buffer_printf(out, "=%.*s", TEXT_ARGS(rule_field_name(rule, end)));
    }
}

static void describe_paired(const struct track_rule *rule, struct rule_counts counts,
                            struct buffer *out)
{
    buffer_printf(out, "%.*s = %.*s..%.*s, by ", TEXT_ARGS(rule->name),
                  TEXT_ARGS(event_name(rule, SIDE_BEGIN)), TEXT_ARGS(event_name(rule, SIDE_END)));
    describe_pairing(rule, out);
    buffer_printf(out, "%s: %s complete, %s unmatched",
                  rule->origin == RULE_FOUND      ? " (found)"
                  : rule->origin == RULE_BUILT_IN ? " (built in)"
                                                  : "",
                  format_count(counts.complete).text, format_count(counts.unmatched).text);
    if (counts.cut)
        buffer_printf(out, ", of which %s are cut short because too many overlap",
                      format_count(counts.cut).text);
}

static void add_fact(struct store_writer *writer, const char *name, struct text value)
{
    struct fact fact = {writer_string(writer, text_from(name)), writer_string(writer, value)};
    array_push(&writer->catalog.facts, fact);
}

void rules_note_crowding(const struct track_rule *rule, struct rule_counts counts,
                         struct store_writer *writer)
{
    if (!counts.crowded)
        return;
    char *text =
        string_printf("%s %.*s: there may be at most %s tracks, so %s rows are left out or "
                      "share one",
                      rule_kind_name(rule->kind), TEXT_ARGS(rule->name),
                      format_count(MAX_NAMED_TRACKS).text, format_count(counts.crowded).text);
    add_fact(writer, RULE_COMPLAINT, text_from(text));
    free(text);
}

/* Of a copy of the rules. */
struct trial {
    _Alignas(CACHE_LINE) struct job job; /* whose progress is read at each edge */
    struct event_reader reader;
    struct track_rules rules;
    struct rule_probe_order probe;
    struct buffer complaints;
    enum rule_probe_result result;
};

static void add_facts(struct store_writer *writer, const struct trace_file *file,
                      struct trial *trial, const struct track_writer *track_writer)
{
    struct buffer text = {0};
    for (size_t i = 0; i < trial->rules.count; i++) {
        struct track_rule *rule = &trial->rules.items[i];
        struct rule_counts counts = track_writer_counts(track_writer, file->index, i);
        text.size = 0;
        if (rule->pairing == PAIR_UNCLEAR && rule->file == file)
            describe_unpaired(rule, &trial->reader, &text);
        else if (rule->kind == RULE_PLOT && counts.complete)
            buffer_printf(&text, "%.*s%s: %s value%s", TEXT_ARGS(rule->name),
                          rule->origin == RULE_BUILT_IN ? " (built in)" : "",
                          format_count(counts.complete).text, plural(counts.complete));
        else if (counts.complete || counts.unmatched)
            describe_paired(rule, counts, &text);
        if (text.size)
            add_fact(writer, rule_kind_name(rule->kind), buffer_text(&text));
        rules_note_crowding(rule, counts, writer);
    }
    for (struct text rest = buffer_text(&trial->complaints); file->index == 0 && rest.size;)
        add_fact(writer, RULE_COMPLAINT, text_split(&rest, '\0'));
    buffer_finish(&text);
}

static void trial_init(struct trial *trial, struct rule_order order, const struct losses *losses)
{
    *trial = (struct trial){.probe = {&trial->rules, &trial->reader, losses, UINT64_MAX,
                                      .complaints = &trial->complaints}};
    array_copy(&trial->rules, order.rules);
    event_reader_init(&trial->reader, order.trace);
}

static void trial_finish(struct trial *trial)
{
    job_cancel_and_wait(&trial->job);
    event_reader_finish(&trial->reader);
    array_finish(&trial->rules);
    buffer_finish(&trial->complaints);
}

static void rule_probe_all(struct job *job)
{
    struct trial *trial = CONTAINER_OF(job, struct trial, job);
    trial->probe.progress = &job->progress;
    trial->result = rule_probe_rules(trial->probe, &(struct error){0});
    edge_queue_end_giving(trial->probe.edge_queue);
}

static bool confirms(struct trial *check, const struct track_rules *guessed)
{
    job_wait(&check->job);
    for (size_t i = 0; i < guessed->count; i++)
        if (check->rules.items[i].pairing != guessed->items[i].pairing ||
            check->rules.items[i].unique != guessed->items[i].unique)
            return false;
    return check->result == RULE_PROBE_WHOLE;
}

static void write_edges(struct rule_order order, struct trial *trial, struct edge_queue *edge_queue,
                        struct track_writer *writer)
{
    struct edges edges;
    edges_init(&edges, &trial->rules, &trial->reader, order.progress, PASS_WRITING, edge_queue);
    struct namer namer = {&edges, .writer = writer};
    struct pairer *pairer = pairer_create(&namer, trial->probe.losses, order.files_apart);
    for (const struct edge *edge; (edge = edges_next_resolved(&edges));) {
        const struct track_rule *rule = &trial->rules.items[edge->rule];
        if (rule->kind == RULE_SPAN) {
            pairer_take(pairer, edge);
        } else if (edge->has_value && edge->has_owner &&
                   (edge->track_name || !rule->track_name.count)) {
            struct span where;
            namer_place(&namer, edge, &where);
            track_writer_put_value(writer, &where, edge->time, edge->value);
        }
    }
    pairer_complete(pairer);
    namer_finish(&namer);
    edges_finish(&edges);
}

static bool write_all(struct rule_order order, struct trial *trial, struct edge_queue *edge_queue,
                      const struct supplement_writer *supplements, struct error *error)
{
    struct track_writer *writer = track_writer_create(
        order.trace->files.items, order.trace->files.count, &trial->rules, supplements);
    array_each(file, &order.trace->files)
        index_file_use_pool(&supplements[file->index].writer->index,
                            edge_queue ? edge_queue_pool(edge_queue) : NULL);
    write_edges(order, trial, edge_queue, writer);
    if (edge_queue)
        edge_queue_end_taking(edge_queue);
    array_each(file, &order.trace->files) {
        index_file_use_pool(&supplements[file->index].writer->index, NULL);
        add_facts(supplements[file->index].writer, file, trial, writer);
    }
    return track_writer_complete(writer, error);
}

enum rule_outcome rules_run(struct rule_order order, const struct supplement_writer *supplements,
                            struct error *error)
{
    struct losses losses;
    struct trial first, check;
    losses_init(&losses, order.trace);
    trial_init(&first, order, &losses);
    trial_init(&check, order, &losses);
    first.probe.most_edges = order.may_guess ? EDGES_TO_GUESS_BY : UINT64_MAX;
    first.probe.progress = order.progress;
    first.result = rule_probe_rules(first.probe, error);
    /* The thread that writes may change a rule when it describes it. */
    struct track_rules guessed;
    array_copy(&guessed, &first.rules);
    if (first.result == RULE_PROBE_PARTIAL) {
        check.probe.edge_queue = edge_queue_create();
        check.probe.guessed = &guessed;
        job_start(&check.job, rule_probe_all, NULL);
    }

    enum rule_outcome outcome = RULES_WRITTEN;
    if (first.result == RULE_PROBE_FAILED)
        outcome = RULES_REFUSED;
    else if (!write_all(order, &first, check.probe.edge_queue, supplements, error))
        outcome = RULES_FAILED;
    if (progress_cancelled(order.progress)) {
        error_set(error, "cancelled");
        outcome = RULES_FAILED;
    } else if (outcome == RULES_WRITTEN && first.result == RULE_PROBE_PARTIAL &&
               !confirms(&check, &guessed)) {
        outcome = RULES_MISGUESSED;
    }
    trial_finish(&check);
    trial_finish(&first);
    array_finish(&guessed);
    if (check.probe.edge_queue)
        edge_queue_destroy(check.probe.edge_queue);
    losses_finish(&losses);
    return outcome;
}
