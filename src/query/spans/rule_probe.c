#include "query/spans/rule_probe.h"

#include "query/spans/discovery.h"

enum {
    VALUES_REMEMBERED = 1 << 20, /* for all rules together */
    THREADS_FOLLOWED = 1 << 20,  /* likewise */
};

/* One rule's events on one thread. */
struct thread_sequence {
    nanos last;
    uint32_t open;
    enum side last_side;
};

struct evidence {
    int64_t edges[SIDES];
    int64_t turns;      /* ends that directly follow a begin on their thread */
    int64_t nested;     /* ends that find any begin open there */
    int64_t repeats;    /* edges that follow one of their own side, with no gap between */
    int64_t threads;    /* that have any edge */
    bool threadless;    /* an edge has no thread */
    bool not_instants;  /* an edge is something other than a slice with no length */
    bool valued[SIDES]; /* an edge has the field */
    struct edge first[SIDES];
    struct map values;
};

struct rule_probe {
    struct span_rules *rules;
    const struct losses *losses;
    uint64_t most_edges;
    struct edge_queue *edge_queue;
    struct edges edges;
    struct evidence *evidence;        /* by rule */
    struct map thread_sequence_slots; /* by rule and thread */
    ARRAY(struct thread_sequence) thread_sequences;
};

static void follow_thread(struct rule_probe *rule_probe, const struct edge *edge)
{
    struct evidence *evidence = &rule_probe->evidence[edge->rule];
    uint64_t key = (uint64_t)edge->rule << 32 | edge_actor(&rule_probe->edges, edge);
    uint32_t slot = map_get(&rule_probe->thread_sequence_slots, key);
    evidence->threadless |= edge->at.thread == NO_ID;
    if (slot == NO_ID) {
        if (rule_probe->thread_sequences.count == THREADS_FOLLOWED)
            return;
        map_put(&rule_probe->thread_sequence_slots, key,
                (uint32_t)rule_probe->thread_sequences.count);
        array_push(&rule_probe->thread_sequences,
                   (struct thread_sequence){edge->time, edge->side == SIDE_BEGIN, edge->side});
        evidence->threads++;
        return;
    }
    struct thread_sequence *thread_sequence = &rule_probe->thread_sequences.items[slot];
    if (edge->side != thread_sequence->last_side)
        evidence->turns += edge->side == SIDE_END;
    else if (losses_whole_until(rule_probe->losses, edge->at.file, edge->at.thread,
                                thread_sequence->last) >= edge->time)
        evidence->repeats++;
    bool closes = edge->side == SIDE_END && thread_sequence->open;
    evidence->nested += closes;
    *thread_sequence = (struct thread_sequence){
        edge->time, thread_sequence->open + (edge->side == SIDE_BEGIN) - closes, edge->side};
}

/* Only the first values are remembered, which is enough to see a counter come round again. */
static void follow_value(struct rule_probe *rule_probe, const struct edge *edge)
{
    struct span_rule *rule = &rule_probe->rules->list.items[edge->rule];
    struct evidence *evidence = &rule_probe->evidence[edge->rule];
    int64_t value;
    if ((evidence->valued[edge->side] && !rule->unique) ||
        !edge_value(&rule_probe->edges, edge, &value))
        return;
    evidence->valued[edge->side] = true;
    uint64_t key = map_key((uint64_t)value, edge->side);
    if (map_get(&evidence->values, key) != NO_ID)
        rule->unique = false;
    else if (evidence->values.count < VALUES_REMEMBERED / rule_probe->rules->list.count)
        map_put(&evidence->values, key, 0);
}

/* A thread may begin with an end and end with a begin, so threads with nothing else prove nothing.
 */
static bool alternates(const struct evidence *evidence)
{
    return evidence->repeats == 0 && evidence->turns * 2 > evidence->threads;
}

static enum pairing choose_pairing(const struct span_rule *rule, const struct evidence *evidence)
{
    if (rule->drawn && evidence->not_instants)
        return PAIR_NOT_EDGES;
    if (alternates(evidence) && !(evidence->threadless && rule->field.size))
        return PAIR_BY_THREAD;
    if (rule->field.size)
        return PAIR_BY_FIELD;
    bool mostly_nested =
        evidence->nested * 2 > MAX(evidence->edges[SIDE_BEGIN], evidence->edges[SIDE_END]);
    return mostly_nested && !rule->shared_fields && !evidence->threadless ? PAIR_BY_THREAD
                                                                          : PAIR_UNCLEAR;
}

static bool refuse_key(struct rule_probe *rule_probe, const struct edge *edge, struct error *error)
{
    const struct span_rule *rule = &rule_probe->rules->list.items[edge->rule];
    struct trace_event event;
    const struct event_type *type =
        edge_event(&rule_probe->edges, edge, &event)
            ? event_reader_type(rule_probe->edges.reader, event.file, event.row.type)
            : NULL;
    struct buffer names = {0};
    for (size_t i = 0; type && i < type->field_count; i++)
        if (!type->fields[i].is_common)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", type->fields[i].name);
    error_set(error, "'%.*s' has no field '%.*s'; it has %s",
              TEXT_ARGS((edge->side == SIDE_BEGIN ? rule->begin : rule->end).source),
              TEXT_ARGS(rule->field), names.size ? buffer_string(&names) : "none");
    buffer_finish(&names);
    return false;
}

static bool check_given(struct rule_probe *rule_probe, size_t index, struct error *error)
{
    const struct span_rule *rule = &rule_probe->rules->list.items[index];
    const struct evidence *evidence = &rule_probe->evidence[index];
    for (enum side side = SIDES; side-- > 0 && rule->pairing == PAIR_BY_FIELD;)
        if (!evidence->valued[side])
            return refuse_key(rule_probe, &evidence->first[side], error);
    if (rule->pairing != PAIR_BY_THREAD || !evidence->threadless || evidence->repeats == 0)
        return true;
    return FAIL(error,
                "these events overlap and have no thread, so only a field can pair them: add /%s",
                rule->field.size ? rule->field.data : "KEY");
}

static void gather_evidence(struct rule_probe *rule_probe)
{
    for (struct edge edge; rule_probe->edges.given < rule_probe->most_edges &&
                           edges_next(&rule_probe->edges, &edge);) {
        struct evidence *evidence = &rule_probe->evidence[edge.rule];
        if (evidence->edges[edge.side]++ == 0)
            evidence->first[edge.side] = edge;
        evidence->not_instants |=
            edge.at.item.lane.kind != ITEM_SLICE || range_length(edge.at.item.range);
        if (rule_probe->rules->list.items[edge.rule].pairing == PAIR_BY_THREAD)
            follow_thread(rule_probe, &edge);
        follow_value(rule_probe, &edge);
        if (rule_probe->edge_queue)
            edge_queue_give(rule_probe->edge_queue, &edge.at);
    }
}

static bool blame(const struct span_rule *rule, struct error *error)
{
    return FAIL_WITHIN(error, "span %.*s", TEXT_ARGS(rule->name));
}

static bool decide(struct rule_probe *rule_probe, struct error *error)
{
    struct span_rule *rules = rule_probe->rules->list.items;
    for (size_t i = 0; i < rule_probe->rules->list.count; i++)
        if (!rules[i].file && !edges_check(&rule_probe->edges, i, error))
            return blame(&rules[i], error);
    gather_evidence(rule_probe);
    if (progress_cancelled(rule_probe->edges.progress))
        return FAIL(error, "cancelled");
    for (size_t i = 0; i < rule_probe->rules->list.count; i++) {
        if (rules[i].file)
            rules[i].pairing = choose_pairing(&rules[i], &rule_probe->evidence[i]);
        else if (!check_given(rule_probe, i, error))
            return blame(&rules[i], error);
    }
    return true;
}

enum rule_probe_result rule_probe_rules(struct rule_probe_order order, struct error *error)
{
    struct span_rules *rules = order.rules;
    array_each(rule, &rules->list) {
        if (rule->pairing == PAIR_BY_THREAD)
            discover_shared_fields(rule, order.reader, NULL);
        rule->unique = order.losses->any && (rule->field.size || rule->pairing == PAIR_BY_STARS);
    }
    struct rule_probe rule_probe = {rules, order.losses, order.most_edges, order.edge_queue,
                                    .evidence = NEW_ARRAY(struct evidence, rules->list.count)};
    edges_init(&rule_probe.edges, rules, order.reader, order.progress, PASS_RULE_PROBE, NULL);
    enum rule_probe_result result = !decide(&rule_probe, error) ? RULE_PROBE_FAILED
                                    : rule_probe.edges.given < order.most_edges
                                        ? RULE_PROBE_WHOLE
                                        : RULE_PROBE_PARTIAL;
    edges_finish(&rule_probe.edges);
    for (size_t i = 0; i < rules->list.count; i++)
        map_finish(&rule_probe.evidence[i].values);
    free(rule_probe.evidence);
    map_finish(&rule_probe.thread_sequence_slots);
    array_finish(&rule_probe.thread_sequences);
    return result;
}
