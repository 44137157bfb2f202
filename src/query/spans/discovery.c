#include "query/spans/discovery.h"

enum {
    MAX_RULES_IN_ALL = 4096
};

static const struct suffixes {
    const char *begin, *end;
} suffixes[] = {{"_begin", "_end"}, {"_start", "_stop"}, {"_start", "_end"}, {"_entry", "_exit"}};

static bool is_free(const struct type_entry *type)
{
    return type->count > 0 && !type->tracked;
}

static bool ends_with(struct text text, const char *suffix)
{
    return text.size > strlen(suffix) &&
           text_is(text_skip(text, text.size - strlen(suffix)), suffix);
}

bool type_may_pair(const struct trace_file *file, const struct type_entry *type)
{
    struct text name = file_string(file, type->name);
    for (size_t i = 0; i < COUNT_OF(suffixes) && is_free(type); i++)
        if (ends_with(name, suffixes[i].begin) || ends_with(name, suffixes[i].end))
            return true;
    return false;
}

static bool is_taken(const struct span_rules *rules, const struct span_rule *found)
{
    array_each(rule, &rules->list) {
        bool same_events = pattern_matches(&rule->begin, found->begin.source, NULL) &&
                           pattern_matches(&rule->end, found->end.source, NULL);
        if ((!rule->file || rule->file == found->file) &&
            (same_events || text_equal(rule->name, found->name)))
            return true;
    }
    return false;
}

/* `names` has the string of each free type, by the hash of its name. */
static void try_suffixes(struct span_rules *rules, const struct trace_file *file,
                         const struct map *names, const struct type_entry *type,
                         struct suffixes pair)
{
    struct text begin = file_string(file, type->name);
    if (!ends_with(begin, pair.begin))
        return;
    struct text stem = {begin.data, begin.size - strlen(pair.begin)};
    char *wanted = string_printf("%.*s%s", TEXT_ARGS(stem), pair.end);
    string_id end = map_get(names, text_hash(text_from(wanted)));
    free(wanted);
    if (end == NO_ID)
        return;
    struct span_rule rule = {.name = stem,
                             .begin = pattern_exact(begin),
                             .end = pattern_exact(file_string(file, end)),
                             .file = file,
                             .drawn = type->is_drawn};
    if (!is_taken(rules, &rule))
        array_push(&rules->list, rule);
}

/* As an export of ttv's own does. */
static bool brings_spans(const struct trace_file *file)
{
    array_each(track, &store_without_spans(file)->catalog.tracks)
        if (track->type == TRACK_SPAN)
            return true;
    return file->store->catalog.overview.is_restored;
}

void discover_rules(struct span_rules *rules, const struct trace *trace)
{
    array_each(file, &trace->files) {
        if (brings_spans(file))
            continue;
        struct map names = {0};
        size_t most = MIN(rules->list.count + MAX_SPAN_RULES, MAX_RULES_IN_ALL);
        array_each(type, &file->store->catalog.types)
            if (is_free(type))
                map_put(&names, text_hash(file_string(file, type->name)), type->name);
        array_each(type, &file->store->catalog.types)
            for (size_t i = 0; i < COUNT_OF(suffixes) && is_free(type) && rules->list.count < most;
                 i++)
                try_suffixes(rules, file, &names, type, suffixes[i]);
        map_finish(&names);
    }
}

/* A probe's __probe_ip and LTTng's contexts are the recorder's, not the program's. */
static bool could_be_key(const struct field *field)
{
    return field && field_is_integer(field) && !field->is_common &&
           !text_starts_with(text_from(field->name), "__") &&
           !text_starts_with(text_from(field->name), "context.");
}

void discover_shared_fields(struct span_rule *rule, struct event_reader *reader,
                            struct buffer *names)
{
    ARRAY(const struct event_type *) types = {0};
    array_each(file, &reader->trace->files) {
        for (type_id id = 0;
             (!rule->file || rule->file == file) && id < file->store->catalog.types.count; id++) {
            struct text name = file_type_name(file, id);
            bool used = file->store->catalog.types.items[id].count &&
                        (pattern_matches(&rule->begin, name, NULL) ||
                         pattern_matches(&rule->end, name, NULL));
            if (used && event_reader_type(reader, file, id))
                array_push(&types, event_reader_type(reader, file, id));
        }
    }
    rule->shared_fields = 0;
    for (size_t i = 0; types.count && i < types.items[0]->field_count; i++) {
        struct text name = text_from(types.items[0]->fields[i].name);
        bool shared = true;
        array_each(type, &types)
            shared = shared && could_be_key(event_type_field(*type, name));
        if (!shared)
            continue;
        if (names)
            buffer_printf(names, "%s%s", rule->shared_fields ? ", " : "", name.data);
        rule->field = rule->shared_fields++ ? TEXT("") : name;
    }
    array_finish(&types);
}
