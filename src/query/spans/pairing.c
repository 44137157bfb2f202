#include "query/spans/pairing.h"

#include "base/open_begins.h"

enum {
    MAX_OPEN = 1 << 19,
    MOST_UNMATCHED_ABREAST = 8, /* a begin with no end is cut where the eighth after it starts */
};

struct open_span {
    struct span span;
    int64_t value;
    nanos limit;      /* what it was nested in ended then; NANOS_MIN if it was nested in nothing */
    nanos paused;     /* since when; NANOS_MAX if it is not */
    nanos superseded; /* when a block request for the same sector began, which has completed */
    int64_t sectors;  /* of a block request, that are yet to complete */
    string_id depth_track; /* 0 if its rule does not count open spans */
    uint32_t actor;
    thread_id thread; /* whose gaps concern it; NO_ID if all do */
    uint8_t depth;
    bool has_value, in_nest;
};

/* How an edge finds its partner. */
struct arrival {
    uint64_t scope, key;
    uint32_t actor;
    thread_id thread;
};

/* The open spans of one thread that pair by thread, the outermost first. */
struct nest {
    ARRAY(uint32_t) slots;
};

struct pairer {
    struct namer *namer;
    const struct track_rule *rules;
    size_t rule_count;
    const struct trace *trace;
    const struct losses *losses;
    struct track_writer *writer;
    bool files_apart;
    struct open_begins begins;
    ARRAY(struct open_span) open;          /* by slot of `begins` */
    ARRAY(struct nest) nests[TRACK_TYPES]; /* by actor */
};

static const struct track_rule *rule_of(const struct pairer *pairer, size_t rule)
{
    return &pairer->rules[rule];
}

static nanos whole_until(const struct pairer *pairer, const struct open_span *open,
                         const struct trace_file *file)
{
    return pairer->losses->any
               ? losses_whole_until(pairer->losses, file, open->thread, open->span.range.start)
               : NANOS_MAX;
}

/* How long a span whose end is missing is known to have gone on. */
static NEVER_INLINE nanos known_until(const struct pairer *pairer, const struct open_span *open)
{
    const struct trace_file *file = &pairer->trace->files.items[open->span.owner.file];
    nanos death = open->thread == NO_ID ? NO_TIME : trace_thread(pairer->trace, open->thread)->end;
    nanos until = MIN(whole_until(pairer, open, file), nanos_sub(file->bounds.end, 1));
    until = MIN(until, MIN(open->paused, open->superseded));
    return death == NO_TIME ? until : MIN(until, death);
}

/* It leaves its nest, and so do those inside it, which stay open. */
static inline void unnest(struct pairer *pairer, const struct open_span *open, nanos time)
{
    while (open->in_nest) {
        struct nest *nest =
            &pairer->nests[rule_of(pairer, open->span.rule)->type].items[open->actor];
        struct open_span *inner = &pairer->open.items[nest->slots.items[--nest->slots.count]];
        inner->in_nest = false;
        inner->limit = inner == open ? inner->limit : time;
    }
}

/* Spans that a gap has cut off by then enclose nothing more. */
static ALWAYS_INLINE struct nest *nest_at(struct pairer *pairer, uint32_t rule, uint32_t actor,
                                          nanos time)
{
    enum track_type type = rule_of(pairer, rule)->type;
    array_cover(&pairer->nests[type], actor);
    struct nest *nest = &pairer->nests[type].items[actor];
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

static ALWAYS_INLINE void change_depth(struct pairer *pairer, const struct open_span *open,
                                       nanos time, int change)
{
    if (!open->depth_track || open->paused != NANOS_MAX)
        return;
    struct span counter = open->span;
    counter.track = open->depth_track;
    track_writer_change_count(pairer->writer, &counter, time, change);
}

/* It counts as open for as long as that is known, however short its slice is cut. */
static void count_unmatched(struct pairer *pairer, const struct open_span *open, nanos time)
{
    nanos until = MAX(MIN(known_until(pairer, open), time), open->span.range.start);
    if (until < nanos_sub(pairer->trace->files.items[open->span.owner.file].bounds.end, 1))
        change_depth(pairer, open, until, -1);
}

/* False if it has no place among nested spans. */
static bool end_nested(struct pairer *pairer, struct open_span *open, nanos time)
{
    open->span.range.end = MAX(time, open->span.range.start);
    unnest(pairer, open, time);
    return open->span.range.end <= open->limit &&
           track_writer_put_nested(pairer->writer, &open->span, open->depth);
}

/* One that has no place in its nest waits for the others of its kind, to be laid out with them. */
static void give_up(struct pairer *pairer, struct open_span *open, nanos time)
{
    open->span.edges |= END_UNKNOWN;
    if (end_nested(pairer, open, MIN(known_until(pairer, open), time))) {
        count_unmatched(pairer, open, time);
        open_begins_remove(&pairer->begins, slot_of(pairer, open));
    } else {
        open_begins_drop_key(&pairer->begins, slot_of(pairer, open));
    }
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
            array_push(&all, (struct leftover){span_track_key(&open->span), begin->serial,
                                               slot_of(pairer, open)});
    }
    array_sort(&all, compare_leftovers);
    for (size_t i = 0; i < all.count; i++) {
        struct open_span *open = &pairer->open.items[all.items[i].slot];
        size_t next = i + MOST_UNMATCHED_ABREAST;
        nanos until = time;
        /* So many in a row with no end are no work that hangs: their ends were not recorded. */
        if (next < all.count && all.items[next].track_group == all.items[i].track_group)
            until = rule_of(pairer, open->span.rule)->takes_turns
                        ? open->span.range.start
                        : pairer->open.items[all.items[next].slot].span.range.start;
        open->span.range.end = MAX(MIN(until, known_until(pairer, open)), open->span.range.start);
        open->span.edges |= END_UNKNOWN;
        count_unmatched(pairer, open, time);
        track_writer_put_aside(pairer->writer, open->span);
        open_begins_remove(&pairer->begins, all.items[i].slot);
    }
    array_finish(&all);
}

/* As far as one edge tells. It is filled in where it lies, since a copy of it would stall. */
static ALWAYS_INLINE void describe_span(const struct pairer *pairer, const struct edge *edge,
                                        struct span *span)
{
    namer_place(pairer->namer, edge, span);
    span->range = edge->at.item.range;
    span->event = edge->at.event;
    span->end_event = NO_ID;
    span->edges = edge->at.edges & START_UNKNOWN;
    if (rule_of(pairer, edge->rule)->pairing == PAIR_BY_STARS)
        track_writer_set_key(pairer->writer, span, edge->at.key);
}

static void begin_span(struct pairer *pairer, const struct edge *edge,
                       const struct arrival *arrival)
{
    if (open_begins_count(&pairer->begins) == MAX_OPEN)
        write_unmatched(pairer, pairer->begins.serial - MAX_OPEN / 2, edge->time);
    const struct track_rule *rule = rule_of(pairer, edge->rule);
    uint32_t slot = rule->pairing == PAIR_BY_THREAD || edge->has_key
                        ? open_begins_add(&pairer->begins, arrival->key)
                        : open_begins_add_keyless(&pairer->begins);
    array_cover(&pairer->open, slot);
    struct nest *nest =
        rule_nests(rule) ? nest_at(pairer, edge->rule, arrival->actor, edge->time) : NULL;
    bool in_nest = nest && nest->slots.count < MAX_SPAN_DEPTH;
    struct open_span *open = &pairer->open.items[slot];
    *open = (struct open_span){
        .value = edge->has_key ? edge->key : 0,
        .limit = in_nest ? NANOS_MAX : NANOS_MIN,
        .paused = NANOS_MAX,
        .superseded = NANOS_MAX,
        .sectors = rule->is_block && edge->has_key ? edge->request.sectors : 0,
        .depth_track = rule->depth_name.size ? namer_depth_track(pairer->namer, edge) : 0,
        .actor = arrival->actor,
        .thread = arrival->thread,
        .depth = in_nest ? (uint8_t)nest->slots.count : 0,
        .has_value = edge->has_key,
        .in_nest = in_nest};
    describe_span(pairer, edge, &open->span);
    if (in_nest)
        array_push(&nest->slots, slot);
    change_depth(pairer, open, edge->time, 1);
}

static void end_span(struct pairer *pairer, const struct edge *edge, struct open_span *open)
{
    const struct track_rule *rule = rule_of(pairer, edge->rule);
    uint32_t earlier = pairer->begins.slots.items[slot_of(pairer, open)].earlier;
    if (rule->is_block && earlier != NO_ID)
        pairer->open.items[earlier].superseded =
            MIN(pairer->open.items[earlier].superseded, open->span.range.start);
    if (rule->slice_name.count && !open->span.name)
        namer_name_at_end(pairer->namer, edge, &open->span);
    change_depth(pairer, open, edge->time, -1);
    open->span.edges |= edge->at.edges & END_UNKNOWN;
    if (edge->at.file->index == open->span.owner.file)
        open->span.end_event = edge->at.event;
    if (open->in_nest && open->depth > 0)
        nest_at(pairer, edge->rule, open->actor, edge->time);
    if (!end_nested(pairer, open, edge->time))
        track_writer_put_aside(pairer->writer, open->span);
    open_begins_remove(&pairer->begins, slot_of(pairer, open));
}

/* The first of a period's events ends nothing. */
static void end_alone(struct pairer *pairer, const struct edge *edge, uint32_t actor)
{
    const struct track_rule *rule = rule_of(pairer, edge->rule);
    if (rule->skips_lone_ends || !edge->has_owner || rule_is_period(rule) ||
        (rule->is_block && edge->has_key && edge->request.may_lack_issue))
        return;
    struct span span;
    describe_span(pairer, edge, &span);
    span.edges = (uint8_t)(edge->at.edges | START_UNKNOWN);
    if (!rule_nests(rule) ||
        !track_writer_put_nested(
            pairer->writer, &span,
            (lane_number)nest_at(pairer, edge->rule, actor, edge->time)->slots.count))
        track_writer_put_aside(pairer->writer, span);
}

static void put_by_duration(struct pairer *pairer, const struct edge *edge)
{
    if (!edge->has_value || !edge->has_owner || edge->duration < 0)
        return;
    struct span span;
    describe_span(pairer, edge, &span);
    span.range =
        (struct range){MAX(nanos_sub(edge->time, edge->duration), NANOS_MIN + 1), edge->time};
    track_writer_put_aside(pairer->writer, span);
}

static bool can_wait_for(const struct pairer *pairer, const struct open_span *open,
                         const struct edge *edge)
{
    if (!pairer->losses->any || (rule_of(pairer, edge->rule)->unique && open->has_value &&
                                 edge->has_key && open->value == edge->key))
        return true;
    const struct trace_file *own = &pairer->trace->files.items[open->span.owner.file];
    return whole_until(pairer, open, own) >= edge->time &&
           whole_until(pairer, open, edge->at.file) >= edge->time;
}

/* NULL if none is open. Those that a gap has cut off are given up on the way. */
static struct open_span *find_open(struct pairer *pairer, const struct edge *edge,
                                   const struct arrival *arrival)
{
    if (rule_of(pairer, edge->rule)->pairing != PAIR_BY_THREAD && !edge->has_key)
        return NULL;
    for (uint32_t slot; (slot = open_begins_find(&pairer->begins, arrival->key)) != NO_ID;) {
        struct open_span *open = &pairer->open.items[slot];
        if (can_wait_for(pairer, open, edge))
            return open;
        give_up(pairer, open, edge->time);
    }
    return NULL;
}

static uint64_t key_in_scope(uint64_t scope, int64_t key)
{
    return key_of_fields((const uint64_t[]){scope, (uint64_t)key}, 2);
}

static struct arrival arrival_of(const struct pairer *pairer, const struct edge *edge)
{
    const struct track_rule *rule = rule_of(pairer, edge->rule);
    bool keeps_to_thread = rule_keeps_to_thread(rule);
    uint64_t file = pairer->files_apart ? edge->at.file->index : 0;
    struct arrival arrival = {.actor = edge_actor(pairer->trace, edge),
                              .thread = keeps_to_thread ? edge->at.thread : NO_ID};
    arrival.scope =
        (file * pairer->rule_count + edge->rule) << 32 | (keeps_to_thread ? arrival.actor : 0);
    arrival.key = rule->pairing == PAIR_BY_THREAD || !edge->has_key
                      ? arrival.scope
                      : key_in_scope(arrival.scope, edge->key);
    return arrival;
}

/* What is left of the request goes on from the next sector. */
static void complete_part(struct pairer *pairer, const struct edge *edge, struct open_span *open,
                          const struct arrival *arrival)
{
    open->sectors -= edge->request.sectors;
    open->value = edge->request.key_of_rest;
    open_begins_change_key(&pairer->begins, slot_of(pairer, open),
                           key_in_scope(arrival->scope, open->value));
}

void pairer_take(struct pairer *pairer, const struct edge *edge)
{
    const struct track_rule *rule = rule_of(pairer, edge->rule);
    if (rule->pairing == PAIR_BY_DURATION) {
        put_by_duration(pairer, edge);
        return;
    }
    struct arrival arrival = arrival_of(pairer, edge);
    struct open_span *open = find_open(pairer, edge, &arrival);
    if (edge->side == SIDE_PAUSE) {
        if (open) {
            change_depth(pairer, open, edge->time, -1);
            open->paused = MIN(open->paused, edge->time);
        }
    } else if (edge->side == SIDE_BEGIN) {
        if (open && open->paused != NANOS_MAX) {
            open->paused = NANOS_MAX;
            change_depth(pairer, open, edge->time, 1);
        } else if (edge->has_owner && !(open && rule->skips_repeats)) {
            begin_span(pairer, edge, &arrival);
        }
    } else if (!open) {
        end_alone(pairer, edge, arrival.actor);
    } else if (rule->is_block && edge->request.sectors < open->sectors) {
        complete_part(pairer, edge, open, &arrival);
    } else {
        end_span(pairer, edge, open);
    }
}

struct pairer *pairer_create(struct namer *namer, const struct losses *losses, bool files_apart)
{
    struct pairer *pairer = NEW(struct pairer);
    *pairer = (struct pairer){namer,
                              namer->edges->rules->items,
                              namer->edges->rules->count,
                              losses->trace,
                              losses,
                              namer->writer,
                              .files_apart = files_apart};
    return pairer;
}

void pairer_complete(struct pairer *pairer)
{
    write_unmatched(pairer, UINT64_MAX, NANOS_MAX);
    for (enum track_type type = 0; type < TRACK_TYPES; type++) {
        array_each(nest, &pairer->nests[type])
            array_finish(&nest->slots);
        array_finish(&pairer->nests[type]);
    }
    array_finish(&pairer->open);
    open_begins_finish(&pairer->begins);
    free(pairer);
}
