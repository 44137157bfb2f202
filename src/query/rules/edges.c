#include "query/rules/edges.h"

#include "base/open_begins.h"
#include "query/rules/edge_queue.h"
#include "query/spans/arguments.h"
#include "query/spans/block_requests.h"

enum {
    EDGES_BETWEEN_REPORTS = 1 << 14,
    MAX_ENDED_KEYS = 1 << 20
};

/* A rule from a file passes over the types that lack its fields. One that was typed is refused. */
static struct finder_target target_of(const struct track_rule *rule, const struct rule_event *event,
                                      struct text needed[static MAX_FIELD_SLOTS])
{
    struct finder_target target = {event->pattern, event->side == SIDE_END && !rule_is_period(rule),
                                   rule->events_only, rule->file, .fields = needed};
    field_slot slots[MAX_FIELD_SLOTS];
    size_t count = rule->place.size ? rule_needed_fields(rule, event, slots) : 0;
    for (size_t i = 0; i < count; i++) {
        struct text name = rule_field_name(rule, slots[i]);
        if (!text_is(name, CPU_FIELD) && !text_is(name, THREAD_FIELD) &&
            !(text_is(name, SPAN_KEY_ARGUMENT) && event->pattern.stars))
            needed[target.field_count++] = name;
    }
    return target;
}

bool edges_may_occur(const struct track_rule *rule, struct event_reader *reader,
                     const struct trace_file *file)
{
    bool occurs[SIDES] = {[SIDE_END] = !rule_first_event(rule, SIDE_END),
                          [SIDE_BEGIN] = !rule_first_event(rule, SIDE_BEGIN)};
    for (const struct rule_event *event = rule->events; event < rule->events + rule->event_count;
         event++) {
        struct text needed[MAX_FIELD_SLOTS];
        struct finder_target target = target_of(rule, event, needed);
        occurs[event->side] |= !rule->events_only;
        for (type_id id = 0; !occurs[event->side] && id < file_type_count(file); id++)
            occurs[event->side] = finder_takes_type(reader, &target, file, id);
    }
    return occurs[SIDE_BEGIN] && occurs[SIDE_END] && !rule_is_overruled(rule, file);
}

static ALWAYS_INLINE bool next_found(struct edges *edges, struct finder *finder, struct edge *edge)
{
    while (finder_next(finder, &edge->at)) {
        struct edge_source *source = &edges->sources.items[edge->at.target];
        const struct track_rule *rule = &edges->rules->items[source->rule];
        edge->rule = source->rule;
        edge->side = source->event->side;
        edge->key_is_read = edge->has_key = false;
        if (edge->side == SIDE_END && !edges->sought.items[edge->at.target].by_end) {
            edge->at.item.range.end = edge->at.item.range.start;
            edge->at.edges = edge->at.edges & START_UNKNOWN ? END_UNKNOWN : EDGES_KNOWN;
        }
        edge->time = edge->side == SIDE_END ? edge->at.item.range.end : edge->at.item.range.start;
        field_reader_point(&edges->fields, rule, &edge->at, &source->binding);
        bool meets = true;
        for (size_t i = 0; meets && i < source->event->condition_count; i++)
            meets = field_meets(&edges->fields, &source->event->conditions[i]);
        if (meets)
            return true;
    }
    return false;
}

/* The ends come first among the targets, so these have the same numbers. */
static void gather_ended_keys(struct edges *edges)
{
    ARRAY(struct finder_target) ends = {0};
    bool any = false;
    for (size_t i = 0; i < edges->sources.count && edges->sources.items[i].event->side == SIDE_END;
         i++) {
        array_push(&ends, edges->sought.items[i]);
        ends.items[i].is_off |=
            !edges->rules->items[edges->sources.items[i].rule].skips_unended_keys;
        any |= !ends.items[i].is_off;
    }
    if (any) {
        struct finder *finder =
            finder_create(edges->fields.events, ends.items, ends.count, edges->progress);
        for (struct edge edge;
             edges->ended_keys.count < MAX_ENDED_KEYS && next_found(edges, finder, &edge);)
            if (edge_read_key(edges, &edge))
                map_put(&edges->ended_keys, map_key(edge.rule, (uint64_t)edge.key), 0);
        edges->has_all_ended_keys = edges->ended_keys.count < MAX_ENDED_KEYS;
        finder_destroy(finder);
    }
    array_finish(&ends);
}

void edges_init(struct edges *edges, const struct track_rules *rules, struct event_reader *reader,
                struct progress *progress, enum edge_pass pass, struct edge_queue *edge_queue)
{
    *edges = (struct edges){rules, {.events = reader}, progress, pass, .edge_queue = edge_queue};
    for (enum side side = 0; side < SIDES; side++)
        array_each(rule, rules)
            for (size_t i = 0; i < rule->event_count; i++)
                if (rule->events[i].side == side)
                    array_push(&edges->sources,
                               (struct edge_source){(uint32_t)(rule - rules->items),
                                                    .event = &rule->events[i]});
    array_each(source, &edges->sources) {
        const struct track_rule *rule = &rules->items[source->rule];
        array_push(&edges->sought, target_of(rule, source->event, source->needed));
        array_last(&edges->sought)->is_off = rule->pairing > PAIR_BY_DURATION;
    }
    if (edge_queue)
        return;
    gather_ended_keys(edges);
    edges->finder = finder_create(reader, edges->sought.items, edges->sought.count, progress);
}

void edges_finish(struct edges *edges)
{
    if (edges->finder)
        finder_destroy(edges->finder);
    array_finish(&edges->sought);
    array_finish(&edges->sources);
    field_reader_finish(&edges->fields);
    track_owners_finish(&edges->owners);
    map_finish(&edges->ended_keys);
}

/* Of several events for one side, the error is about the first, unless another lacks a field. */
static bool check_side(const struct edges *edges, size_t rule, enum side side, bool *lacks_field,
                       struct error *error)
{
    size_t blamed = SIZE_MAX;
    for (size_t i = 0; i < edges->sources.count; i++) {
        if (edges->sources.items[i].rule != rule || edges->sources.items[i].event->side != side)
            continue;
        if (finder_finds(edges->finder, i))
            return true;
        if (blamed == SIZE_MAX || finder_lacks_field(edges->finder, i))
            blamed = i;
    }
    if (blamed == SIZE_MAX)
        return true;
    *lacks_field = finder_lacks_field(edges->finder, blamed);
    bool is_told = *lacks_field || edges->rules->items[rule].origin < RULE_OF_CONFIG;
    return is_told && finder_check(edges->finder, blamed, error);
}

bool edges_check(const struct edges *edges, size_t rule, bool *lacks_field, struct error *error)
{
    return check_side(edges, rule, SIDE_BEGIN, lacks_field, error) &&
           check_side(edges, rule, SIDE_END, lacks_field, error);
}

static NEVER_INLINE void report_progress(const struct edges *edges, nanos time)
{
    struct range bounds = edges->fields.events->trace->bounds;
    uint64_t share = (uint64_t)range_length(bounds) / EDGE_PASSES;
    uint64_t done = (uint64_t)range_length((struct range){bounds.start, time}) / EDGE_PASSES;
    progress_set(edges->progress, edges->pass * share + done, EDGE_PASSES * share);
}

static bool never_ends(struct edges *edges, struct edge *edge)
{
    return edges->has_all_ended_keys && edges->rules->items[edge->rule].skips_unended_keys &&
           edge_read_key(edges, edge) &&
           map_get(&edges->ended_keys, map_key(edge->rule, (uint64_t)edge->key)) == NO_ID;
}

static ALWAYS_INLINE void count_given(struct edges *edges, const struct edge *edge)
{
    if (++edges->given % EDGES_BETWEEN_REPORTS == 0)
        report_progress(edges, edge->time);
}

bool edges_next(struct edges *edges, struct edge *edge)
{
    do {
        if (!next_found(edges, edges->finder, edge))
            return false;
    } while (never_ends(edges, edge));
    count_given(edges, edge);
    return true;
}

const struct edge *edges_next_resolved(struct edges *edges)
{
    if (edges->finder) {
        if (!edges_next(edges, &edges->latest))
            return NULL;
        edge_resolve(edges, &edges->rules->items[edges->latest.rule], &edges->latest);
        return &edges->latest;
    }
    const struct edge *edge =
        progress_cancelled(edges->progress) ? NULL : edge_queue_take(edges->edge_queue);
    if (edge)
        count_given(edges, edge);
    return edge;
}

struct field_reader *edge_fields(struct edges *edges, const struct edge *edge)
{
    field_reader_point(&edges->fields, &edges->rules->items[edge->rule], &edge->at,
                       &edges->sources.items[edge->at.target].binding);
    return &edges->fields;
}

static bool read_key(struct field_reader *reader, struct edge *edge)
{
    const struct track_rule *rule = reader->rule;
    if (rule->pairing == PAIR_BY_STARS) {
        edge->key = key_of_text(edge->at.key);
        return true;
    }
    if (rule->is_block)
        return block_read_key(reader, edge);
    uint64_t values[MAX_KEY_FIELDS] = {0};
    for (size_t i = 0; i < rule->key_count; i++) {
        if (!field_read_key(reader, rule->keys[edge->side][i], &edge->key))
            return false;
        values[i] = (uint64_t)edge->key;
    }
    edge->key = (int64_t)key_of_fields(values, rule->key_count);
    return rule->key_count > 0;
}

bool edge_read_key(struct edges *edges, struct edge *edge)
{
    if (!edge->key_is_read)
        edge->has_key = read_key(&edges->fields, edge);
    edge->key_is_read = true;
    return edge->has_key;
}

void edge_resolve(struct edges *edges, const struct track_rule *rule, struct edge *edge)
{
    struct field_reader *reader = &edges->fields;
    if (rule->kind == RULE_PLOT)
        edge->has_value = field_read_number(reader, rule->value, &edge->value);
    else if (rule->pairing == PAIR_BY_DURATION)
        edge->has_value = field_read_whole(reader, rule->value, &edge->duration);
    else if (rule->pairing != PAIR_BY_THREAD || rule->unique)
        edge_read_key(edges, edge);
    edge->has_owner = track_owners_find(&edges->owners, reader, &edge->owner, &edge->stranger);
    bool names = edge->side == SIDE_BEGIN || rule->pairing == PAIR_BY_DURATION;
    if (!names || !rule->slice_name.count ||
        !template_hash(reader, &rule->slice_name, &edge->slice_name))
        edge->slice_name = 0;
    if (!names || !rule->track_name.count ||
        !template_hash(reader, &rule->track_name, &edge->track_name))
        edge->track_name = 0;
}
