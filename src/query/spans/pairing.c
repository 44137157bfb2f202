#include "query/spans/pairing.h"

#include "base/open_begins.h"

enum {
    MAX_OPEN = 1 << 19,
    MOST_UNMATCHED_ABREAST = 8, /* a begin with no end is cut where the eighth after it starts */
};

struct open_span {
    struct span span;
    int64_t value;
    nanos limit; /* what it was nested in ended then; NANOS_MIN if it was nested in nothing */
    uint32_t actor;
    thread_id thread; /* whose gaps concern it; NO_ID if all do */
    uint8_t depth;
    bool has_value, in_nest;
};

/* How an edge finds its partner. */
struct arrival {
    uint64_t key;
    int64_t value;
    uint32_t actor;
    thread_id thread;
    bool has_value;
};

/* The open spans of one thread that pair by thread, the outermost first. */
struct nest {
    ARRAY(uint32_t) slots;
};

struct pairer {
    struct edges *edges;
    const struct trace *trace;
    const struct losses *losses;
    struct span_writer *span_writer;
    bool files_apart;
    struct open_begins begins;
    ARRAY(struct open_span) open; /* by slot of `begins` */
    ARRAY(struct nest) nests;     /* by actor */
};

static const struct span_rule *rule_of(const struct pairer *pairer, size_t rule)
{
    return &pairer->edges->rules->list.items[rule];
}

static nanos whole_until(const struct pairer *pairer, const struct open_span *open,
                         const struct trace_file *file)
{
    return pairer->losses->any
               ? losses_whole_until(pairer->losses, file, open->thread, open->span.range.start)
               : NANOS_MAX;
}

/* How long a span whose end is missing is known to have gone on. */
static nanos known_until(const struct pairer *pairer, const struct open_span *open)
{
    const struct trace_file *file = &pairer->trace->files.items[open->span.owner.file];
    nanos death = open->thread == NO_ID ? NO_TIME : pairer->trace->threads.items[open->thread].end;
    nanos until = MIN(whole_until(pairer, open, file), nanos_sub(file->bounds.end, 1));
    return death == NO_TIME ? until : MIN(until, death);
}

/* It leaves its nest, and so do those inside it, which stay open. */
static void unnest(struct pairer *pairer, const struct open_span *open, nanos time)
{
    while (open->in_nest) {
        struct nest *nest = &pairer->nests.items[open->actor];
        struct open_span *inner = &pairer->open.items[nest->slots.items[--nest->slots.count]];
        inner->in_nest = false;
        inner->limit = inner == open ? inner->limit : time;
    }
}

/* Spans that a gap has cut off by then enclose nothing more. */
static struct nest *nest_at(struct pairer *pairer, uint32_t actor, nanos time)
{
    array_cover(&pairer->nests, actor);
    struct nest *nest = &pairer->nests.items[actor];
    while (pairer->losses->any && nest->slots.count) {
        struct open_span *inner = &pairer->open.items[*array_last(&nest->slots)];
        nanos until = known_until(pairer, inner);
        if (until >= time)
            break;
        unnest(pairer, inner, until);
        inner->limit = until;
    }
    return nest;
}

static uint32_t slot_of(const struct pairer *pairer, const struct open_span *open)
{
    return (uint32_t)(open - pairer->open.items);
}

/* False if it has no place among nested spans. */
static bool end_nested(struct pairer *pairer, struct open_span *open, nanos time)
{
    open->span.range.end = MAX(time, open->span.range.start);
    unnest(pairer, open, time);
    return open->span.range.end <= open->limit &&
           span_writer_put_nested(pairer->span_writer, &open->span, open->depth);
}

/* One that has no place in its nest waits for the others of its kind, to be laid out with them. */
static void give_up(struct pairer *pairer, struct open_span *open, nanos time)
{
    open->span.edges |= END_UNKNOWN;
    if (end_nested(pairer, open, MIN(known_until(pairer, open), time)))
        open_begins_remove(&pairer->begins, slot_of(pairer, open));
    else
        open_begins_drop_key(&pairer->begins, slot_of(pairer, open));
}

struct leftover {
    uint64_t track_group, serial;
    uint32_t slot;
};

static int compare_leftovers(const void *left, const void *right)
{
    const struct leftover *a = left, *b = right;
    return a->track_group != b->track_group ? COMPARE(a->track_group, b->track_group)
                                            : COMPARE(a->serial, b->serial);
}

/* Writes the begins up to a serial number as unmatched, lasting until `time` at most. */
static void write_unmatched(struct pairer *pairer, uint64_t last_serial, nanos time)
{
    ARRAY(struct leftover) all = {0};
    array_each(open, &pairer->open) {
        const struct open_begin *begin = &pairer->begins.slots.items[slot_of(pairer, open)];
        if (begin->serial && begin->serial <= last_serial && open->limit != NANOS_MIN)
            give_up(pairer, open, time);
        if (begin->serial && begin->serial <= last_serial)
            array_push(&all,
                       (struct leftover){span_track_group_key(open->span.owner, open->span.rule),
                                         begin->serial, slot_of(pairer, open)});
    }
    array_sort(&all, compare_leftovers);
    for (size_t i = 0; i < all.count; i++) {
        struct open_span *open = &pairer->open.items[all.items[i].slot];
        size_t next = i + MOST_UNMATCHED_ABREAST;
        nanos until = next < all.count && all.items[next].track_group == all.items[i].track_group
                          ? pairer->open.items[all.items[next].slot].span.range.start
                          : time;
        open->span.range.end = MAX(MIN(until, known_until(pairer, open)), open->span.range.start);
        open->span.edges |= END_UNKNOWN;
        span_writer_put_aside(pairer->span_writer, open->span);
        open_begins_remove(&pairer->begins, all.items[i].slot);
    }
    array_finish(&all);
}

/* As far as one edge tells. */
static void describe_span(const struct pairer *pairer, const struct edge *edge, struct span *span)
{
    const struct trace_file *file = edge->at.file;
    const struct item *item = &edge->at.item;
    *span = (struct span){item->range,
                          .owner = {file->index, edge->at.own_thread, NO_ID},
                          .rule = (uint32_t)edge->rule,
                          .event = edge->at.event,
                          .end_event = NO_ID,
                          .edges = edge->at.edges & START_UNKNOWN};
    if (item->lane.kind == ITEM_SLICE && span->owner.thread == NO_ID)
        span->owner.process =
            file->store->catalog.tracks.items[item->lane.owner - file->first_track].process;
    if (rule_of(pairer, edge->rule)->pairing == PAIR_BY_STARS)
        span_writer_set_key(pairer->span_writer, span, edge->at.key);
}

static void begin_span(struct pairer *pairer, const struct edge *edge,
                       const struct arrival *arrival)
{
    if (open_begins_count(&pairer->begins) == MAX_OPEN)
        write_unmatched(pairer, pairer->begins.serial - MAX_OPEN / 2, edge->time);
    bool by_thread = rule_of(pairer, edge->rule)->pairing == PAIR_BY_THREAD;
    uint32_t slot = by_thread || arrival->has_value ? open_begins_add(&pairer->begins, arrival->key)
                                                    : open_begins_add_keyless(&pairer->begins);
    array_cover(&pairer->open, slot);
    struct nest *nest = by_thread ? nest_at(pairer, arrival->actor, edge->time) : NULL;
    struct open_span *open = &pairer->open.items[slot];
    describe_span(pairer, edge, &open->span);
    open->value = arrival->value;
    open->has_value = arrival->has_value;
    open->actor = arrival->actor;
    open->thread = arrival->thread;
    open->in_nest = nest && nest->slots.count < MAX_SPAN_DEPTH;
    open->limit = open->in_nest ? NANOS_MAX : NANOS_MIN;
    open->depth = open->in_nest ? (uint8_t)nest->slots.count : 0;
    if (open->in_nest)
        array_push(&nest->slots, slot);
}

static void end_span(struct pairer *pairer, const struct edge *edge, struct open_span *open)
{
    open->span.edges |= edge->at.edges & END_UNKNOWN;
    if (edge->at.file->index == open->span.owner.file)
        open->span.end_event = edge->at.event;
    if (open->in_nest && open->depth > 0)
        nest_at(pairer, open->actor, edge->time);
    if (!end_nested(pairer, open, edge->time))
        span_writer_put_aside(pairer->span_writer, open->span);
    open_begins_remove(&pairer->begins, slot_of(pairer, open));
}

static void end_alone(struct pairer *pairer, const struct edge *edge, uint32_t actor)
{
    const struct span_rule *rule = rule_of(pairer, edge->rule);
    if (text_equal(rule->begin.source, rule->end.source))
        return; /* the first of a chain, in which each ends the span of the one before */
    struct span span;
    describe_span(pairer, edge, &span);
    span.edges = (uint8_t)(edge->at.edges | START_UNKNOWN);
    if (rule->pairing != PAIR_BY_THREAD ||
        !span_writer_put_nested(pairer->span_writer, &span,
                                (lane_number)nest_at(pairer, actor, edge->time)->slots.count))
        span_writer_put_aside(pairer->span_writer, span);
}

static bool can_wait_for(const struct pairer *pairer, const struct open_span *open,
                         const struct edge *edge, const struct arrival *arrival)
{
    if (rule_of(pairer, edge->rule)->unique && open->has_value && arrival->has_value &&
        open->value == arrival->value)
        return true;
    const struct trace_file *own = &pairer->trace->files.items[open->span.owner.file];
    return whole_until(pairer, open, own) >= edge->time &&
           whole_until(pairer, open, edge->at.file) >= edge->time;
}

/* NULL if none is open. Those that a gap has cut off are given up on the way. */
static struct open_span *find_open(struct pairer *pairer, const struct edge *edge,
                                   const struct arrival *arrival)
{
    for (uint32_t slot; (slot = open_begins_find(&pairer->begins, arrival->key)) != NO_ID;) {
        struct open_span *open = &pairer->open.items[slot];
        if (can_wait_for(pairer, open, edge, arrival))
            return open;
        give_up(pairer, open, edge->time);
    }
    return NULL;
}

static void take_edge(struct pairer *pairer, const struct edge *edge)
{
    const struct span_rule *rule = rule_of(pairer, edge->rule);
    bool by_thread = rule->pairing == PAIR_BY_THREAD;
    struct arrival arrival = {.actor = edge_actor(pairer->edges, edge),
                              .thread = by_thread ? edge->at.thread : NO_ID};
    arrival.has_value =
        (!by_thread || rule->unique) && edge_value(pairer->edges, edge, &arrival.value);
    uint64_t file = pairer->files_apart ? edge->at.file->index : 0,
             scope = file * pairer->edges->rules->list.count + edge->rule;
    const uint64_t fields[] = {scope, (uint64_t)arrival.value};
    arrival.key = by_thread ? scope << 32 | arrival.actor : key_of_fields(fields, COUNT_OF(fields));

    struct open_span *open =
        by_thread || arrival.has_value ? find_open(pairer, edge, &arrival) : NULL;
    if (edge->side == SIDE_BEGIN)
        begin_span(pairer, edge, &arrival);
    else if (open)
        end_span(pairer, edge, open);
    else
        end_alone(pairer, edge, arrival.actor);
}

void pair_edges(struct edges *edges, const struct losses *losses, bool files_apart,
                struct span_writer *span_writer)
{
    struct pairer pairer = {edges, edges->reader->trace, losses, span_writer,
                            .files_apart = files_apart};
    for (struct edge edge; edges_next(edges, &edge);)
        if (rule_of(&pairer, edge.rule)->pairing <= PAIR_BY_STARS)
            take_edge(&pairer, &edge);
    write_unmatched(&pairer, UINT64_MAX, NANOS_MAX);
    array_each(nest, &pairer.nests)
        array_finish(&nest->slots);
    array_finish(&pairer.nests);
    array_finish(&pairer.open);
    open_begins_finish(&pairer.begins);
}
