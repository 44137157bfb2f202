/* Work on another thread, which reports its progress and can be cancelled. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/nanos.h"

/* This machine's steady clock, for pacing work. */
nanos monotonic_time(void);

/* How many cores this process may run on. */
unsigned usable_cores(void);

/* Long work checks and updates one of these. Each function accepts NULL for "nobody watches". */
struct progress {
    atomic_bool cancelled;
    atomic_uint permille;
    _Atomic nanos paused_until; /* by monotonic_time(); 0 if it is not paused */
};

static inline bool progress_cancelled(const struct progress *progress)
{
    return progress && atomic_load_explicit(&progress->cancelled, memory_order_relaxed);
}

/* For that long from now, the work sleeps wherever it calls progress_yield(). 0 resumes it. */
void progress_pause(struct progress *progress, nanos duration);
/* For progress_yield(): returns when the pause is over, or the work is cancelled. */
void progress_sleep(struct progress *progress);

static inline void progress_yield(struct progress *progress)
{
    if (progress && atomic_load_explicit(&progress->paused_until, memory_order_relaxed))
        progress_sleep(progress);
}

void progress_set(struct progress *progress, uint64_t done, uint64_t total);
unsigned progress_percent(const struct progress *progress);

/* Wakes a thread that sleeps in poll() on `descriptor`. Signalling it is safe in a signal handler.
 */
struct notifier {
    int descriptor;
};

struct notifier notifier_create(void);
void notifier_destroy(struct notifier notifier);
void notifier_signal(struct notifier notifier);
/* Waits up to `milliseconds` for a notification, then clears it. */
void notifier_wait(struct notifier notifier, int milliseconds);

/* Embed it in the struct that holds the work's input and output, and find that by CONTAINER_OF.
 * The owner may read the output once job_is_done(). */
struct job {
    void (*run)(struct job *job);
    const struct notifier *notifier; /* signalled when the job is done; may be NULL */
    struct progress progress;
    atomic_bool done;
    bool started;
    pthread_t thread;
};

void job_start(struct job *job, void (*run)(struct job *job), const struct notifier *notifier);
bool job_is_done(const struct job *job);
/* Both accept a job that was never started, or has been waited for. */
void job_wait(struct job *job);
void job_cancel_and_wait(struct job *job);
