#include "query/search/finder.h"

#include "base/heap.h"
#include "query/messages.h"
#include "query/search/suggestions.h"

/* The names of one file's slices that a pattern matches. */
struct name_set {
    struct tag_set tags;
    uint32_t count;
    uint8_t bits[]; /* by string id */
};

/* A pattern that wants the events of some type: all, or those whose text it matches. */
struct interest {
    uint32_t target;
    bool by_text;
    const struct field *line; /* that was written to trace_marker; may be NULL */
};

struct interests {
    ARRAY(struct interest) list;
};

/* One lane of slices for one pattern, or the events of a file for all. It is at a match. */
struct source {
    struct lane_cursor cursor;
    struct row_span rows; /* from that match to the end of its block */
    struct tag_set tags;
    struct item_lane lane;
    const struct trace_file *file;
    const struct name_set *names;  /* for slices */
    const struct interests *types; /* for events, by type */
    uint64_t tag;                  /* of the match */
    size_t interest;               /* among those in the event's type */

    nanos time;
    int64_t order; /* at one time: the ends of slices, then all else as it was recorded */
    uint32_t target;
};

struct finder {
    struct event_reader *reader;
    const struct finder_target *targets;
    size_t count;
    struct progress *progress;
    bool *occurs;         /* by pattern */
    struct text *lacking; /* likewise: a field that a type with its name lacks */
    ARRAY(struct name_set *) names;
    struct interests **types;    /* by file, then type */
    ARRAY(struct source *) heap; /* with the earliest first */
    struct buffer key, message;
};

/* By a marker's whole line, or by a message's name. `key` may be NULL. */
static NEVER_INLINE bool matches_text(struct finder *finder, const struct source *source,
                                      struct interest interest, struct buffer *key)
{
    const struct pattern *pattern = &finder->targets[interest.target].pattern;
    struct trace_event event = event_read(finder->reader, source->file, source->rows.first);
    if (interest.line &&
        pattern_matches(
            pattern, text_trim(field_string(interest.line, event_payload(finder->reader, &event))),
            key))
        return true;
    struct message message;
    return event_message(finder->reader, &event, &finder->message, &message) && message.name.size &&
           pattern_matches(pattern, message.name, key);
}

static ALWAYS_INLINE bool takes_event(struct finder *finder, struct source *source, uint64_t type)
{
    if (type >= source->file->store->catalog.types.count)
        return false;
    for (const struct interests *interests = &source->types[type];
         source->interest < interests->list.count; source->interest++) {
        struct interest interest = interests->list.items[source->interest];
        source->target = interest.target;
        if (!interest.by_text || matches_text(finder, source, interest, NULL))
            return true;
    }
    return false;
}

static ALWAYS_INLINE void set_sort_key(const struct finder *finder, struct source *source)
{
    uint32_t index = source->rows.first;
    source->time = lane_value(&source->cursor, index, COLUMN_KEY);
    source->order = index;
    if (source->lane.kind == ITEM_EVENT)
        return;
    nanos wait =
        finder->targets[source->target].by_end ? lane_value(&source->cursor, index, COLUMN_DUR) : 0;
    source->time = nanos_add(source->time, wait);
    source->order = wait ? INT64_MIN : lane_value(&source->cursor, index, COLUMN(slice_row, event));
}

/* Moves to the first row whose tag may be wanted, or else to the block's last. Returns its tag. */
static ALWAYS_INLINE uint64_t pass_unwanted(struct source *source)
{
    struct row_span rows = source->rows;
    uint64_t tag = (uint64_t)lane_value(&source->cursor, rows.first, COLUMN_TAG);
    const struct packed_column *tags = &source->cursor.block.columns[COLUMN_TAG];
    while (!tag_set_may_hold(&source->tags, tag) && rows.first + 1 < rows.end)
        tag = (uint64_t)column_value(tags, ++rows.first - source->cursor.first);
    source->interest = rows.first == source->rows.first ? source->interest : 0;
    source->rows.first = rows.first;
    return tag;
}

/* Moves to the first match from where it stands. False if there is none. */
static ALWAYS_INLINE bool advance_to_match(struct finder *finder, struct source *source)
{
    for (;; source->rows.first++, source->interest = 0) {
        if (source->rows.first >= source->rows.end &&
            (progress_cancelled(finder->progress) ||
             !lane_next_block(&source->cursor.lane, source->rows.first, FORWARD, source->tags,
                              &source->rows)))
            return false;
        uint64_t tag = pass_unwanted(source);
        if (source->names
                ? tag < source->names->count && (source->names->bits[tag / 8] >> tag % 8 & 1)
                : takes_event(finder, source, tag)) {
            source->tag = tag;
            set_sort_key(finder, source);
            return true;
        }
    }
}

static bool add_source(struct finder *finder, struct source *source)
{
    source->cursor.lane = item_lane_open(finder->reader->trace, source->lane);
    if (!advance_to_match(finder, source))
        return false;
    array_push(&finder->heap, memory_duplicate(source, 1, sizeof *source));
    return true;
}

static struct name_set *match_names(const struct trace_file *file, const struct pattern *pattern)
{
    struct string_cursor strings = string_cursor_on(file->store);
    uint32_t count = store_string_count(file->store);
    struct name_set *names = memory_zeroed(1, sizeof *names + count / 8 + 1);
    names->count = count;
    for (string_id id = 0; id < count; id++) {
        if (pattern_matches(pattern, string_cursor_read(&strings, id), NULL)) {
            names->bits[id / 8] |= (uint8_t)(1 << id % 8);
            tag_set_add(&names->tags, id);
        }
    }
    return names;
}

static bool seek_slices(struct finder *finder, const struct trace_file *file, uint32_t target)
{
    const struct trace *trace = finder->reader->trace;
    struct name_set *names = match_names(file, &finder->targets[target].pattern);
    bool any = false;
    for (track_id id = 0; id < trace->tracks.count; id++) {
        const struct trace_track *track = trace_track(trace, id);
        for (lane_number depth = 0;
             track->file == file && has_recorded_slices(track) && depth < track->depths; depth++)
            any |= add_source(finder, &(struct source){.tags = names->tags,
                                                       .lane = {ITEM_SLICE, id, depth},
                                                       .file = file,
                                                       .names = names,
                                                       .target = target});
    }
    if (any)
        array_push(&finder->names, names);
    else
        free(names);
    return any;
}

/* As trace-cmd has them, a kernel's events may be named with their system. */
static bool matches_type(const struct pattern *pattern, const struct trace_file *file,
                         const struct type_entry *type, struct buffer *key)
{
    struct text name = file_string(file, type->name);
    if (pattern_matches(pattern, name, key))
        return true;
    if (!text_contains(pattern->parts[0], TEXT(":")))
        return false;
    char *full = string_printf("%s:%s", file_string(file, type->system).data, name.data);
    bool matches = pattern_matches(pattern, text_from(full), key);
    free(full);
    return matches;
}

/* The format's text tells of most types, which then need not be parsed. */
static bool has_field(struct event_reader *reader, const struct trace_file *file, type_id id,
                      struct text names)
{
    bool is_mentioned = false;
    for (struct text rest = names; rest.size && !is_mentioned;)
        is_mentioned =
            text_contains(file_string(file, file_type(file, id)->format), text_split(&rest, '|'));
    const struct event_type *type = is_mentioned ? event_reader_type(reader, file, id) : NULL;
    return type && event_type_field_among(type, names);
}

static bool takes_type(struct event_reader *reader, const struct finder_target *target,
                       const struct trace_file *file, type_id id, struct text *lacking)
{
    if (!file_type(file, id)->count ||
        !matches_type(&target->pattern, file, file_type(file, id), NULL))
        return false;
    for (size_t i = 0; i < target->field_count; i++) {
        if (has_field(reader, file, id, target->fields[i]) ||
            (!target->events_only && type_has_messages(reader, file, id)))
            continue;
        *lacking = target->pattern.stars ? *lacking : target->fields[i];
        return false;
    }
    return true;
}

bool finder_takes_type(struct event_reader *reader, const struct finder_target *target,
                       const struct trace_file *file, type_id type)
{
    return takes_type(reader, target, file, type, &(struct text){0});
}

static bool seek_events(struct finder *finder, const struct trace_file *file, uint32_t target)
{
    bool any = false;
    for (type_id id = 0; id < file_type_count(file); id++) {
        if (takes_type(finder->reader, &finder->targets[target], file, id,
                       &finder->lacking[target])) {
            array_push(&finder->types[file->index][id].list, (struct interest){.target = target});
            any = true;
        }
    }
    return any;
}

static struct source events_source(const struct trace_file *file, const struct interests *types)
{
    struct source source = {.cursor = {.lane = file->events},
                            .lane = {ITEM_EVENT, file->index, 0},
                            .file = file,
                            .types = types};
    for (type_id id = 0; id < file->store->catalog.types.count; id++)
        if (types[id].list.count)
            tag_set_add(&source.tags, id);
    return source;
}

static bool seek_markers(struct finder *finder, const struct trace_file *file, uint32_t target)
{
    size_t count = file->store->catalog.types.count;
    struct interests *alone = NEW_ARRAY(struct interests, count);
    for (type_id id = 0; id < count; id++) {
        const struct event_type *type = file_type_role(file, id) == EVENT_ROLE_MARKER
                                            ? event_reader_type(finder->reader, file, id)
                                            : NULL;
        const struct field *line = type ? event_type_field(type, TEXT("buf")) : NULL;
        if (line || type_has_messages(finder->reader, file, id))
            array_push(&alone[id].list, (struct interest){target, true, line});
    }
    struct source trial = events_source(file, alone);
    bool any = advance_to_match(finder, &trial);
    for (type_id id = 0; id < count; id++) {
        if (any && alone[id].list.count)
            array_push(&finder->types[file->index][id].list, alone[id].list.items[0]);
        array_finish(&alone[id].list);
    }
    free(alone);
    return any;
}

static void seek_in_file(struct finder *finder, const struct trace_file *file)
{
    finder->types[file->index] = NEW_ARRAY(struct interests, file->store->catalog.types.count);
    for (uint32_t i = 0; i < finder->count; i++) {
        const struct finder_target *target = &finder->targets[i];
        if (target->is_off || (target->file && target->file != file))
            continue;
        finder->occurs[i] |= target->events_only
                                 ? seek_events(finder, file, i)
                                 : seek_slices(finder, file, i) || seek_events(finder, file, i) ||
                                       seek_markers(finder, file, i);
    }
    struct source events = events_source(file, finder->types[file->index]);
    add_source(finder, &events);
}

static bool is_before(struct source *const *left, struct source *const *right)
{
    const struct source *a = *left, *b = *right;
    return a->time != b->time     ? a->time < b->time
           : a->order != b->order ? a->order < b->order
                                  : a->target < b->target;
}

struct finder *finder_create(struct event_reader *reader, const struct finder_target *targets,
                             size_t count, struct progress *progress)
{
    size_t files = reader->trace->files.count;
    struct finder *finder = NEW(struct finder);
    *finder = (struct finder){reader,
                              targets,
                              count,
                              progress,
                              .occurs = NEW_ARRAY(bool, count),
                              .lacking = NEW_ARRAY(struct text, count),
                              .types = NEW_ARRAY(struct interests *, files)};
    array_each(file, &reader->trace->files)
        seek_in_file(finder, file);
    heap_build(&finder->heap, is_before);
    return finder;
}

void finder_destroy(struct finder *finder)
{
    array_each(file, &finder->reader->trace->files) {
        for (type_id id = 0; id < file->store->catalog.types.count; id++)
            array_finish(&finder->types[file->index][id].list);
        free(finder->types[file->index]);
    }
    array_each(source, &finder->heap)
        free(*source);
    array_finish(&finder->heap);
    buffer_finish(&finder->key);
    buffer_finish(&finder->message);
    free(finder->types);
    array_each(names, &finder->names)
        free(*names);
    array_finish(&finder->names);
    free(finder->occurs);
    free(finder->lacking);
    free(finder);
}

static NEVER_INLINE struct text read_key(struct finder *finder, struct source *source)
{
    const struct pattern *pattern = &finder->targets[source->target].pattern;
    const struct trace_file *file = source->file;
    int64_t tag = (int64_t)source->tag;
    const struct interest *interest =
        source->names ? NULL : &source->types[tag].list.items[source->interest];
    if (!interest)
        pattern_matches(pattern, file_string(file, tag), &finder->key);
    else if (interest->by_text)
        matches_text(finder, source, *interest, &finder->key);
    else
        matches_type(pattern, file, &file->store->catalog.types.items[tag], &finder->key);
    return buffer_text(&finder->key);
}

static void describe_match(struct finder *finder, struct source *source, struct occurrence *found)
{
    uint32_t index = source->rows.first;
    *found = (struct occurrence){
        source->target,
        source->file,
        {source->lane, index, {source->time, source->time}},
        .key = finder->targets[source->target].pattern.stars ? read_key(finder, source) : TEXT("")};
    if (source->lane.kind == ITEM_EVENT) {
        int64_t thread = lane_value(&source->cursor, index, COLUMN(event_row, thread));
        found->thread = file_thread(source->file, thread);
        found->own_thread = (thread_id)thread;
        found->event = index;
        return;
    }
    union row row = lane_cursor_row(&source->cursor, index);
    found->item.range = interval_range(&row.interval);
    found->edges = (enum edge_flags)(row.slice.edges & (START_UNKNOWN | END_UNKNOWN));
    found->thread = trace_track(finder->reader->trace, source->lane.owner)->thread;
    found->own_thread =
        store_track(source->file->store, source->lane.owner - source->file->first_track).thread;
    found->event = (event_id)row.slice.event;
}

bool finder_next(struct finder *finder, struct occurrence *found)
{
    if (finder->heap.count == 0 || progress_cancelled(finder->progress))
        return false;
    struct source *source = finder->heap.items[0];
    describe_match(finder, source, found);
    if (source->names || ++source->interest == source->types[source->tag].list.count) {
        source->rows.first++;
        source->interest = 0;
    }
    if (!advance_to_match(finder, source)) {
        free(source);
        finder->heap.items[0] = finder->heap.items[--finder->heap.count];
    }
    heap_sift_down(&finder->heap, 0, is_before);
    return true;
}

bool finder_finds(const struct finder *finder, size_t target)
{
    return finder->occurs[target];
}

bool finder_lacks_field(const struct finder *finder, size_t target)
{
    return finder->lacking[target].size > 0;
}

bool finder_check(const struct finder *finder, size_t target, struct error *error)
{
    if (finder->occurs[target])
        return true;
    const struct pattern *pattern = &finder->targets[target].pattern;
    if (finder_lacks_field(finder, target))
        return FAIL(error, "'%.*s' has no field '%.*s'", TEXT_ARGS(pattern->source),
                    TEXT_ARGS(finder->lacking[target]));
    struct buffer names = {0};
    suggest_names(finder->reader->trace, pattern->source, &names);
    error_set(error, "no event or slice is named '%.*s'%s%s", TEXT_ARGS(pattern->source),
              names.size ? "; this trace has " : "", buffer_string(&names));
    buffer_finish(&names);
    return false;
}
