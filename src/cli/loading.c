#include "cli/loading.h"

#include "analysis/info.h"
#include "analysis/info/caveats.h"
#include "base/safe_text.h"
#include "base/units.h"
#include "workspace/waiting.h"

static void warn_of_damage(const struct trace *trace)
{
    array_each(file, &trace->files) {
        struct buffer damage = {0};
        if (describe_damage(file, &damage))
            warn_user("warning: %s %s", file->path, buffer_string(&damage));
        buffer_finish(&damage);
    }
}

void warn_of_caveats(const struct workspace *workspace)
{
    struct buffer text = {0};
    array_each(file, &workspace->trace->files)
        for (enum caveat caveat = 0; caveat < CAVEATS; caveat++) {
            if (!caveat_applies(file, caveat, workspace_scope(workspace).range))
                continue;
            text.size = 0;
            describe_caveat(file, caveat, &text);
            warn_user("note: %s %s", file->path, buffer_string(&text));
        }
    buffer_finish(&text);
}

static void warn_of_unkept(const struct opener *opener)
{
    array_each(file, &opener->traces)
        if (file->too_large_to_keep)
            warn_user("warning: the index of %s is not kept: it is larger than TTV_CACHE_SIZE, "
                      "which is %s",
                      file->path, format_size(opener->cache.limit).text);
}

bool wait_until_loaded(struct workspace *workspace, struct error *error)
{
    struct waiting waiting = waiting_begin(workspace->notifier);
    struct buffer progress = {0};
    for (; workspace_is_loading(workspace); workspace_update(workspace)) {
        progress.size = 0;
        workspace_describe_progress(workspace, &progress);
        waiting_pause(&waiting, workspace_loading_job(workspace), buffer_string(&progress));
    }
    buffer_finish(&progress);
    waiting_end(&waiting);

    if (workspace_failure(workspace))
        return FAIL(error, "%s", workspace_failure(workspace));
    warn_of_damage(workspace->trace);
    warn_of_unkept(&workspace->opener);
    return true;
}
