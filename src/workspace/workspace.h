/* What the screen and the subcommands share: the open files, as the latest trace. */
#pragma once

#include "query/trace.h"
#include "workspace/opener.h"

struct workspace {
    struct bell bell; /* rings when workspace_update() has something to do */
    struct opener opener;
    uint64_t changes_seen;
    struct trace *trace; /* never NULL; it has no files until the first store arrives */
};

/* Starts to open the files. Finish the workspace even if this fails. */
bool workspace_open(struct workspace *workspace, const char *const *paths, size_t count,
                    bool snapshots, struct error *error);
void workspace_finish(struct workspace *workspace);

/* Takes up the latest stores. True if `trace` is a new one; the old one has been released. */
bool workspace_update(struct workspace *workspace);

bool workspace_is_loading(const struct workspace *workspace);
/* Once loading has ended: why it failed, or NULL. */
const char *workspace_failure(const struct workspace *workspace);
/* "indexing 42%" */
void workspace_describe_progress(const struct workspace *workspace, struct buffer *out);
