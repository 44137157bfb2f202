#include "query/spans/span_writer.h"

#include "query/spans/edges.h"

/* In place of a rule, for the track on which all of them nest. */
#define ALL_RULES NO_ID

struct span_track {
    nanos end;
    track_id track; /* in the supplement's catalog */
};

/* The tracks of one rule and owner. */
struct track_group {
    ARRAY(struct span_track) span_tracks; /* by their ends */
};

struct rule_output {
    struct span_counts counts;
    uint32_t series_plus_one; /* in the supplement's catalog */
};

struct file_output {
    struct store_writer *writer;
    string_id first_string; /* what the supplement's numbers start from, once it is joined */
    track_id first_track;
    nanos offset;
    ARRAY(struct rule_output) rules;
    ARRAY(track_id) nests_plus_one; /* by thread: its group's track, found faster */
};

struct span_writer {
    const struct span_rules *rules;
    ARRAY(struct file_output) files;
    struct map slots; /* by span_track_group_key() */
    ARRAY(struct track_group) list;
    size_t further_tracks;
};

struct span_writer *span_writer_create(const struct trace *trace, const struct span_rules *rules,
                                       struct store_writer *const *writers)
{
    struct span_writer *span_writer = NEW(struct span_writer);
    span_writer->rules = rules;
    array_each(file, &trace->files) {
        const struct store *base = store_without_spans(file);
        array_push(&span_writer->files,
                   (struct file_output){writers[file->index], store_string_count(base),
                                        (track_id)base->catalog.tracks.count,
                                        .offset = file->offset});
    }
    return span_writer;
}

void span_writer_destroy(struct span_writer *span_writer)
{
    array_each(file, &span_writer->files) {
        array_finish(&file->rules);
        array_finish(&file->nests_plus_one);
    }
    array_each(track_group, &span_writer->list)
        array_finish(&track_group->span_tracks);
    array_finish(&span_writer->files);
    array_finish(&span_writer->list);
    map_finish(&span_writer->slots);
    free(span_writer);
}

void span_writer_set_key(struct span_writer *span_writer, struct span *span, struct text key)
{
    struct file_output *file = &span_writer->files.items[span->owner.file];
    span->key_kind = key_is_integer(key, &span->key) ? SPAN_KEY_INTEGER : SPAN_KEY_STRING;
    if (span->key_kind == SPAN_KEY_STRING)
        span->key = file->first_string + writer_string(file->writer, key);
}

static struct track_group *track_group_of(struct span_writer *span_writer, struct span_owner owner,
                                          uint32_t rule)
{
    uint64_t key = span_track_group_key(owner, rule);
    uint32_t slot = map_get(&span_writer->slots, key);
    if (slot != NO_ID)
        return &span_writer->list.items[slot];
    map_put(&span_writer->slots, key, (uint32_t)span_writer->list.count);
    array_push(&span_writer->list, (struct track_group){0});
    return array_last(&span_writer->list);
}

/* It comes first, being empty. */
static void add_span_track(struct span_writer *span_writer, struct track_group *track_group,
                           struct span_owner owner, struct text name)
{
    struct store_writer *writer = span_writer->files.items[owner.file].writer;
    span_writer->further_tracks += track_group->span_tracks.count > 0;
    array_reserve(&track_group->span_tracks, track_group->span_tracks.count + 1);
    memmove(track_group->span_tracks.items + 1, track_group->span_tracks.items,
            track_group->span_tracks.count++ * sizeof(struct span_track));
    track_group->span_tracks.items[0] =
        (struct span_track){NANOS_MIN, (track_id)writer->catalog.tracks.count};
    struct track track = {writer_string(writer, name),
                          TRACK_SPAN,
                          owner.thread,
                          owner.process,
                          .cpu = NO_ID,
                          .writer = NO_ID,
                          .lanes = writer_add_group(writer, GROUP_SPANS)};
    array_push(&writer->catalog.tracks, track);
}

static struct series *series_of(struct file_output *file, const struct span_rules *rules,
                                uint32_t rule)
{
    struct catalog *catalog = &file->writer->catalog;
    array_cover(&file->rules, rule);
    if (!file->rules.items[rule].series_plus_one) {
        struct series series = {.name = writer_string(file->writer, rules->list.items[rule].name),
                                .lanes = writer_add_group(file->writer, GROUP_SERIES),
                                .given = !rules->list.items[rule].file};
        array_push(&catalog->series, series);
        file->rules.items[rule].series_plus_one = (uint32_t)catalog->series.count;
    }
    return &catalog->series.items[file->rules.items[rule].series_plus_one - 1];
}

static void put(struct span_writer *span_writer, const struct span *span, track_id track,
                lane_number lane)
{
    struct file_output *file = &span_writer->files.items[span->owner.file];
    struct store_writer *writer = file->writer;
    struct series *series = series_of(file, span_writer->rules, span->rule);
    group_id group = writer->catalog.tracks.items[track].lanes;
    nanos start = nanos_sub(span->range.start, file->offset), dur = range_length(span->range);
    union row row = {.span = {{start, file->first_string + series->name, dur, span->edges,
                               id_column(span->event), 0},
                              id_column(span->end_event),
                              span->key_kind,
                              span->key}};
    writer_append(writer, group, lane, SHAPE_SPAN, row.values);

    struct span_counts *counts = &file->rules.items[span->rule].counts;
    ++*(span->edges ? &counts->unmatched : &counts->complete);
    if (span->edges)
        return;
    series->total = nanos_add(series->total, dur);
    union row duration = {.counter = {nanos_sub(span->range.end, file->offset), (double)dur}};
    union row where = {.span_place = {duration.counter.ts, file->first_track + track, lane,
                                      writer_lane_rows(writer, group, lane) - 1}};
    writer_append(writer, series->lanes, LANE_DURATIONS, SHAPE_COUNTER, duration.values);
    writer_append(writer, series->lanes, LANE_PLACES, SHAPE_SPAN_PLACE, where.values);
}

static track_id nest_of(struct span_writer *span_writer, struct span_owner owner)
{
    struct file_output *file = &span_writer->files.items[owner.file];
    if (owner.thread < file->nests_plus_one.count && file->nests_plus_one.items[owner.thread])
        return file->nests_plus_one.items[owner.thread] - 1;
    struct track_group *track_group = track_group_of(span_writer, owner, ALL_RULES);
    if (track_group->span_tracks.count == 0)
        add_span_track(span_writer, track_group, owner, text_from(track_types[TRACK_SPAN].title));
    if (owner.thread != NO_ID) {
        array_cover(&file->nests_plus_one, owner.thread);
        file->nests_plus_one.items[owner.thread] = track_group->span_tracks.items[0].track + 1;
    }
    return track_group->span_tracks.items[0].track;
}

bool span_writer_put_nested(struct span_writer *span_writer, const struct span *span,
                            lane_number depth)
{
    if (depth >= MAX_SPAN_DEPTH)
        return false;
    const struct file_output *file = &span_writer->files.items[span->owner.file];
    track_id track = nest_of(span_writer, span->owner);
    if (nanos_sub(span->range.start, file->offset) <
        writer_lane_end(file->writer, file->writer->catalog.tracks.items[track].lanes, depth))
        return false;
    put(span_writer, span, track, depth);
    return true;
}

static size_t count_free_span_tracks(const struct track_group *track_group, nanos time)
{
    size_t low = 0, high = track_group->span_tracks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (track_group->span_tracks.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of the tracks that are free, it takes the last to become so, which needs the fewest in all. */
void span_writer_put_aside(struct span_writer *span_writer, struct span span)
{
    struct track_group *track_group = track_group_of(span_writer, span.owner, span.rule);
    size_t free_span_tracks = count_free_span_tracks(track_group, span.range.start);
    bool cut = !free_span_tracks && track_group->span_tracks.count &&
               span_writer->further_tracks >= MAX_FURTHER_SPAN_TRACKS;
    bool was_complete = span.edges == EDGES_KNOWN;
    if (cut) {
        span.range.start = track_group->span_tracks.items[0].end;
        span.range.end = MAX(span.range.end, span.range.start);
        span.edges |= START_UNKNOWN;
    } else if (!free_span_tracks) {
        add_span_track(span_writer, track_group, span.owner,
                       span_writer->rules->list.items[span.rule].name);
    }
    struct span_track *span_tracks = track_group->span_tracks.items;
    size_t from = MAX(free_span_tracks, 1) - 1,
           to = count_free_span_tracks(track_group, span.range.end) - 1;
    struct span_track used = {span.range.end, span_tracks[from].track};
    memmove(&span_tracks[from], &span_tracks[from + 1], (to - from) * sizeof used);
    span_tracks[to] = used;
    put(span_writer, &span, used.track, 0);
    span_writer->files.items[span.owner.file].rules.items[span.rule].counts.cut +=
        cut && was_complete;
}

struct span_counts span_writer_counts(const struct span_writer *span_writer, file_index file,
                                      size_t rule)
{
    const struct file_output *output = &span_writer->files.items[file];
    return rule < output->rules.count ? output->rules.items[rule].counts : (struct span_counts){0};
}
