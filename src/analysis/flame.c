#include "analysis/flame.h"

#include "analysis/flame_tree.h"
#include "analysis/holdings.h"
#include "analysis/samples.h"
#include "analysis/walk.h"

static const struct {
    const char *name, *unit;
} weights[FLAME_WEIGHTS] = {
    [WEIGHT_WALL] = {"wall", "wall time"},
    [WEIGHT_CPU] = {"cpu", "time on CPU"},
    [WEIGHT_CALLS] = {"calls", "calls"},
    [WEIGHT_SAMPLES] = {"samples", "samples"},
};

struct builder {
    struct call_visitor visitor;
    struct flame_tree tree;
    struct lexicon names;
    enum flame_weight weight;
    bool by_period;
    bool in_baseline;
    int64_t incomplete;
};

const char *flame_weight_name(enum flame_weight weight)
{
    return weights[weight].name;
}

bool flame_weight_parse(struct text name, enum flame_weight *weight, struct error *error)
{
    for (*weight = 0; *weight < FLAME_WEIGHTS; ++*weight)
        if (text_is(name, weights[*weight].name))
            return true;
    return FAIL(error, "a weight is wall, cpu, calls or samples, not '%.*s'", TEXT_ARGS(name));
}

enum flame_weight flame_default_weight(const struct trace *trace)
{
    return trace_holds(trace, HOLDS_SAMPLES) && !trace_holds(trace, HOLDS_SLICES) ? WEIGHT_SAMPLES
                                                                                  : WEIGHT_WALL;
}

static bool check_weight(const struct trace *trace, enum flame_weight weight, struct error *error)
{
    return trace_require(trace, weight == WEIGHT_SAMPLES ? HOLDS_SAMPLES : HOLDS_SLICES, error) &&
           (weight != WEIGHT_CPU || trace_require(trace, HOLDS_SCHEDULING, error));
}

static void charge(const struct builder *builder, struct flame_node *node, int64_t weight)
{
    int64_t *self = builder->in_baseline ? &node->baseline_self : &node->self;
    *self = nanos_add(*self, weight);
    node->calls += !builder->in_baseline;
}

static void enter_call(struct call_visitor *visitor, struct call *call)
{
    struct builder *builder = CONTAINER_OF(visitor, struct builder, visitor);
    flame_id parent = call->caller
                          ? call->caller->mark
                          : flame_tree_child(&builder->tree, FLAME_ROOT,
                                             lexicon_add_type(&builder->names, call->track->type));
    call->mark = flame_tree_child(&builder->tree, parent, call->name);
}

static void leave_call(struct call_visitor *visitor, const struct call *call)
{
    struct builder *builder = CONTAINER_OF(visitor, struct builder, visitor);
    if (!call->kept)
        return;
    struct flame_node *node = &builder->tree.flame.nodes.items[call->mark];
    charge(builder, node,
           builder->weight == WEIGHT_WALL  ? call_self(call)
           : builder->weight == WEIGHT_CPU ? call_self_cpu(call)
                                           : 1);
    node->incomplete |= call_is_incomplete(call);
    builder->incomplete += call_is_incomplete(call);
    if (!builder->in_baseline)
        flame_node_offer_longest(node, &call->item);
}

/* The node of its leaf. */
static flame_id add_sampled_stack(struct builder *builder, const struct sample_scan *sample)
{
    name_id event = lexicon_add_string(&builder->names, sample->file, sample->row.event);
    flame_id id = flame_tree_child(&builder->tree, FLAME_ROOT, event);
    struct text frames = file_string(sample->file, sample->row.stack);
    frames = frames.size ? frames : TEXT("[unknown]");
    for (size_t depth = 0; frames.size && depth < MAX_DEPTH; depth++)
        id = flame_tree_child(&builder->tree, id,
                              lexicon_add(&builder->names, text_split(&frames, ';')));
    return id;
}

static void add_samples(struct builder *builder, struct survey *survey)
{
    for (struct sample_scan scan = {.survey = survey}; sample_scan_next(&scan);) {
        flame_id leaf = add_sampled_stack(builder, &scan);
        charge(builder, &builder->tree.flame.nodes.items[leaf],
               builder->by_period ? sample_period(&scan.row) : 1);
    }
}

static bool add_scope(struct builder *builder, struct scope scope, bool is_baseline,
                      struct progress *progress, struct error *error)
{
    struct survey survey;
    survey_init(&survey, scope, &builder->names, progress);
    builder->in_baseline = is_baseline;
    if (builder->weight == WEIGHT_SAMPLES)
        add_samples(builder, &survey);
    else
        walk_calls(&survey, &builder->visitor);
    return survey_finish(&survey, error);
}

static struct flame publish(struct builder *builder, struct flame_request request)
{
    if (request.bottom_up)
        flame_tree_invert(&builder->tree);
    struct flame flame = flame_tree_publish(&builder->tree, &builder->names);
    flame.request = request;
    flame.by_period = builder->by_period;
    flame.incomplete = builder->incomplete;
    return flame;
}

/* `baseline` may be NULL. */
static bool build(const struct scope *baseline, struct scope scope, struct flame_request request,
                  struct progress *progress, struct flame *flame, struct error *error)
{
    *flame = (struct flame){0};
    if (!check_weight(scope.trace, request.weight, error))
        return false;
    struct builder builder = {.visitor = {enter_call, leave_call}, .weight = request.weight};
    builder.by_period = request.weight == WEIGHT_SAMPLES &&
                        samples_differ_in_period(scope.trace, baseline ? ALL_TIME : scope.range);
    flame_tree_init(&builder.tree);
    bool done = (!baseline || add_scope(&builder, *baseline, true, progress, error)) &&
                add_scope(&builder, scope, false, progress, error);
    if (done) {
        *flame = publish(&builder, request);
        flame->time_unit = scope.trace->unit;
        flame->differential = baseline != NULL;
    }
    flame_tree_finish(&builder.tree);
    lexicon_finish(&builder.names);
    return done;
}

bool flame_compute(struct scope scope, struct flame_request request, struct progress *progress,
                   struct flame *flame, struct error *error)
{
    return build(NULL, scope, request, progress, flame, error);
}

bool flame_compare(struct scope before, struct scope after, struct flame_request request,
                   struct progress *progress, struct flame *flame, struct error *error)
{
    return build(&before, after, request, progress, flame, error);
}

void flame_finish(struct flame *flame)
{
    array_finish(&flame->nodes);
    arena_finish(&flame->names);
    *flame = (struct flame){0};
}

const char *flame_unit_name(const struct flame *flame)
{
    return flame->by_period ? "sampled events" : weights[flame->request.weight].unit;
}

bool flame_weighs_time(const struct flame *flame)
{
    return flame->request.weight == WEIGHT_WALL || flame->request.weight == WEIGHT_CPU;
}

struct label flame_format_weight(const struct flame *flame, int64_t weight)
{
    return flame_weighs_time(flame) ? format_duration(weight, flame->time_unit)
                                    : format_count(weight);
}

flame_id flame_next(const struct flame *flame, flame_id id)
{
    const struct flame_node *nodes = flame->nodes.items;
    if (nodes[id].first_child != NO_ID)
        return nodes[id].first_child;
    while (id != FLAME_ROOT && nodes[id].next_sibling == NO_ID)
        id = nodes[id].parent;
    return nodes[id].next_sibling;
}
