#include "query/spans/shelves.h"

#include "query/spans/edges.h"

/* In place of a rule, for the track on which all of them nest. */
#define ALL_RULES NO_ID

struct board {
    nanos end;
    track_id track; /* in the supplement's catalog */
};

/* The tracks of one rule and owner. */
struct shelf {
    ARRAY(struct board) boards; /* by their ends */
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
    ARRAY(track_id) nests_plus_one; /* by thread: its shelf's track, found faster */
};

struct shelves {
    const struct span_rules *rules;
    ARRAY(struct file_output) files;
    struct map slots; /* by span_shelf_key() */
    ARRAY(struct shelf) list;
    size_t further_tracks;
};

struct shelves *shelves_create(const struct trace *trace, const struct span_rules *rules,
                               struct store_writer *const *writers)
{
    struct shelves *shelves = NEW(struct shelves);
    shelves->rules = rules;
    array_each(file, &trace->files) {
        const struct store *base = store_without_spans(file);
        array_push(&shelves->files,
                   (struct file_output){writers[file->index], store_string_count(base),
                                        (track_id)base->catalog.tracks.count,
                                        .offset = file->offset});
    }
    return shelves;
}

void shelves_destroy(struct shelves *shelves)
{
    array_each(file, &shelves->files) {
        array_finish(&file->rules);
        array_finish(&file->nests_plus_one);
    }
    array_each(shelf, &shelves->list)
        array_finish(&shelf->boards);
    array_finish(&shelves->files);
    array_finish(&shelves->list);
    map_finish(&shelves->slots);
    free(shelves);
}

void shelves_set_key(struct shelves *shelves, struct span *span, struct text key)
{
    struct file_output *file = &shelves->files.items[span->owner.file];
    span->key_kind = key_is_integer(key, &span->key) ? SPAN_KEY_INTEGER : SPAN_KEY_STRING;
    if (span->key_kind == SPAN_KEY_STRING)
        span->key = file->first_string + writer_string(file->writer, key);
}

static struct shelf *shelf_of(struct shelves *shelves, struct span_owner owner, uint32_t rule)
{
    uint64_t key = span_shelf_key(owner, rule);
    uint32_t slot = map_get(&shelves->slots, key);
    if (slot != NO_ID)
        return &shelves->list.items[slot];
    map_put(&shelves->slots, key, (uint32_t)shelves->list.count);
    array_push(&shelves->list, (struct shelf){0});
    return array_last(&shelves->list);
}

/* It comes first, being empty. */
static void add_board(struct shelves *shelves, struct shelf *shelf, struct span_owner owner,
                      struct text name)
{
    struct store_writer *writer = shelves->files.items[owner.file].writer;
    shelves->further_tracks += shelf->boards.count > 0;
    array_reserve(&shelf->boards, shelf->boards.count + 1);
    memmove(shelf->boards.items + 1, shelf->boards.items,
            shelf->boards.count++ * sizeof(struct board));
    shelf->boards.items[0] = (struct board){NANOS_MIN, (track_id)writer->catalog.tracks.count};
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

static void put(struct shelves *shelves, const struct span *span, track_id track, lane_number lane)
{
    struct file_output *file = &shelves->files.items[span->owner.file];
    struct store_writer *writer = file->writer;
    struct series *series = series_of(file, shelves->rules, span->rule);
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

static track_id nest_of(struct shelves *shelves, struct span_owner owner)
{
    struct file_output *file = &shelves->files.items[owner.file];
    if (owner.thread < file->nests_plus_one.count && file->nests_plus_one.items[owner.thread])
        return file->nests_plus_one.items[owner.thread] - 1;
    struct shelf *shelf = shelf_of(shelves, owner, ALL_RULES);
    if (shelf->boards.count == 0)
        add_board(shelves, shelf, owner, text_from(track_types[TRACK_SPAN].title));
    if (owner.thread != NO_ID) {
        array_cover(&file->nests_plus_one, owner.thread);
        file->nests_plus_one.items[owner.thread] = shelf->boards.items[0].track + 1;
    }
    return shelf->boards.items[0].track;
}

bool shelves_put_nested(struct shelves *shelves, const struct span *span, lane_number depth)
{
    if (depth >= MAX_SPAN_DEPTH)
        return false;
    const struct file_output *file = &shelves->files.items[span->owner.file];
    track_id track = nest_of(shelves, span->owner);
    if (nanos_sub(span->range.start, file->offset) <
        writer_lane_end(file->writer, file->writer->catalog.tracks.items[track].lanes, depth))
        return false;
    put(shelves, span, track, depth);
    return true;
}

static size_t count_free_boards(const struct shelf *shelf, nanos time)
{
    size_t low = 0, high = shelf->boards.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (shelf->boards.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of the boards that are free, it takes the last to become so, which needs the fewest in all. */
void shelves_put_aside(struct shelves *shelves, struct span span)
{
    struct shelf *shelf = shelf_of(shelves, span.owner, span.rule);
    size_t free_boards = count_free_boards(shelf, span.range.start);
    bool cut =
        !free_boards && shelf->boards.count && shelves->further_tracks >= MAX_FURTHER_SPAN_TRACKS;
    bool was_complete = span.edges == EDGES_KNOWN;
    if (cut) {
        span.range.start = shelf->boards.items[0].end;
        span.range.end = MAX(span.range.end, span.range.start);
        span.edges |= START_UNKNOWN;
    } else if (!free_boards) {
        add_board(shelves, shelf, span.owner, shelves->rules->list.items[span.rule].name);
    }
    struct board *boards = shelf->boards.items;
    size_t from = MAX(free_boards, 1) - 1, to = count_free_boards(shelf, span.range.end) - 1;
    struct board used = {span.range.end, boards[from].track};
    memmove(&boards[from], &boards[from + 1], (to - from) * sizeof used);
    boards[to] = used;
    put(shelves, &span, used.track, 0);
    shelves->files.items[span.owner.file].rules.items[span.rule].counts.cut += cut && was_complete;
}

struct span_counts shelves_counts(const struct shelves *shelves, file_index file, size_t rule)
{
    const struct file_output *output = &shelves->files.items[file];
    return rule < output->rules.count ? output->rules.items[rule].counts : (struct span_counts){0};
}
