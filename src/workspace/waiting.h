/* Waiting for a job without a screen. A signal that would end the program first cancels the job, so
 * that it leaves no files behind, and takes effect when the wait ends. */
#pragma once

#include <signal.h>

#include "base/job.h"

struct waiting {
    struct notifier notifier;
    sigset_t mask_before;
    nanos started;
    bool has_shown_progress;
};

struct waiting waiting_begin(struct notifier notifier);
/* Sleeps until the notifier is signalled, or for a moment. On a terminal, a long wait shows
 * `progress`. */
void waiting_pause(struct waiting *waiting, struct job *job, const char *progress);
void waiting_end(const struct waiting *waiting);
