/* A slice takes far longer than the others of its name, and no other finding says why. Slices that
 * are expected to vary are never slow: those with "idle" in their name, and those whose 90th
 * percentile is over ten times their median. */
#include "analysis/common/fold_numbers.h"
#include "analysis/common/histogram.h"
#include "analysis/common/thread_time.h"
#include "analysis/findings/detector.h"
#include "base/bisect.h"
#include "query/fields.h"
#include "query/gpu/launches.h"

enum {
    LEAST_EXCESS = 10 * MILLISECOND,
    LEAST_PEERS = 20,
    MAX_NAMES = 2048, /* that have a long slice */
    MAX_REMEMBERED_NAMES = 1 << 20,
    NEARBY_SLICES = 256
};

/* The slices of one thread or process whose names differ only in their numbers. */
struct peers {
    struct histogram durations;
    nanos usual, slow; /* the median, and the least that is too long; 0 unless they are alike */
};

struct slice_scan {
    struct search *search;
    const struct trace *trace;
    ARRAY(struct peers) peers;
    struct map slots, owners;
    struct map names; /* the hash of each folded name, by file and string */
    struct buffer folded;
};

typedef void slice_visitor(struct slice_scan *scan, const struct item *slice, uint32_t name);

static uint64_t owner_of(const struct trace *trace, track_id id)
{
    const struct trace_track *track = trace_track(trace, id);
    return track->thread != NO_ID ? track->thread : map_key(track->file->index, track->process);
}

static uint32_t folded_name(struct slice_scan *scan, const struct trace_file *file, int64_t string)
{
    uint64_t key = (uint64_t)file->index << 32 | (uint32_t)string;
    uint32_t hash = map_get(&scan->names, key);
    if (hash != NO_ID)
        return hash;
    scan->folded.size = 0;
    fold_numbers(file_string(file, string), &scan->folded);
    hash = (uint32_t)(text_hash(buffer_text(&scan->folded)) % NO_ID);
    if (scan->names.count < MAX_REMEMBERED_NAMES)
        map_put(&scan->names, key, hash);
    return hash;
}

static void visit_lane(struct slice_scan *scan, struct item_lane lane, struct range range,
                       nanos least, slice_visitor *visit)
{
    struct lane_cursor cursor = {.lane = item_lane_open(scan->trace, lane)};
    struct row_span rows = lane_rows_in(&cursor.lane, range), block;
    const struct trace_file *file = item_lane_file(scan->trace, lane);
    for (; !matcher_is_stopped(&scan->search->matcher) &&
           lane_next_block_with(&cursor.lane, rows, FORWARD, (struct row_needs){ALL_TAGS, least},
                                &block);
         rows.first = block.end)
        for (uint32_t i = block.first; i < block.end; i++)
            if (lane_value(&cursor, i, COLUMN_DUR) >= least &&
                lane_value(&cursor, i, COLUMN(slice_row, edges)) == EDGES_KNOWN)
                visit(scan, &(struct item){lane, i, row_range(&cursor, i)},
                      folded_name(scan, file, lane_value(&cursor, i, COLUMN_TAG)));
}

/* The long slices in the scope's range, or else all slices of the owners that have such a one. */
static void visit_slices(struct slice_scan *scan, bool only_long, slice_visitor *visit)
{
    for (track_id id = 0; id < scan->trace->tracks.count; id++) {
        const struct trace_track *track = trace_track(scan->trace, id);
        if (!track_has_application_slices(track) ||
            (!only_long && map_get(&scan->owners, owner_of(scan->trace, id)) == NO_ID))
            continue;
        for (lane_number depth = 0; depth < track->depths; depth++)
            visit_lane(scan, item_lane_of_track(scan->trace, id, depth),
                       only_long ? scan->search->matcher.range : ALL_TIME,
                       only_long ? LEAST_EXCESS : 0, visit);
    }
}

static struct peers *peers_of(struct slice_scan *scan, track_id track, uint32_t name)
{
    uint32_t slot = map_get(&scan->slots, map_key(owner_of(scan->trace, track), name));
    return slot == NO_ID ? NULL : &scan->peers.items[slot];
}

static void note_name(struct slice_scan *scan, const struct item *slice, uint32_t name)
{
    if (peers_of(scan, slice->lane.owner, name) || scan->peers.count == MAX_NAMES)
        return;
    uint64_t owner = owner_of(scan->trace, slice->lane.owner);
    map_put(&scan->owners, owner, 0);
    map_put(&scan->slots, map_key(owner, name), (uint32_t)scan->peers.count);
    array_push(&scan->peers, (struct peers){0});
}

static void count_slice(struct slice_scan *scan, const struct item *slice, uint32_t name)
{
    struct peers *peers = peers_of(scan, slice->lane.owner, name);
    if (peers)
        histogram_add(&peers->durations, slice);
}

static void find_limits(struct peers *peers)
{
    histogram_sort(&peers->durations);
    nanos median = histogram_percentile(&peers->durations, 50);
    nanos p90 = histogram_percentile(&peers->durations, 90);
    if (peers->durations.count < LEAST_PEERS || p90 > nanos_times(median, 10))
        return;
    peers->usual = median;
    /* The more they vary, the further out a slow one must lie. */
    nanos far = nanos_times(p90, nanos_times(p90, 2) / MAX(median, 1));
    peers->slow = MAX(MAX(nanos_times(median, 3), far), nanos_add(median, LEAST_EXCESS));
}

static bool is_slow(struct slice_scan *scan, const struct slice *slice)
{
    uint32_t name =
        folded_name(scan, trace_track(scan->trace, slice->track)->file, slice->row.name);
    const struct peers *peers = peers_of(scan, slice->track, name);
    return peers && peers->slow && slice->row.dur >= peers->slow && slice->row.edges == EDGES_KNOWN;
}

static int compare_known_delays(const void *left, const void *right)
{
    const struct known_delay *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
                                  : COMPARE(a->range.end, b->range.end);
}

/* The time in the range that other findings account for. */
static nanos explained_time(const struct search *search, thread_id thread, struct range range)
{
    const struct known_delay *all = search->known_delays.items;
    size_t first = partition_point(i, search->known_delays.count,
                                   all[i].thread != thread ? all[i].thread < thread
                                                           : all[i].range.end <= range.start);
    nanos total = 0;
    for (size_t i = first; i < search->known_delays.count && all[i].thread == thread &&
                           all[i].range.start < nanos_add(range.end, WINDOW_LENGTH);
         i++)
        if (episode_is_finding(&search->episodes.items[all[i].episode]))
            total += MIN(all[i].lost, range_length(range_intersect(all[i].range, range)));
    return total;
}

/* A compiler's slices of one name work on different things, which their `detail` names. A call to a
 * GPU often waits for it, and costs nothing unless the GPU then falls idle. */
static bool may_vary(struct slice_scan *scan, const struct slice *slice)
{
    if (scan->trace->gpus.count &&
        (is_operator(scan->trace, slice) || is_gpu_call(scan->trace, slice)))
        return true;
    return trace_track(scan->trace, slice->track)->direct_records &&
           slice_value(scan->search->reader, slice, TEXT("detail"), &scan->folded).kind ==
               VALUE_TEXT;
}

static void report_if_slow(struct slice_scan *scan, const struct item *item, uint32_t name)
{
    struct slice slice = item_slice(scan->trace, item), inner = slice, outer;
    if (!is_slow(scan, &slice) || may_vary(scan, &slice) ||
        text_contains_smart_case(item_name(scan->trace, item), TEXT("idle")))
        return;
    for (; slice_parent(scan->trace, &inner, &outer); inner = outer)
        if (is_slow(scan, &outer))
            return;
    const struct peers *peers = peers_of(scan, slice.track, name);
    const struct trace_track *track = trace_track(scan->trace, slice.track);
    struct delay delay = delay_of_item(scan->search, track->thread, item);
    delay.lost = MIN(delay.lost, slice.row.dur - peers->usual);
    delay.key = map_key(track->file->machine, name);
    delay.number = peers->usual;
    if (explained_time(scan->search, track->thread, item->range) <= delay.lost / 2)
        report_delay(scan->search, delay);
}

static void scan_all(struct search *search)
{
    struct slice_scan scan = {search, .trace = search->trace};
    array_sort(&search->known_delays, compare_known_delays);
    visit_slices(&scan, true, note_name);
    visit_slices(&scan, false, count_slice);
    array_each(peers, &scan.peers)
        find_limits(peers);
    visit_slices(&scan, true, report_if_slow);
    array_each(peers, &scan.peers)
        histogram_finish(&peers->durations);
    array_finish(&scan.peers);
    map_finish(&scan.slots);
    map_finish(&scan.owners);
    map_finish(&scan.names);
    buffer_finish(&scan.folded);
}

/* The one nearby whose length is nearest to the usual. It is empty if there is none. */
static struct range usual_slice(const struct trace *trace, const struct item *slow, nanos usual)
{
    struct lane_cursor cursor = {.lane = item_lane_open(trace, slow->lane)};
    struct buffer own = {0}, other = {0};
    struct range best = {0};
    fold_numbers(item_name(trace, slow), &own);
    for (uint32_t i = slow->index - MIN(slow->index, NEARBY_SLICES);
         i < cursor.lane.count && i < slow->index + NEARBY_SLICES; i++) {
        struct range range = row_range(&cursor, i);
        if (llabs(range_length(range) - usual) >= llabs(range_length(best) - usual))
            continue;
        other.size = 0;
        fold_numbers(
            file_string(item_lane_file(trace, slow->lane), lane_value(&cursor, i, COLUMN_TAG)),
            &other);
        best = text_equal(buffer_text(&own), buffer_text(&other)) ? range : best;
    }
    buffer_finish(&own);
    buffer_finish(&other);
    return best;
}

static void say_time_difference(struct explainer *explainer, const struct delay *slow)
{
    static const char *const verbs[TIME_PARTS] = {[TIME_RUNNING] = "ran",
                                                  [TIME_RUNNABLE] = "waited for a CPU",
                                                  [TIME_BLOCKED] = "was blocked",
                                                  [TIME_SLEEPING] = "slept",
                                                  [TIME_INTERRUPTED] = "was interrupted"};
    const struct trace *trace = explainer->trace;
    struct thread_time own = thread_time_in(trace, slow->victim, slow->item.range);
    struct thread_time usual =
        thread_time_in(trace, slow->victim, usual_slice(trace, &slow->item, slow->number));
    enum time_part most = 0;
    for (enum time_part part = 0; part < TIME_PARTS; part++)
        if (own.parts[part] - usual.parts[part] > own.parts[most] - usual.parts[most])
            most = part;
    if (most == TIME_UNKNOWN)
        return;
    say(explainer, ": the thread %s", verbs[most]);
    say_rounded(explainer, " for ", own.parts[most] - usual.parts[most]);
    say(explainer, " longer");
}

/* The innermost slice inside that is long enough to hold most of the excess. */
static void say_slow_part(struct explainer *explainer, const struct delay *slow)
{
    struct item part = slow->item;
    nanos excess = range_length(part.range) - slow->number;
    for (lane_number depth = part.lane.number + 1;
         depth < trace_track(explainer->trace, part.lane.owner)->depths; depth++) {
        struct item inner = item_longest_in(
            explainer->trace, item_lane_of_track(explainer->trace, part.lane.owner, depth),
            part.range);
        if (range_length(inner.range) <= MAX(excess / 2, slow->number))
            break;
        part = inner;
    }
    if (items_equal(&part, &slow->item))
        return;
    say_rounded(explainer, ", with ", range_length(part.range));
    say(explainer, " in %.*s", TEXT_ARGS(item_name(explainer->trace, &part)));
}

static void describe(struct search *search, const struct episode *episode,
                     struct explainer *explainer, struct buffer *culprit)
{
    (void)culprit;
    const struct delay *worst = &episode->victim.worst;
    say(explainer, "%.*s", TEXT_ARGS(item_name(search->trace, &worst->item)));
    if (worst->victim != NO_ID)
        say_thread(explainer, " on ", worst->victim, worst->range.start);
    say_rounded(explainer, " took ", range_length(worst->item.range));
    say_rounded(explainer, " against the usual ", worst->number);
    say_slow_part(explainer, worst);
    if (worst->victim != NO_ID)
        say_time_difference(explainer, worst);
}

static bool has_events(const struct trace *trace)
{
    return trace_has_track_type(trace, TRACK_MARKER) || trace_has_track_type(trace, TRACK_SPAN);
}

const struct detector slow_slice_detector = {
    "slow_slice",
    "slices that are far slower than their like",
    .noun = "slow slice",
    .least_weight = LEAST_EXCESS,
    .has_events = has_events,
    .events = "write markers",
    .stage = STAGE_LAST,
    .scan = scan_all,
    .describe = describe,
};
