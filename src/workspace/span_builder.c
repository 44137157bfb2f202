#include "workspace/span_builder.h"

#include "query/spans/discovery.h"
#include "query/spans/spans.h"

struct span_work {
    struct job job;
    struct trace *trace;
    struct cache *cache;
    const struct opened_trace *opened; /* by file; they are all complete, and so stay as they are */
    struct span_rules rules;           /* the given, then the found */
    uint64_t key;
    bool files_apart, may_guess;
    bool lasting; /* every file's index is in the cache, so the spans may be too */

    struct store **supplements; /* by file */
    enum span_failure failure;
    struct error error;
};

static bool open_cached(struct span_work *work)
{
    bool all = work->lasting;
    for (size_t i = 0; all && i < work->trace->files.count; i++) {
        struct cache_entry entry;
        if (cache_find(work->cache, map_key(work->key, i), &entry)) {
            work->supplements[i] = store_open(entry.folder, &(struct error){0});
            entry.temporary = !work->supplements[i]; /* so that a new one can take its name */
            cache_entry_close(&entry);
        }
        all = work->supplements[i] != NULL;
    }
    return all;
}

static bool begin_writing(struct span_work *work, const struct trace_file *file,
                          struct cache_entry *entry, struct store_writer **writer)
{
    char *path = realpath(file->path, NULL);
    char *label = string_printf("%s (spans)", path ? path : file->path);
    if (cache_begin(work->cache, label, work->opened[file->index].origin, entry, &work->error))
        *writer = writer_create(cache_entry_folder(work->cache, entry), &work->error);
    if (*writer && file_is_one_of_many((*writer)->index.file))
        index_file_close_between_uses(&(*writer)->index);
    if (*writer)
        (*writer)->lanes.budget = MAX(DEFAULT_LANE_BUDGET / work->trace->files.count, 1 << 20);
    free(label);
    free(path);
    return *writer != NULL;
}

static bool sources_are_unchanged(const struct trace *trace)
{
    array_each(file, &trace->files)
        if (*decoder_source_changed(file->decoder))
            return false;
    return true;
}

static bool end_writing(struct span_work *work, size_t file, struct cache_entry *entry,
                        struct store_writer *writer)
{
    store_release(work->supplements[file]);
    work->supplements[file] =
        writer_complete(writer, &work->error) ? store_open(entry->folder, &work->error) : NULL;
    if (work->supplements[file] && work->lasting && sources_are_unchanged(work->trace))
        cache_publish(work->cache, map_key(work->key, file), entry);
    return work->supplements[file] != NULL;
}

static enum span_failure write_supplements(struct span_work *work)
{
    size_t count = work->trace->files.count;
    struct cache_entry *entries = NEW_ARRAY(struct cache_entry, count);
    struct store_writer **writers = NEW_ARRAY(struct store_writer *, count);
    bool written = true;
    for (size_t i = 0; i < count && written; i++)
        written = begin_writing(work, &work->trace->files.items[i], &entries[i], &writers[i]);
    struct span_order order = {work->trace, &work->rules, work->files_apart, work->may_guess,
                               &work->job.progress};
    enum span_writing writing = written ? spans_write(order, writers, &work->error) : SPANS_WRITTEN;
    written = written && writing == SPANS_WRITTEN;
    for (size_t i = 0; i < count; i++) {
        written = written && end_writing(work, i, &entries[i], writers[i]);
        if (writers[i])
            writer_destroy(writers[i]);
        cache_entry_close(&entries[i]);
    }
    free(writers);
    free(entries);
    cache_trim(work->cache, work->cache->limit);
    if (written)
        return SPANS_MADE;
    if (writing == SPANS_MISGUESSED) {
        work->may_guess = false;
        return write_supplements(work);
    }
    if (writing == SPANS_REFUSED && !progress_cancelled(&work->job.progress))
        return SPANS_BAD_RULE;
    error_add_context(&work->error, "spans are left out");
    return SPANS_NOT_MADE;
}

static void make_spans(struct job *job)
{
    struct span_work *work = CONTAINER_OF(job, struct span_work, job);
    if (work->rules.list.count && !open_cached(work))
        work->failure = write_supplements(work);
}

static void drop_work(struct span_builder *span_builder)
{
    struct span_work *work = span_builder->work;
    if (!work)
        return;
    job_cancel_and_wait(&work->job);
    for (size_t i = 0; i < work->trace->files.count; i++)
        store_release(work->supplements[i]);
    free(work->supplements);
    span_rules_finish(&work->rules);
    trace_release(work->trace);
    free(work);
    span_builder->work = NULL;
}

static void drop_joined(struct span_builder *span_builder)
{
    array_each(store, &span_builder->joined)
        store_release(*store);
    array_finish(&span_builder->joined);
}

void span_builder_finish(struct span_builder *span_builder)
{
    drop_work(span_builder);
    drop_joined(span_builder);
    span_rules_finish(&span_builder->given);
    span_rules_finish(&span_builder->accepted);
}

/* Changes whenever the spans may. A rule that was found keeps to its file, so only one that was
 * given depends on how the files are placed. */
static uint64_t key_of(const struct span_builder *span_builder, const struct trace *trace,
                       const struct opener *opener, bool files_apart)
{
    uint64_t key = map_key(trace->threads.count, files_apart);
    array_each(file, &trace->files) {
        const char *index = opener->traces.items[file->index].entry.folder;
        key = map_key(key, index ? text_hash(text_from(strrchr(index, '/'))) : 0);
        key = map_key(key, file_overview(file)->index_checksum);
        if (span_builder->given.list.count)
            key = map_key(
                map_key(key, (uint64_t)nanos_sub(file->offset, trace->files.items[0].offset)),
                file->machine);
    }
    array_each(rule, &span_builder->given.list)
        key = map_key(key, text_hash(rule->source));
    return key;
}

void span_builder_refresh(struct span_builder *span_builder, struct trace *trace,
                          struct opener *opener, bool files_apart)
{
    if (!trace->finished || key_of(span_builder, trace, opener, files_apart) == span_builder->key)
        return;
    drop_work(span_builder);
    span_builder->key = key_of(span_builder, trace, opener, files_apart);
    struct span_work *work = span_builder->work = NEW(struct span_work);
    *work = (struct span_work){.trace = trace_retain(trace),
                               .cache = &opener->cache,
                               .opened = opener->traces.items,
                               .key = span_builder->key,
                               .files_apart = files_apart,
                               .may_guess = opener->watcher.threads > 1,
                               .lasting = true,
                               .supplements = NEW_ARRAY(struct store *, trace->files.count)};
    array_each(opened, &opener->traces)
        work->lasting = work->lasting && opened->entry.folder && !opened->entry.temporary;
    span_rules_copy(&work->rules, &span_builder->given);
    discover_rules(&work->rules, trace);
    if (work->rules.list.count || span_builder->joined.count)
        job_start(&work->job, make_spans, opener->job.notifier);
    else
        drop_work(span_builder);
}

static void copy_rules(struct span_rules *to, const struct span_rules *from)
{
    span_rules_finish(to);
    span_rules_copy(to, from);
}

bool span_builder_take_result(struct span_builder *span_builder)
{
    struct span_work *work = span_builder->work;
    if (!work || !job_is_done(&work->job))
        return false;
    bool made = work->failure == SPANS_MADE;
    if (made) {
        copy_rules(&span_builder->accepted, &work->rules);
        drop_joined(span_builder);
        array_each(file, &work->trace->files) {
            if (!work->supplements[file->index])
                continue;
            array_cover(&span_builder->joined, file->index);
            span_builder->joined.items[file->index] =
                store_join(store_without_spans(file), work->supplements[file->index]);
        }
    } else {
        copy_rules(&span_builder->given, &span_builder->accepted);
        span_builder->error = work->error;
        span_builder->failure = work->failure;
        span_builder->failure_is_new = true;
    }
    drop_work(span_builder);
    return made;
}

struct store *span_builder_join(const struct span_builder *span_builder, size_t file,
                                struct store *store)
{
    struct store *joined =
        file < span_builder->joined.count ? span_builder->joined.items[file] : NULL;
    return joined && joined->base == store ? joined : store;
}

struct job *span_builder_job(const struct span_builder *span_builder)
{
    return span_builder->work ? &span_builder->work->job : NULL;
}
