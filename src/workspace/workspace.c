#include "workspace/workspace.h"

bool workspace_open(struct workspace *workspace, const char *const *paths, size_t count,
                    bool snapshots, struct error *error)
{
    *workspace = (struct workspace){.bell = bell_create(), .trace = trace_create(NULL, 0, false)};
    return opener_start(&workspace->opener, paths, count, snapshots, &workspace->bell, error);
}

void workspace_finish(struct workspace *workspace)
{
    trace_release(workspace->trace);
    opener_finish(&workspace->opener);
    bell_destroy(workspace->bell);
}

bool workspace_update(struct workspace *workspace)
{
    struct opener *opener = &workspace->opener;
    ARRAY(struct trace_file) files = {0};
    pthread_mutex_lock(&opener->lock);
    bool changed = opener->changes != workspace->changes_seen;
    workspace->changes_seen = opener->changes;
    for (size_t i = 0; changed && i < opener->file_count && opener->files[i].store; i++) {
        const struct opened_file *file = &opener->files[i];
        array_push(&files, (struct trace_file){.store = file->store,
                                               .source = file->source,
                                               .decoder = file->decoder,
                                               .path = file->path});
    }
    if (files.count) {
        trace_release(workspace->trace);
        workspace->trace =
            trace_create(files.items, files.count,
                         files.count == opener->file_count && array_last(&files)->store->finished);
    }
    pthread_mutex_unlock(&opener->lock);
    array_finish(&files);
    return changed;
}

bool workspace_is_loading(const struct workspace *workspace)
{
    return !workspace->trace->finished && !workspace_failure(workspace);
}

const char *workspace_failure(const struct workspace *workspace)
{
    return job_is_done(&workspace->opener.job) && workspace->opener.failed
               ? workspace->opener.error.text
               : NULL;
}

void workspace_describe_progress(const struct workspace *workspace, struct buffer *out)
{
    const struct opener *opener = &workspace->opener;
    const struct opened_file *file = &opener->files[opener->current];
    bool streaming = opener->stage != STAGE_INDEXING && file->input.size == 0;
    buffer_add_string(out, opener->stage == STAGE_INDEXING ? "indexing"
                           : streaming                     ? "reading"
                                                           : "unpacking");
    if (opener->file_count > 1)
        buffer_printf(out, " file %zu of %zu,", opener->current + 1, opener->file_count);
    if (!streaming)
        buffer_printf(out, " %u%%", progress_percent(&opener->job.progress));
}
