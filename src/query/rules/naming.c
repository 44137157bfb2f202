#include "query/rules/naming.h"

#include <inttypes.h>

enum {
    MAX_REMEMBERED_NAMES = 1 << 19
};

enum name_use {
    NAME_OF_SLICE,
    NAME_OF_TRACK,
    NAME_OF_DEPTH,
    NAME_USES
};

void namer_finish(struct namer *namer)
{
    map_finish(&namer->names);
    buffer_finish(&namer->text);
}

static string_id print_name(struct namer *namer, const struct edge *edge,
                            const struct name_template *name, enum name_use use)
{
    const struct track_rule *rule = &namer->edges->rules->items[edge->rule];
    struct buffer *text = &namer->text;
    text->size = 0;
    if (!template_print(edge_fields(namer->edges, edge), name, text) || !text->size) {
        if (use == NAME_OF_SLICE)
            return 0;
        text->size = 0;
        buffer_add(text, rule->name);
    }
    if (use != NAME_OF_SLICE && edge->stranger != NO_NUMBER)
        buffer_printf(text, " (%s %" PRId64 ")", rule->owner == OWNED_BY_CPU ? "CPU" : "tid",
                      edge->stranger);
    if (use == NAME_OF_DEPTH)
        buffer_printf(text, " %.*s", TEXT_ARGS(rule->depth_name));
    return track_writer_string(namer->writer, edge->owner.file, buffer_text(text));
}

static string_id find_name(struct namer *namer, const struct edge *edge,
                           const struct name_template *name, enum name_use use)
{
    uint64_t hash = use == NAME_OF_SLICE ? edge->slice_name : edge->track_name;
    if (name->count && !hash)
        return print_name(namer, edge, name, use);
    uint64_t scope = (uint64_t)edge->owner.file << 32 | (edge->rule * NAME_USES + use);
    uint64_t key = map_key(scope, hash ^ (uint64_t)edge->stranger << 1);
    string_id id = map_get(&namer->names, key);
    if (id != NO_ID)
        return id;
    if (namer->names.count == MAX_REMEMBERED_NAMES)
        map_finish(&namer->names);
    id = print_name(namer, edge, name, use);
    map_put(&namer->names, key, id);
    return id;
}

static ALWAYS_INLINE string_id name_for(struct namer *namer, const struct edge *edge,
                                        enum name_use use)
{
    const struct track_rule *rule = &namer->edges->rules->items[edge->rule];
    const struct name_template *name = use == NAME_OF_SLICE ? &rule->slice_name : &rule->track_name;
    bool is_rules = !name->source.size || (!name->count && name->source.data == rule->name.data);
    if (is_rules && (use == NAME_OF_SLICE || (use == NAME_OF_TRACK && edge->stranger == NO_NUMBER)))
        return 0;
    return find_name(namer, edge, name, use);
}

void namer_place(struct namer *namer, const struct edge *edge, struct span *span)
{
    *span = (struct span){.owner = edge->owner, .rule = edge->rule};
    span->name = name_for(namer, edge, NAME_OF_SLICE);
    span->track = name_for(namer, edge, NAME_OF_TRACK);
}

string_id namer_depth_track(struct namer *namer, const struct edge *edge)
{
    return name_for(namer, edge, NAME_OF_DEPTH);
}

void namer_name_at_end(struct namer *namer, const struct edge *end, struct span *span)
{
    struct field_reader *reader = edge_fields(namer->edges, end);
    if (span->event != NO_ID)
        field_reader_add_begin(reader, &reader->events->trace->files.items[span->owner.file],
                               span->event);
    namer->text.size = 0;
    if (template_print(reader, &reader->rule->slice_name, &namer->text))
        span->name =
            track_writer_string(namer->writer, span->owner.file, buffer_text(&namer->text));
}
