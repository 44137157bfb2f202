#include "cli/loading.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/info.h"
#include "base/safe_text.h"

enum {
    TICK_MS = 100
};

/* With nothing to show, it wipes the line. */
static void show_progress(const struct workspace *workspace)
{
    struct buffer line = {0};
    if (workspace)
        workspace_describe_progress(workspace, &line);
    fprintf(stderr, "\r%-40s\r", buffer_string(&line));
    buffer_finish(&line);
}

static bool is_interrupted(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 &&
           (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM));
}

static void warn_of_damage(const struct trace *trace)
{
    array_each(file, &trace->files) {
        struct buffer damage = {0};
        if (describe_damage(file, &damage))
            warn_user("warning: %s %s", file->path, buffer_string(&damage));
        buffer_finish(&damage);
    }
}

bool wait_until_loaded(struct workspace *workspace, struct error *error)
{
    sigset_t held, before;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &held, &before);

    bool shown = false;
    for (nanos started = monotonic_time(); workspace_is_loading(workspace);
         workspace_update(workspace)) {
        bell_wait(workspace->bell, TICK_MS);
        if (is_interrupted())
            job_cancel_and_wait(&workspace->opener.job);
        shown = isatty(STDERR_FILENO) && monotonic_time() - started > SECOND / 3;
        if (shown)
            show_progress(workspace);
    }
    if (shown)
        show_progress(NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (workspace_failure(workspace))
        return FAIL(error, "%s", workspace_failure(workspace));
    warn_of_damage(workspace->trace);
    return true;
}
