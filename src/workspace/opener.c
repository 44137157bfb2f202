#include "workspace/opener.h"

#include <fcntl.h>
#include <unistd.h>

static const char *shown_path(const struct opened_file *file)
{
    return strcmp(file->path, "-") == 0 ? "standard input" : file->path;
}

static void hand_over(struct opener *opener, struct store *store)
{
    struct opened_file *file = &opener->files[opener->current];
    pthread_mutex_lock(&opener->lock);
    struct store *old = file->store;
    file->store = store;
    opener->changes++;
    pthread_mutex_unlock(&opener->lock);
    store_release(old);
    bell_ring(*opener->job.bell);
}

static void publish_snapshot(struct ingest_watcher *watcher, struct store *snapshot)
{
    hand_over(CONTAINER_OF(watcher, struct opener, watcher), snapshot);
}

static char *spool_path(const struct opened_file *file)
{
    return string_printf("%s/source", file->entry.folder);
}

/* An index that cannot be used is removed, so that a new one can take its name. */
static struct store *open_cached(struct opener *opener, struct opened_file *file)
{
    if (file->input.size == 0 || !cache_find(&opener->cache, file->input.identity, &file->entry))
        return NULL;
    struct store *store = store_open(file->entry.folder, &(struct error){0});
    char *spool = spool_path(file);
    struct file source = {open(spool, O_RDONLY | O_CLOEXEC)};
    free(spool);
    if (source.descriptor < 0)
        source.descriptor = fcntl(file->input.file.descriptor, F_DUPFD_CLOEXEC, 0);
    if (store &&
        (uint64_t)lseek(source.descriptor, 0, SEEK_END) == store->catalog.overview.source_size) {
        file->source = source;
        return store;
    }
    store_release(store);
    file_close(&source);
    file->entry.temporary = true;
    cache_entry_close(&file->entry);
    return NULL;
}

static bool write_index(struct opener *opener, struct opened_file *file,
                        const struct loadable *loadable, struct error *error)
{
    struct store_writer *writer = writer_create(file->entry.folder, error);
    if (!writer)
        return false;
    writer->catalog.overview.source_size = loadable->source.size;
    opener->stage = STAGE_INDEXING;
    progress_set(&opener->job.progress, 0, 1);
    bool written =
        ingest_source(loadable->loader, loadable->source, writer, &opener->watcher, error) &&
        (writer_complete(writer, error) || FAIL_WITHIN(error, "cannot build the index"));
    writer_destroy(writer);
    return written;
}

static struct store *build_index(struct opener *opener, struct opened_file *file,
                                 struct error *error)
{
    char *label = realpath(file->path, NULL);
    bool begun = cache_begin(&opener->cache, label ? label : shown_path(file), &file->entry, error);
    free(label);
    if (!begun)
        return NULL;

    struct loadable loadable;
    char *spool = spool_path(file);
    opener->stage = STAGE_UNPACKING;
    bool prepared = input_prepare(&file->input, spool, &opener->job.progress, &loadable, error);
    free(spool);
    file->source = loadable.source.file;
    struct store *store = prepared && write_index(opener, file, &loadable, error)
                              ? store_open(file->entry.folder, error)
                              : NULL;
    if (store && file->input.size)
        cache_publish(&opener->cache, file->input.identity, &file->entry);
    /* What is open stays readable without its name, and then nothing can be left behind. */
    if (file->entry.temporary)
        cache_entry_close(&file->entry);
    cache_trim(&opener->cache, opener->cache.limit);
    return store;
}

static void open_all(struct job *job)
{
    struct opener *opener = CONTAINER_OF(job, struct opener, job);
    for (size_t i = 0; i < opener->file_count && !opener->failed; i++) {
        struct opened_file *file = &opener->files[i];
        opener->current = i;
        struct store *store = open_cached(opener, file);
        if (!store)
            store = build_index(opener, file, &opener->error);
        if (store)
            hand_over(opener, store);
        else
            opener->failed = !FAIL_WITHIN(&opener->error, "%s", shown_path(file));
    }
}

bool opener_start(struct opener *opener, const char *const *paths, size_t count, bool snapshots,
                  const struct bell *bell, struct error *error)
{
    *opener =
        (struct opener){.watcher = {&opener->job.progress, snapshots ? publish_snapshot : NULL},
                        .files = NEW_ARRAY(struct opened_file, count)};
    pthread_mutex_init(&opener->lock, NULL);
    for (size_t i = 0; i < count; i++) {
        struct opened_file *file = &opener->files[opener->file_count++];
        *file =
            (struct opened_file){.path = paths[i], .decoder = decoder_create(), .source = NO_FILE};
        if (!input_open(&file->input, file->path, error))
            return FAIL_WITHIN(error, "%s", shown_path(file));
    }
    if (!cache_init(&opener->cache, error))
        return false;
    job_start(&opener->job, open_all, bell);
    return true;
}

void opener_finish(struct opener *opener)
{
    job_cancel_and_wait(&opener->job);
    for (size_t i = 0; i < opener->file_count; i++) {
        struct opened_file *file = &opener->files[i];
        store_release(file->store);
        decoder_destroy(file->decoder);
        file_close(&file->source);
        file_close(&file->input.file);
        cache_entry_close(&file->entry);
    }
    free(opener->files);
    cache_finish(&opener->cache);
    pthread_mutex_destroy(&opener->lock);
}
