/* The sink that loaders are given, and the stages behind it. */
#include "ingest/ingest.h"

#include "base/array.h"
#include "base/nanos.h"
#include "ingest/pipeline/field_values.h"
#include "ingest/pipeline/manifest.h"
#include "ingest/pipeline/merger.h"
#include "ingest/pipeline/problems.h"
#include "ingest/pipeline/records.h"
#include "ingest/pipeline/unordered.h"
#include "ingest/trackers/calls/function_names.h"
#include "ingest/trackers/gaps.h"
#include "ingest/trackers/threads.h"

#define FIRST_SNAPSHOT (30 * MILLISECOND)
#define SNAPSHOT_INTERVAL (200 * MILLISECOND)
enum {
    SNAPSHOT_SHARE = 15, /* snapshots may take one part in this many of the time */
    /* With more threads and tracks, the screen's two snapshots would double the memory. */
    MOST_SNAPSHOT_GROUPS = 1 << 16
};

/* With fewer threads, loaders need them all. */
enum {
    LEAST_FOR_LANE_THREAD = 5
};

enum {
    MOST_REMEMBERED_STRINGS = 1 << 16,
    MOST_DECLARED_BYTES = 256 << 10 /* in one batch */
};

/* For a source that is followed: room is made ahead, for a step of reading. */
#define PLAN_INTERVAL SECOND
enum {
    STEP_SHARE = 16, /* a step is one part in this many of the intake so far */
    LEAST_STEP = 128 << 10,
    MOST_STEP = 32 << 20
};

struct room_plan {
    uint64_t intake, next_intake; /* bytes of the source and of its records */
    nanos made;
};

/* Lets the trackers start on records that are put, before the source has been read, on the guess
 * that it is nearly in order. If that holds, they get the order that a full sort would give, and
 * nothing is spilled to disk. If not, the caller must begin again without guessing.
 * Zero all but `is_wanted`. */
struct speculative_order {
    bool is_wanted, has_begun, was_wrong;
    nanos released;      /* once it has begun, no record up to this time may be put */
    uint64_t step_bytes; /* what had been put at the last step, and the newest time among that */
    nanos step_time;
};

/* Whether records up to `released` should now be passed on. Those of the last step stay behind. */
static bool speculative_order_advance(struct speculative_order *order,
                                      const struct unordered *unordered)
{
    enum {
        STEP = 1 << 20
    };
    if (!order->is_wanted || order->was_wrong || unordered->bytes - order->step_bytes < STEP)
        return false;
    order->has_begun = order->step_bytes > 0;
    order->released = nanos_sub(order->step_time, 1);
    order->step_bytes = unordered->bytes;
    order->step_time = unordered->newest;
    return order->has_begun;
}

struct arrival {
    nanos wall, newest;
};

/* The reordering window of a source that is followed: a record waits a fixed time after its
 * arrival for earlier ones. It goes by the wall clock, so a source that falls silent is shown.
 * Zero all but `wait`. */
struct live_window {
    nanos wait;
    ARRAY(struct arrival) arrivals;
};

/* Notes the newest record's time. Returns the time up to which records have waited long enough, or
 * NO_TIME if no more have since the last call. */
static nanos live_window_advance(struct live_window *window, nanos wall, nanos newest)
{
    array_push(&window->arrivals, (struct arrival){wall, newest});
    size_t due = 0, kept = 0;
    while (due < window->arrivals.count && wall - window->arrivals.items[due].wall >= window->wait)
        due++;
    nanos until = due ? window->arrivals.items[due - 1].newest : NO_TIME;
    while (due < window->arrivals.count)
        window->arrivals.items[kept++] = window->arrivals.items[due++];
    window->arrivals.count = kept;
    return until;
}

struct session { /* NOLINT(clang-analyzer-optin.performance.Padding): it is on purpose */
    struct sink sink;
    /* Each stage's thread writes its own part all the time, so they share no cache line. */
    _Alignas(CACHE_LINE) struct ingest ingest;
    _Alignas(CACHE_LINE) struct event_log log;
    _Alignas(CACHE_LINE) struct merger merger;
    struct unordered unordered;
    struct map strings; /* the declared ones, by their hash; emptied when full */
    uint32_t string_count, track_count;
    struct live_window live;
    struct speculative_order speculative_order;
    uint64_t source_size; /* so far, if the source is followed */
    struct room_plan plan;
    bool merging;
    atomic_bool has_rules; /* for any of the types so far */
    struct batch_handler handler;
    struct ingest_watcher *watcher;
    nanos next_snapshot;
    bool has_new_records;     /* since the last snapshot */
    bool has_too_many_groups; /* so no more snapshots are made */
};

static void write_open(struct session *session)
{
    struct ingest *ingest = &session->ingest;
    event_log_update_catalog(&session->log);
    if (ingest->manifest) {
        manifest_write_open(ingest);
        return;
    }
    FOR_EACH_TRACKER(write_open, ingest);
    threads_add_suggested_names(ingest);
}

static void publish_snapshot(struct session *session)
{
    struct ingest *ingest = &session->ingest;
    nanos started = monotonic_time();
    size_t names = ingest->catalog->names.count;
    writer_begin_snapshot(ingest->writer);
    write_open(session);
    struct store *snapshot = writer_end_snapshot(ingest->writer, &(struct error){0});
    ingest->catalog->names.count = names;
    if (snapshot)
        session->watcher->publish(session->watcher, snapshot);
    session->has_new_records = false;
    nanos now = monotonic_time();
    session->next_snapshot = now + MAX(SNAPSHOT_INTERVAL, (now - started) * SNAPSHOT_SHARE);
}

static bool snapshot_is_due(const struct session *session)
{
    if (session->has_too_many_groups)
        return false;
    return session->watcher->publish && session->has_new_records &&
           (session->merging || !session->speculative_order.is_wanted) &&
           (session->watcher->unpaced || monotonic_time() >= session->next_snapshot);
}

static void prepare(struct batch_handler *handler, struct batch *batch)
{
    const struct session *session = CONTAINER_OF(handler, struct session, handler);
    if (session->has_rules)
        field_values_read(session->ingest.types.items, batch->records, batch->count, batch->values);
}

static void run_stage(struct batch_handler *handler, enum batch_stage stage, struct batch *batch)
{
    struct session *session = CONTAINER_OF(handler, struct session, handler);
    if (stage == BATCH_LIST) {
        event_log_write(&session->log, batch->records, batch->events, batch->event_count);
        return;
    }
    declarations_apply(&batch->declarations, &session->ingest);
    array_each(added, &batch->extents)
        writer_add_extent(session->ingest.writer, added->extent, added->buffer);
    batch->event_count =
        records_add(&session->ingest, batch->records, batch->values, batch->count, batch->events);
}

static void after_send(struct batch_handler *handler, size_t records)
{
    struct session *session = CONTAINER_OF(handler, struct session, handler);
    session->has_new_records |= records > 0;
    if (session->ingest.writer->index.failed) {
        session->merger.stop = true;
    } else if (snapshot_is_due(session)) {
        batch_queue_drain(session->merger.queue);
        session->has_too_many_groups =
            !session->ingest.source.growth &&
            writer_group_count(session->ingest.writer) > MOST_SNAPSHOT_GROUPS;
        if (!session->has_too_many_groups)
            publish_snapshot(session);
    }
}

static struct session *session_of(struct sink *sink)
{
    return CONTAINER_OF(sink, struct session, sink);
}

/* Until the next batch is sent, the caller may then change what belongs to the trackers. */
static struct ingest *drain_stages(struct sink *sink)
{
    struct session *session = session_of(sink);
    batch_queue_drain(session->merger.queue);
    declarations_apply(&batch_queue_current(session->merger.queue)->declarations, &session->ingest);
    return &session->ingest;
}

static void declare(struct sink *sink, struct declaration declaration)
{
    struct batch *batch = batch_queue_current(session_of(sink)->merger.queue);
    declarations_add(&batch->declarations, declaration);
    if (batch->declarations.size > MOST_DECLARED_BYTES)
        drain_stages(sink);
}

static declared_string add_string(struct sink *sink, struct text text)
{
    struct session *session = session_of(sink);
    uint64_t hash = text_hash(text);
    declared_string known = text.size ? map_get(&session->strings, hash) : 0;
    if (known != NO_ID)
        return known;
    if (session->strings.count == MOST_REMEMBERED_STRINGS)
        map_finish(&session->strings);
    declare(sink, (struct declaration){DECLARES_STRING, .string = text});
    map_put(&session->strings, hash, ++session->string_count);
    return session->string_count;
}

/* Whether the description has changed in anything that the trackers depend on. */
static bool differs(const struct ingest *ingest, const struct recording *recording)
{
    return recording->unit != ingest->catalog->overview.unit ||
           recording->identity != ingest->identity ||
           recording->lacks_context != ingest->lacks_context ||
           MAX(recording->buffer_count, 1) != ingest->gaps->buffers ||
           !text_is(recording->architecture, ingest->architecture ? ingest->architecture : "");
}

static void describe(struct sink *sink, const struct recording *recording)
{
    struct ingest *ingest = drain_stages(sink);
    struct store_writer *writer = ingest->writer;
    struct overview *overview = &ingest->catalog->overview;
    struct speculative_order *speculative_order = &session_of(sink)->speculative_order;
    speculative_order->was_wrong |= speculative_order->has_begun && differs(ingest, recording);
    overview->format = writer_string(writer, text_from(recording->format));
    overview->clock = writer_string(writer, recording->clock);
    overview->host = writer_string(writer, recording->host);
    overview->unit = recording->unit;
    overview->has_colours = recording->has_colours;
    ingest->identity = recording->identity;
    ingest->lacks_context = recording->lacks_context;
    /* Of a source that is followed, the records before the manifest have been interpreted. */
    overview->is_restored = recording->has_manifest && !ingest->source.growth;
    if (overview->is_restored && !ingest->manifest) {
        writer_stop_thread(writer); /* a manifest's lines ask for the rows of lanes */
        ingest->manifest = manifest_create();
    }
    free(ingest->architecture);
    ingest->architecture = text_duplicate(recording->architecture);
    if (recording->last_boot.size) {
        overview->last_boot = writer_string(writer, recording->last_boot);
        overview->last_boot_buffer = recording->last_boot_buffer;
        function_names_note_last_boot(ingest, recording);
    }
    ingest->gaps->buffers = MAX(recording->buffer_count, 1);
    ingest->catalog->buffers.count = 0;
    for (size_t i = 0; i < recording->buffer_count; i++)
        array_push(&ingest->catalog->buffers,
                   (struct buffer_name){writer_string(writer, recording->buffers[i])});
    if (recording->cpus)
        records_cover_cpu(ingest, recording->cpus - 1);
}

static void add_fact(struct sink *sink, const char *name, struct text value)
{
    struct ingest *ingest = drain_stages(sink);
    struct fact fact = {.name = writer_string(ingest->writer, text_from(name))};
    fact.value = writer_string(ingest->writer, value);
    array_push(&ingest->catalog->facts, fact);
}

static void add_clock(struct sink *sink, const char *name, nanos at, nanos offset)
{
    struct ingest *ingest = drain_stages(sink);
    struct clock_snapshot snapshot = {at, offset, writer_string(ingest->writer, text_from(name))};
    array_push(&ingest->catalog->clocks, snapshot);
    if (strcmp(name, "monotonic_raw") == 0 && !ingest->raw_clock_offset)
        ingest->raw_clock_offset = offset;
}

static void add_problem(struct sink *sink, const struct problem_report *problem)
{
    declare(sink, (struct declaration){DECLARES_PROBLEM, .problem = *problem});
}

static type_id add_type(struct sink *sink, struct event_type *type)
{
    struct ingest *ingest = &session_of(sink)->ingest;
    type_id id = (type_id)ingest->types.count;
    if (id == ingest->types.capacity) /* so the array will move */
        drain_stages(sink);
    array_push(&ingest->types, tracker_bind(type));
    if (ingest->types.items[id].rule)
        session_of(sink)->has_rules = true;
    declare(sink, (struct declaration){DECLARES_TYPE, .type = id});
    return id;
}

static declared_track add_track(struct sink *sink, const struct track_declaration *track)
{
    declare(sink, (struct declaration){DECLARES_TRACK, .track = *track});
    return session_of(sink)->track_count++;
}

static void add_table(struct sink *sink, enum kernel_table table, struct extent extent,
                      uint32_t skip)
{
    struct ingest *ingest = drain_stages(sink);
    extent.checksum = extent_checksum(ingest->source.file, extent);
    ingest->catalog->overview.tables[table] =
        (struct source_text){merger_add_extent(&session_of(sink)->merger, extent, 0), skip};
    if (table == TABLE_SYMBOLS)
        function_names_locate(ingest, extent, skip);
}

static void suggest_name(struct sink *sink, int64_t tid, struct text name)
{
    declare(sink, (struct declaration){DECLARES_NAME, .name = {tid, name}});
}

static void put(struct sink *sink, const struct record *records, size_t count)
{
    struct speculative_order *speculative_order = &session_of(sink)->speculative_order;
    speculative_order->was_wrong |=
        speculative_order->has_begun && records->ts <= speculative_order->released;
    unordered_put(&session_of(sink)->unordered, records, count);
}

static bool must_stop(const struct session *session)
{
    return merger_must_stop(&session->merger) || session->speculative_order.was_wrong ||
           sorter_failure(session->unordered.sorter);
}

/* Even with no records it sends a batch, which lets a snapshot that is due be made. */
static void release_until(struct session *session, nanos time)
{
    struct stream *stream = &session->unordered.stream;
    session->unordered.until = time;
    merger_run(&session->merger, &stream, 1);
    session->unordered.until = NANOS_MAX;
}

static bool plan_room(struct session *session, uint64_t step, struct error *error)
{
    const struct store_writer *writer = drain_stages(&session->sink)->writer;
    uint64_t waiting = session->unordered.bytes - session->unordered.bytes_taken;
    struct quota *quota = writer->index.folder.quota;
    return !quota || quota->plan(quota, writer_unwritten_size(writer) + waiting + step, error);
}

/* Reading stops while there is still room to index all that has been read. Records take far less
 * once they are indexed, so those that wait for earlier ones are first let go. */
static bool has_room_for_more(struct session *session, struct error *error)
{
    uint64_t intake = session->source_size + session->unordered.bytes,
             step = MIN(MAX(intake / STEP_SHARE, LEAST_STEP), MOST_STEP);
    struct room_plan *plan = &session->plan;
    if (intake == plan->intake ||
        (intake < plan->next_intake && monotonic_time() - plan->made < PLAN_INTERVAL))
        return true;
    *plan = (struct room_plan){intake, intake + step / 2, monotonic_time()};
    if (plan_room(session, step, &(struct error){0}))
        return true;
    release_until(session, session->unordered.newest);
    return plan_room(session, step, error);
}

/* False if no more can come. */
static bool await_more(struct session *session, struct growth *growth)
{
    uint64_t before = session->source_size;
    bool goes_on = !growth->failure.text[0] && has_room_for_more(session, &growth->failure) &&
                   growth->await(growth, &session->source_size);
    if (growth->listener && session->source_size == before)
        growth->listener->on_silence(growth->listener);
    return goes_on;
}

static uint64_t reach(struct sink *sink, uint64_t offset)
{
    struct session *session = session_of(sink);
    struct growth *growth = session->ingest.source.growth;
    if (!session->merging) /* merging is the other half, unless it has begun early */
        progress_set(session->merger.progress,
                     session->speculative_order.is_wanted ? offset : offset / 2,
                     session->source_size);
    if (speculative_order_advance(&session->speculative_order, &session->unordered))
        release_until(session, session->speculative_order.released);
    do {
        if (growth)
            release_until(session, live_window_advance(&session->live, monotonic_time(),
                                                       session->unordered.newest));
    } while (growth && offset >= session->source_size && !must_stop(session) &&
             await_more(session, growth));
    return must_stop(session) ? 0 : session->source_size;
}

static bool merge(struct sink *sink, struct stream *const *streams, size_t count,
                  struct error *error)
{
    struct session *session = session_of(sink);
    struct stream **all = NEW_ARRAY(struct stream *, count + 1);
    all[0] = &session->unordered.stream;
    for (size_t i = 0; i < count; i++)
        all[i + 1] = streams[i];
    session->merger.source_size = session->unordered.bytes + (count ? session->source_size : 0);
    session->merger.done_before = progress_percent(session->merger.progress);
    session->merging = !session->speculative_order.was_wrong;
    if (session->merging)
        merger_run(&session->merger, all, count + 1);
    free(all);

    const struct index_file *index = &drain_stages(sink)->writer->index;
    const struct error *failure =
        index->failed ? &index->error : sorter_failure(session->unordered.sorter);
    return failure ? FAIL(error, "cannot build the index: %s", failure->text)
                   : !must_stop(session) || FAIL(error, "cancelled");
}

static void report_cut(struct ingest *ingest, const char *kind, const char *why)
{
    if (why && *why)
        problems_report(ingest,
                        &(struct problem_report){kind, SEVERITY_DAMAGE, NO_TIME, NO_ID, 1, why});
}

bool ingest_source(const struct loader *loader, struct source source, struct store_writer *writer,
                   struct ingest_watcher *watcher, struct error *error)
{
    source.scratch = writer->index.folder;
    struct session session = {
        .sink = {describe, add_fact, add_clock, add_problem, add_type, add_track, add_string,
                 add_table, suggest_name, put, reach, merge, NULL},
        .ingest = {.writer = writer,
                   .catalog = &writer->catalog,
                   .source = source,
                   .now = NO_TIME,
                   .most_events = watcher->most_events ? watcher->most_events : NO_ID,
                   .last_event = NO_ID,
                   .last_drawn_ts = NO_TIME},
        .handler = {prepare, run_stage, after_send},
        .log = {writer},
        .merger = {.progress = watcher->progress},
        .speculative_order = {watcher->may_assume_order && loader->is_usually_in_order &&
                              !source.growth},
        .live = {.wait = loader->live_wait},
        .source_size = source.size,
        .watcher = watcher,
        .has_new_records = source.growth != NULL,
        .next_snapshot = monotonic_time() + FIRST_SNAPSHOT,
    };
    struct ingest *ingest = &session.ingest;
    unordered_init(&session.unordered, source.scratch, SORTER_BUDGET / (1 + watcher->other_loads));
    FOR_EACH_TRACKER(init, ingest);
    report_cut(ingest, "cut_short", source.damage);
    if (source.left_out)
        problems_report(ingest, &(struct problem_report){"other_format", SEVERITY_NOTE, NO_TIME,
                                                         NO_ID, 1, source.left_out});
    bool has_lane_thread = watcher->threads >= LEAST_FOR_LANE_THREAD && !source.growth;
    if (has_lane_thread)
        writer_start_thread(writer);
    session.merger.queue = batch_queue_create(&session.handler, watcher->threads - has_lane_thread);
    session.sink.pool = batch_queue_pool(session.merger.queue);
    sorter_use_pool(session.unordered.sorter, session.sink.pool);
    bool loaded = loader->load(source, &session.sink, error);
    watcher->was_out_of_order = session.speculative_order.was_wrong;
    drain_stages(&session.sink);
    unordered_finish(&session.unordered);
    batch_queue_destroy(session.merger.queue);
    writer_stop_thread(writer);
    if (loaded) {
        report_cut(ingest, "stopped_following", source.growth ? source.growth->failure.text : NULL);
        write_open(&session);
    }

    FOR_EACH_TRACKER(finish, ingest);
    manifest_destroy(ingest->manifest);
    array_each(bound, &ingest->types)
        event_type_destroy(bound->type);
    array_finish(&ingest->types);
    array_finish(&ingest->declared_strings);
    map_finish(&session.strings);
    free(ingest->architecture);
    array_finish(&session.live.arrivals);
    event_log_finish(&session.log);
    return loaded;
}
