#include "query/scope.h"

#include "query/filter/matcher.h"

struct scope scope_retain(struct scope scope)
{
    return (struct scope){trace_retain(scope.trace), filter_retain(scope.filter), scope.range};
}

void scope_release(struct scope *scope)
{
    trace_release(scope->trace);
    filter_release(scope->filter);
    *scope = (struct scope){0};
}

static struct item first_event_in(const struct trace_file *file, struct matcher *matcher,
                                  struct text name)
{
    struct item_lane id = item_lane_of_events(file);
    struct lane_matcher events;
    lane_matcher_init(&events, matcher, id);
    events.needs.tags = (struct tag_set){{0}};
    for (type_id type = 0; type < file->store->catalog.types.count; type++)
        if (text_equal(file_type_name(file, type), name))
            tag_set_add(&events.needs.tags, type);
    struct row_span rows = events.in_range;
    for (uint32_t i; lane_matcher_next(&events, &rows, FORWARD, &i);)
        if (text_equal(file_type_name(file, lane_value(&events.cursor, i, COLUMN_TAG)), name))
            return item_at(matcher->eval.trace, id, i);
    return (struct item){0};
}

struct item scope_first_event(struct scope scope, struct text name)
{
    struct item found = {0};
    struct matcher matcher;
    matcher_init(&matcher, scope, MATCH_FILTER, NULL);
    for (size_t i = 0; i < scope.trace->files.count && !item_exists(&found); i++)
        found = first_event_in(&scope.trace->files.items[i], &matcher, name);
    matcher_finish(&matcher);
    return found;
}
