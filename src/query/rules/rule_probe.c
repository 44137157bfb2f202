#include "query/rules/rule_probe.h"

#include "query/fields.h"
#include "query/rules/edge_queue.h"
#include "query/spans/discovery.h"

enum {
    VALUES_REMEMBERED = 1 << 20, /* for all rules together */
    THREADS_FOLLOWED = 1 << 20,  /* likewise */
    EDGES_BETWEEN_CHECKS = 1 << 14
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
    bool valued[SIDES]; /* an edge has the key, and the value of a plot */
    uint8_t named;      /* a bit for each field of the slices' name that an edge has */
    struct edge first[SIDES];
    struct map values;
};

struct rule_probe {
    struct rule_probe_order order;
    struct edges edges;
    struct evidence *evidence;        /* by rule */
    struct map thread_sequence_slots; /* by rule and thread */
    ARRAY(struct thread_sequence) thread_sequences;
};

static void follow_thread(struct rule_probe *rule_probe, const struct edge *edge)
{
    struct evidence *evidence = &rule_probe->evidence[edge->rule];
    uint64_t key = (uint64_t)edge->rule << 32 | edge_actor(rule_probe->order.reader->trace, edge);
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
    else if (losses_whole_until(rule_probe->order.losses, edge->at.file, edge->at.thread,
                                thread_sequence->last) >= edge->time)
        evidence->repeats++;
    bool closes = edge->side == SIDE_END && thread_sequence->open;
    evidence->nested += closes;
    *thread_sequence = (struct thread_sequence){
        edge->time, thread_sequence->open + (edge->side == SIDE_BEGIN) - closes, edge->side};
}

static bool has_values(struct rule_probe *rule_probe, const struct track_rule *rule,
                       struct edge *edge)
{
    if (rule->kind == RULE_SPAN)
        return edge_read_key(&rule_probe->edges, edge);
    struct field_reader *reader = &rule_probe->edges.fields;
    return field_read_number(reader, rule->value, &(double){0}) &&
           template_hash(reader, &rule->track_name, &(uint64_t){0});
}

/* Only the first values are remembered, which is enough to see a counter come round again. */
static void follow_value(struct rule_probe *rule_probe, struct edge *edge)
{
    struct track_rule *rule = &rule_probe->order.rules->items[edge->rule];
    struct evidence *evidence = &rule_probe->evidence[edge->rule];
    if ((evidence->valued[edge->side] && !rule->unique) || !has_values(rule_probe, rule, edge))
        return;
    evidence->valued[edge->side] = true;
    if (!rule->unique)
        return;
    uint64_t key = map_key((uint64_t)edge->key, edge->side);
    if (map_get(&evidence->values, key) != NO_ID)
        rule->unique = false;
    else if (evidence->values.count < VALUES_REMEMBERED / rule_probe->order.rules->count)
        map_put(&evidence->values, key, 0);
}

/* The first field of the slices' name that no edge has had, or none. */
static field_slot field_never_named(const struct track_rule *rule, const struct evidence *evidence)
{
    for (size_t i = 0; i < rule->slice_name.count; i++)
        if (!(evidence->named >> i & 1))
            return rule->slice_name.parts[i].field;
    return 0;
}

static void follow_name(struct rule_probe *rule_probe, const struct track_rule *rule,
                        struct evidence *evidence)
{
    for (size_t i = 0; i < rule->slice_name.count; i++)
        if (!(evidence->named >> i & 1) &&
            field_read_key(&rule_probe->edges.fields, rule->slice_name.parts[i].field,
                           &(int64_t){0}))
            evidence->named |= (uint8_t)(1 << i);
}

/* A thread may begin with an end and end with a begin, so threads with nothing else prove nothing.
 */
static bool alternates(const struct evidence *evidence)
{
    return evidence->repeats == 0 && evidence->turns * 2 > evidence->threads;
}

static enum pairing choose_pairing(const struct track_rule *rule, const struct evidence *evidence)
{
    if (!rule->events_only && evidence->not_instants)
        return PAIR_NOT_EDGES;
    if (alternates(evidence) && !(evidence->threadless && rule->key_count))
        return PAIR_BY_THREAD;
    if (rule->key_count)
        return PAIR_BY_FIELD;
    bool mostly_nested =
        evidence->nested * 2 > MAX(evidence->edges[SIDE_BEGIN], evidence->edges[SIDE_END]);
    return mostly_nested && !rule->shared_fields && !evidence->threadless ? PAIR_BY_THREAD
                                                                          : PAIR_UNCLEAR;
}

static bool refuse_field(struct rule_probe *rule_probe, const struct edge *edge, field_slot slot,
                         struct error *error)
{
    struct field_reader *reader = edge_fields(&rule_probe->edges, edge);
    struct text event_name = rule_probe->edges.sought.items[edge->at.target].pattern.source,
                name = rule_field_name(reader->rule, slot);
    if (field_read_key(reader, slot, &(int64_t){0}))
        return FAIL(error, "the field '%.*s' of '%.*s' is not a number", TEXT_ARGS(name),
                    TEXT_ARGS(event_name));
    struct buffer names = {0};
    struct trace_event event;
    if (field_reader_event(reader, &event)) {
        struct event_fields fields;
        event_fields_init(&fields, reader->events, &event);
        for (struct named_value field; event_fields_next(&fields, &field);)
            buffer_printf(&names, "%s%.*s", names.size ? ", " : "", TEXT_ARGS(field.name));
        event_fields_finish(&fields);
    }
    error_set(error, "'%.*s' has no field '%.*s'; it has %s", TEXT_ARGS(event_name),
              TEXT_ARGS(name), names.size ? buffer_string(&names) : "none");
    buffer_finish(&names);
    return false;
}

static bool refuse_unvalued(struct rule_probe *rule_probe, const struct edge *edge,
                            struct error *error)
{
    struct field_reader *reader = edge_fields(&rule_probe->edges, edge);
    field_slot slots[MAX_FIELD_SLOTS];
    size_t count = rule_needed_fields(
        reader->rule, rule_probe->edges.sources.items[edge->at.target].event, slots);
    for (size_t i = 0; i < count; i++)
        if (!field_read_key(reader, slots[i], &(int64_t){0}))
            return refuse_field(rule_probe, edge, slots[i], error);
    return refuse_field(rule_probe, edge, reader->rule->value, error);
}

static bool needs_values(const struct track_rule *rule)
{
    return rule->kind == RULE_PLOT || rule->pairing == PAIR_BY_FIELD;
}

/* Once all of its edges have been seen. */
static bool check_given(struct rule_probe *rule_probe, size_t index, struct error *error)
{
    const struct track_rule *rule = &rule_probe->order.rules->items[index];
    const struct evidence *evidence = &rule_probe->evidence[index];
    for (enum side side = SIDES; side-- > 0 && needs_values(rule);)
        if (evidence->edges[side] && !evidence->valued[side])
            return refuse_unvalued(rule_probe, &evidence->first[side], error);
    if (rule->origin != RULE_TYPED)
        return true;
    if (evidence->edges[SIDE_BEGIN] && field_never_named(rule, evidence))
        return refuse_field(rule_probe, &evidence->first[SIDE_BEGIN],
                            field_never_named(rule, evidence), error);
    if (!evidence->threadless || evidence->repeats == 0)
        return true;
    return FAIL(error,
                "these events overlap and have no thread, so only a field can pair them: add /%s",
                rule->key_count ? rule_field_name(rule, rule->keys[SIDE_BEGIN][0]).data : "KEY");
}

/* Whether it takes all of a rule's edges to tell if it fits, and how they pair. */
static bool follows_threads(const struct track_rule *rule)
{
    return rule->kind == RULE_SPAN && rule->pairing == PAIR_BY_THREAD && !rule->place.size;
}

static bool is_settled(const struct rule_probe *rule_probe)
{
    for (size_t i = 0; i < rule_probe->order.rules->count; i++) {
        const struct track_rule *rule = &rule_probe->order.rules->items[i];
        const struct evidence *evidence = &rule_probe->evidence[i];
        bool is_open = follows_threads(rule) || rule->unique ||
                       (rule->origin == RULE_TYPED && field_never_named(rule, evidence));
        for (enum side side = 0; side < SIDES; side++)
            is_open |= needs_values(rule) && side != SIDE_PAUSE && rule_first_event(rule, side) &&
                       !evidence->valued[side];
        if (is_open && rule->pairing != PAIR_UNFIT)
            return false;
    }
    return true;
}

static void gather_evidence(struct rule_probe *rule_probe)
{
    struct rule_probe_order order = rule_probe->order;
    struct edges *edges = &rule_probe->edges;
    bool may_stop = !order.edge_queue && order.most_edges == UINT64_MAX;
    for (struct edge own; edges->given < order.most_edges;) {
        struct edge *edge = order.edge_queue ? edge_queue_room(order.edge_queue) : &own;
        if (!edges_next(edges, edge))
            break;
        const struct track_rule *rule = &order.rules->items[edge->rule];
        struct evidence *evidence = &rule_probe->evidence[edge->rule];
        if (rule->pairing == PAIR_UNFIT)
            continue;
        if (evidence->edges[edge->side]++ == 0) {
            evidence->first[edge->side] = *edge;
            evidence->first[edge->side].at.key = TEXT("");
        }
        evidence->not_instants |=
            edge->at.item.lane.kind != ITEM_SLICE || range_length(edge->at.item.range);
        if (follows_threads(rule))
            follow_thread(rule_probe, edge);
        follow_value(rule_probe, edge);
        follow_name(rule_probe, rule, evidence);
        if (order.edge_queue && order.guessed->items[edge->rule].pairing <= PAIR_BY_DURATION) {
            edge_resolve(edges, &order.guessed->items[edge->rule], edge);
            edge_queue_give(order.edge_queue);
        }
        if (may_stop && edges->given % EDGES_BETWEEN_CHECKS == 0 && is_settled(rule_probe))
            break;
    }
}

/* Only a rule that was typed makes it fail. Any other is left out, which is worth a word unless the
 * rule is there for every trace. */
static bool reject(struct rule_probe *rule_probe, struct track_rule *rule, bool is_mistake,
                   struct error *error)
{
    if (rule->origin == RULE_TYPED)
        return FAIL_WITHIN(error, "%s %.*s", rule_kind_name(rule->kind), TEXT_ARGS(rule->name));
    rule->pairing = PAIR_UNFIT;
    if (rule->origin == RULE_OF_FILE || (rule->origin == RULE_OF_CONFIG && is_mistake)) {
        buffer_printf(rule_probe->order.complaints, "%.*s: %s", TEXT_ARGS(rule->place),
                      error->text);
        buffer_add_char(rule_probe->order.complaints, '\0');
    }
    return true;
}

static enum rule_probe_result decide(struct rule_probe *rule_probe, struct error *error)
{
    struct track_rule *rules = rule_probe->order.rules->items;
    size_t count = rule_probe->order.rules->count;
    bool lacks_field = false;
    for (size_t i = 0; i < count; i++)
        if (!rules[i].file && rules[i].pairing != PAIR_UNFIT &&
            !edges_check(&rule_probe->edges, i, &lacks_field, error) &&
            !reject(rule_probe, &rules[i], lacks_field, error))
            return RULE_PROBE_FAILED;
    gather_evidence(rule_probe);
    if (progress_cancelled(rule_probe->order.progress))
        return RULE_PROBE_FAILED;
    bool is_whole = rule_probe->edges.given < rule_probe->order.most_edges;
    for (size_t i = 0; i < count; i++) {
        if (rules[i].file)
            rules[i].pairing = choose_pairing(&rules[i], &rule_probe->evidence[i]);
        else if (is_whole && !check_given(rule_probe, i, error) &&
                 !reject(rule_probe, &rules[i], true, error))
            return RULE_PROBE_FAILED;
    }
    return is_whole ? RULE_PROBE_WHOLE : RULE_PROBE_PARTIAL;
}

enum rule_probe_result rule_probe_rules(struct rule_probe_order order, struct error *error)
{
    struct track_rules *rules = order.rules;
    array_each(rule, rules) {
        if (rule->kind == RULE_SPAN && rule->pairing == PAIR_BY_THREAD && !rule->disabled)
            discover_shared_fields(rule, order.reader, NULL);
        rule->unique = order.losses->any && (rule->key_count || rule->pairing == PAIR_BY_STARS) &&
                       rule->origin != RULE_BUILT_IN;
        array_each(file, &order.reader->trace->files)
            rule->pairing = rule_is_overruled(rule, file) ? PAIR_UNFIT : rule->pairing;
    }
    struct rule_probe rule_probe = {order, .evidence = NEW_ARRAY(struct evidence, rules->count)};
    edges_init(&rule_probe.edges, rules, order.reader, order.progress, PASS_RULE_PROBE, NULL);
    enum rule_probe_result result = decide(&rule_probe, error);
    edges_finish(&rule_probe.edges);
    for (size_t i = 0; i < rules->count; i++)
        map_finish(&rule_probe.evidence[i].values);
    free(rule_probe.evidence);
    map_finish(&rule_probe.thread_sequence_slots);
    array_finish(&rule_probe.thread_sequences);
    return result;
}
