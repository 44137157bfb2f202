#include "query/rules/track_writer.h"

#include "base/sorter.h"

enum {
    DEPTH_BUDGET = 16 << 20
};

struct span_track {
    nanos end;
    track_id track; /* in the supplement's catalog */
};

/* The tracks of one name, type and owner. */
struct track_group {
    struct track like;
    file_index file;
    ARRAY(struct span_track) span_tracks; /* by their ends */
    nanos last_turn; /* the begin of its latest complete span, if they take turns */
    group_id values; /* of a counter */
    int64_t count;
};

struct rule_output {
    struct rule_counts counts;
    string_id name, process_counter; /* the second is 0 until it is needed */
    uint32_t series_plus_one;        /* in the supplement's catalog */
    /* The place of its last span, which the next often has too. */
    struct rule_track_owner last_owner;
    string_id last_track;
    enum track_type last_type;
    uint32_t last_group_plus_one;
};

struct file_output {
    struct supplement_writer supplement;
    struct time_map to_axis;
    const struct trace_file *source;
    ARRAY(struct rule_output) rules;
    ARRAY(track_id) nests_plus_one[TRACK_TYPES]; /* by thread */
};

struct depth_change {
    uint32_t group;
    int32_t change;
};

struct track_writer {
    const struct track_rules *rules;
    ARRAY(struct file_output) files;
    struct map slots; /* by group_key() */
    ARRAY(struct track_group) groups;
    size_t further_tracks, named_tracks;
    struct sorter *depth_changes; /* NULL until there is one */
};

struct track_writer *track_writer_create(const struct trace_file *files, size_t file_count,
                                         const struct track_rules *rules,
                                         const struct supplement_writer *supplements)
{
    struct track_writer *writer = NEW(struct track_writer);
    writer->rules = rules;
    for (size_t i = 0; i < file_count; i++)
        array_push(&writer->files, (struct file_output){supplements[i], .to_axis = files[i].to_axis,
                                                        .source = &files[i]});
    return writer;
}

string_id track_writer_string(struct track_writer *writer, file_index file, struct text text)
{
    return writer_string(writer->files.items[file].supplement.writer, text);
}

void track_writer_set_key(struct track_writer *writer, struct span *span, struct text key)
{
    span->key_kind = key_is_integer(key, &span->key) ? SPAN_KEY_INTEGER : SPAN_KEY_STRING;
    if (span->key_kind == SPAN_KEY_STRING)
        span->key = writer->files.items[span->owner.file].supplement.first_string +
                    track_writer_string(writer, span->owner.file, key);
}

static struct rule_output *output_of(struct track_writer *writer, const struct span *span)
{
    struct file_output *file = &writer->files.items[span->owner.file];
    array_cover(&file->rules, span->rule);
    struct rule_output *output = &file->rules.items[span->rule];
    if (!output->name)
        output->name =
            track_writer_string(writer, span->owner.file, writer->rules->items[span->rule].name);
    return output;
}

static uint64_t group_key(struct rule_track_owner owner, enum track_type type, string_id name)
{
    return span_track_key(&(struct span){.owner = owner, .rule = type, .track = name});
}

static struct track track_like(struct rule_track_owner owner, enum track_type type, string_id name)
{
    return (struct track){
        name, type, owner.thread, owner.process, owner.cpu, .writer = NO_ID, .by_rule = true};
}

static uint32_t group_named(struct track_writer *writer, struct rule_track_owner owner,
                            enum track_type type, string_id name)
{
    uint32_t slot = map_get(&writer->slots, group_key(owner, type, name));
    if (slot != NO_ID)
        return slot;
    map_put(&writer->slots, group_key(owner, type, name), (uint32_t)writer->groups.count);
    array_push(&writer->groups, (struct track_group){track_like(owner, type, name),
                                                     .file = owner.file, .last_turn = NANOS_MIN});
    return (uint32_t)writer->groups.count - 1;
}

/* Where there are too many names, a span goes to a track with its rule's name. For a value there is
 * then no group, and this is NO_ID. */
static uint32_t group_of(struct track_writer *writer, const struct span *span, enum track_type type)
{
    struct rule_output *output = output_of(writer, span);
    if (output->last_group_plus_one && output->last_track == span->track &&
        output->last_type == type &&
        memcmp(&output->last_owner, &span->owner, sizeof span->owner) == 0)
        return output->last_group_plus_one - 1;
    string_id name = span->track ? span->track : output->name;
    uint32_t slot = map_get(&writer->slots, group_key(span->owner, type, name));
    const struct track_rule *rule = &writer->rules->items[span->rule];
    if (slot == NO_ID && (rule->track_name.count || rule->kind == RULE_DRAWING) &&
        writer->named_tracks++ >= MAX_NAMED_TRACKS) {
        output->counts.crowded++;
        return type == TRACK_COUNTER ? NO_ID : group_named(writer, span->owner, type, output->name);
    }
    slot = slot == NO_ID ? group_named(writer, span->owner, type, name) : slot;
    output->last_owner = span->owner;
    output->last_track = span->track;
    output->last_type = type;
    output->last_group_plus_one = slot + 1;
    return slot;
}

static track_id add_track(struct track_writer *writer, file_index file, struct track track)
{
    struct store_writer *store = writer->files.items[file].supplement.writer;
    track.lanes =
        writer_add_group(store, track.type == TRACK_COUNTER ? GROUP_COUNTER : GROUP_SPANS);
    array_push(&store->catalog.tracks, track);
    return (track_id)store->catalog.tracks.count - 1;
}

static void add_to_series(struct track_writer *writer, const struct span *span,
                          struct rule_output *output, struct span_place_row where)
{
    struct store_writer *store = writer->files.items[span->owner.file].supplement.writer;
    if (!output->series_plus_one) {
        struct series series = {.name = output->name,
                                .lanes = writer_add_group(store, GROUP_SERIES),
                                .given = rule_is_users(&writer->rules->items[span->rule])};
        array_push(&store->catalog.series, series);
        output->series_plus_one = (uint32_t)store->catalog.series.count;
    }
    if (span->edges)
        return;
    struct series *series = &store->catalog.series.items[output->series_plus_one - 1];
    series->total = nanos_add(series->total, range_length(span->range));
    union row duration = {.counter = {where.ts, (double)range_length(span->range)}};
    writer_append(store, series->lanes, LANE_DURATIONS, SHAPE_COUNTER, duration.values);
    writer_append(store, series->lanes, LANE_PLACES, SHAPE_SPAN_PLACE,
                  (union row){.span_place = where}.values);
}

static void put(struct track_writer *writer, const struct span *span, track_id track,
                lane_number lane)
{
    const struct file_output *file = &writer->files.items[span->owner.file];
    struct store_writer *store = file->supplement.writer;
    struct rule_output *output = output_of(writer, span);
    group_id group = store->catalog.tracks.items[track].lanes;
    string_id name = span->name ? span->name : output->name, first = file->supplement.first_string;
    struct range own = time_map_undo_range(file->to_axis, span->range);
    union row row = {
        .span = {{own.start, first + name, range_length(own), span->edges, id_column(span->event),
                  name == output->name ? 0 : first + output->name},
                 id_column(span->end_event),
                 span->key_kind,
                 span->key}};
    writer_append(store, group, lane, SHAPE_SPAN, row.values);
    ++*(span->edges ? &output->counts.unmatched : &output->counts.complete);
    if (writer->rules->items[span->rule].kind == RULE_SPAN)
        add_to_series(writer, span, output,
                      (struct span_place_row){own.end, file->supplement.first_track + track, lane,
                                              writer_lane_rows(store, group, lane) - 1});
}

static track_id nest_of(struct track_writer *writer, struct rule_track_owner owner,
                        enum track_type type)
{
    struct file_output *file = &writer->files.items[owner.file];
    if (owner.thread < file->nests_plus_one[type].count &&
        file->nests_plus_one[type].items[owner.thread])
        return file->nests_plus_one[type].items[owner.thread] - 1;
    uint32_t slot = group_named(writer, owner, type, NO_ID);
    struct track_group *group = &writer->groups.items[slot];
    if (group->span_tracks.count == 0) {
        const char *title =
            track_types[type].title ? track_types[type].title : track_type_name(type);
        group->like.name = track_writer_string(writer, owner.file, text_from(title));
        array_push(&group->span_tracks,
                   (struct span_track){.track = add_track(writer, owner.file, group->like)});
    }
    if (owner.thread != NO_ID) {
        array_cover(&file->nests_plus_one[type], owner.thread);
        file->nests_plus_one[type].items[owner.thread] = group->span_tracks.items[0].track + 1;
    }
    return group->span_tracks.items[0].track;
}

bool track_writer_put_nested(struct track_writer *writer, const struct span *span,
                             lane_number depth)
{
    if (depth >= MAX_SPAN_DEPTH)
        return false;
    const struct file_output *file = &writer->files.items[span->owner.file];
    struct store_writer *store = file->supplement.writer;
    track_id track = nest_of(writer, span->owner, writer->rules->items[span->rule].type);
    if (time_map_undo(file->to_axis, span->range.start) <
        writer_lane_end(store, store->catalog.tracks.items[track].lanes, depth))
        return false;
    put(writer, span, track, depth);
    return true;
}

static size_t count_free_span_tracks(const struct track_group *group, nanos time)
{
    size_t low = 0, high = group->span_tracks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (group->span_tracks.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* It comes first, being empty. */
static void add_span_track(struct track_writer *writer, struct track_group *group)
{
    writer->further_tracks += group->span_tracks.count > 0;
    array_reserve(&group->span_tracks, group->span_tracks.count + 1);
    memmove(group->span_tracks.items + 1, group->span_tracks.items,
            group->span_tracks.count++ * sizeof(struct span_track));
    group->span_tracks.items[0] =
        (struct span_track){NANOS_MIN, add_track(writer, group->file, group->like)};
}

/* One with no end cannot have gone on while a later one had its turn. */
static void wait_for_turn(struct track_group *group, struct span *span)
{
    struct range *range = &span->range;
    if (span->edges && range->start < group->last_turn)
        range->end = range->start;
    group->last_turn = span->edges ? group->last_turn : range->start;
    if (group->span_tracks.count)
        range->start = CLAMP(array_last(&group->span_tracks)->end, range->start, range->end);
}

/* Of the tracks that are free, it takes the last to become so, which needs the fewest in all. */
void track_writer_put_aside(struct track_writer *writer, struct span span)
{
    const struct track_rule *rule = &writer->rules->items[span.rule];
    uint32_t slot = group_of(writer, &span, rule->type);
    struct track_group *group = &writer->groups.items[slot];
    if (rule->takes_turns)
        wait_for_turn(group, &span);
    size_t free_span_tracks = count_free_span_tracks(group, span.range.start);
    bool cut = !free_span_tracks && group->span_tracks.count &&
               writer->further_tracks >= MAX_FURTHER_SPAN_TRACKS;
    bool was_complete = span.edges == EDGES_KNOWN;
    if (cut) {
        span.range.start = group->span_tracks.items[0].end;
        span.range.end = MAX(span.range.end, span.range.start);
        span.edges |= START_UNKNOWN;
    } else if (!free_span_tracks) {
        add_span_track(writer, group);
    }
    struct span_track *span_tracks = group->span_tracks.items;
    size_t from = MAX(free_span_tracks, 1) - 1,
           to = count_free_span_tracks(group, span.range.end) - 1;
    struct span_track used = {span.range.end, span_tracks[from].track};
    memmove(&span_tracks[from], &span_tracks[from + 1], (to - from) * sizeof used);
    span_tracks[to] = used;
    put(writer, &span, used.track, 0);
    output_of(writer, &span)->counts.cut += cut && was_complete;
}

/* Perfetto also polls what rss_stat logs, under the same names. The event tells them apart. */
static string_id name_of_process_counter(struct track_writer *writer, const struct span *where)
{
    const struct track_rule *rule = &writer->rules->items[where->rule];
    const struct trace_file *file = writer->files.items[where->owner.file].source;
    struct rule_output *output = output_of(writer, where);
    if (output->process_counter)
        return output->process_counter;
    bool is_taken = false;
    struct id_list counters = store_list(file->store, LIST_TRACKS_OF_TYPE, TRACK_COUNTER);
    for (size_t i = 0; i < counters.count; i++) {
        struct track track = store_track(file->store, counters.items[i]);
        is_taken |= track.process != NO_ID && !track.by_rule &&
                    text_equal(file_string(file, track.name), rule->name);
    }
    char *name = string_printf("%.*s (%.*s)", TEXT_ARGS(rule->name),
                               TEXT_ARGS(rule->events[0].pattern.source));
    output->process_counter =
        is_taken ? track_writer_string(writer, where->owner.file, text_from(name)) : output->name;
    free(name);
    return output->process_counter;
}

/* NO_ID if there are too many. */
static uint32_t counter_of(struct track_writer *writer, const struct span *where)
{
    uint32_t slot = group_of(writer, where, TRACK_COUNTER);
    struct track_group *group = slot == NO_ID ? NULL : &writer->groups.items[slot];
    if (!group || group->values)
        return slot;
    const struct track_rule *rule = &writer->rules->items[where->rule];
    if (rule->kind == RULE_PLOT && !where->track && where->owner.process != NO_ID)
        group->like.name = name_of_process_counter(writer, where);
    group->like.unit = track_writer_string(writer, group->file, rule->unit);
    group->like.scale_group = track_writer_string(
        writer, group->file,
        rule->kind == RULE_DRAWING && where->track ? rule->name : rule->scale_group);
    track_id id = add_track(writer, group->file, group->like);
    group->values =
        writer->files.items[group->file].supplement.writer->catalog.tracks.items[id].lanes;
    return slot;
}

static void append_value(struct track_writer *writer, const struct track_group *group, nanos time,
                         double value)
{
    const struct file_output *file = &writer->files.items[group->file];
    union row row = {.counter = {time_map_undo(file->to_axis, time), value}};
    writer_append(file->supplement.writer, group->values, 0, SHAPE_COUNTER, row.values);
}

void track_writer_put_value(struct track_writer *writer, const struct span *where, nanos time,
                            double value)
{
    uint32_t slot = counter_of(writer, where);
    if (slot == NO_ID)
        return;
    append_value(writer, &writer->groups.items[slot], time, value);
    output_of(writer, where)->counts.complete++;
}

void track_writer_change_count(struct track_writer *writer, const struct span *where, nanos time,
                               int change)
{
    struct depth_change item = {counter_of(writer, where), change};
    if (item.group == NO_ID)
        return;
    if (!writer->depth_changes)
        writer->depth_changes = sorter_create(
            writer->files.items[where->owner.file].supplement.writer->index.folder, DEPTH_BUDGET);
    sorter_add(writer->depth_changes, time, (struct bytes){(const uint8_t *)&item, sizeof item});
}

static bool write_depths(struct track_writer *writer, struct error *error)
{
    for (struct sorted_item item; sorter_take(writer->depth_changes, NANOS_MAX, &item);) {
        struct depth_change depth;
        memcpy(&depth, item.bytes.data, sizeof depth);
        struct track_group *group = &writer->groups.items[depth.group];
        append_value(writer, group, item.ts, (double)(group->count += depth.change));
    }
    const struct error *failure = sorter_failure(writer->depth_changes);
    if (failure)
        *error = *failure;
    sorter_destroy(writer->depth_changes);
    return !failure;
}

bool track_writer_complete(struct track_writer *writer, struct error *error)
{
    bool written = !writer->depth_changes || write_depths(writer, error);
    array_each(file, &writer->files) {
        array_finish(&file->rules);
        for (enum track_type type = 0; type < TRACK_TYPES; type++)
            array_finish(&file->nests_plus_one[type]);
    }
    array_each(group, &writer->groups)
        array_finish(&group->span_tracks);
    array_finish(&writer->files);
    array_finish(&writer->groups);
    map_finish(&writer->slots);
    free(writer);
    return written;
}

struct rule_counts track_writer_counts(const struct track_writer *writer, file_index file,
                                       size_t rule)
{
    const struct file_output *output = &writer->files.items[file];
    return rule < output->rules.count ? output->rules.items[rule].counts : (struct rule_counts){0};
}
