#include "base/job.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"

/* Stacks count against a limit on data, and no job recurses deeply. */
enum {
    STACK_SIZE = 2 << 20
};

nanos monotonic_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : CPU_SETSIZE;
}

void progress_pause(struct progress *progress, nanos duration)
{
    if (progress)
        progress->paused_until = duration ? monotonic_time() + duration : 0;
}

void progress_sleep(struct progress *progress)
{
    nanos until;
    while ((until = progress->paused_until) > monotonic_time() && !progress_cancelled(progress))
        nanosleep(&(struct timespec){.tv_nsec = 10 * MILLISECOND}, NULL);
    atomic_compare_exchange_strong(&progress->paused_until, &until, 0);
}

void progress_set(struct progress *progress, uint64_t done, uint64_t total)
{
    if (progress && total)
        atomic_store_explicit(&progress->permille,
                              (unsigned)((double)MIN(done, total) * 1000 / (double)total),
                              memory_order_relaxed);
}

unsigned progress_percent(const struct progress *progress)
{
    return progress ? atomic_load(&progress->permille) / 10 : 0;
}

struct notifier notifier_create(void)
{
    struct notifier notifier = {eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (notifier.descriptor < 0) {
        perror("ttv: cannot create an event descriptor");
        exit(EXIT_FAILURE);
    }
    return notifier;
}

void notifier_destroy(struct notifier notifier)
{
    close(notifier.descriptor);
}

void notifier_signal(struct notifier notifier)
{
    eventfd_write(notifier.descriptor, 1);
}

void notifier_wait(struct notifier notifier, int milliseconds)
{
    eventfd_t count;
    if (poll(&(struct pollfd){.fd = notifier.descriptor, .events = POLLIN}, 1, milliseconds) > 0)
        eventfd_read(notifier.descriptor, &count);
}

static void *run_job(void *argument)
{
    struct job *job = argument;
    job->run(job);
    atomic_store(&job->done, true);
    if (job->notifier)
        notifier_signal(*job->notifier);
    return NULL;
}

void job_start(struct job *job, void (*run)(struct job *job), const struct notifier *notifier)
{
    *job = (struct job){.run = run, .notifier = notifier, .started = true};

    /* Signals from outside belong to the main thread. The new thread inherits this mask. */
    sigset_t blocked, before;
    sigemptyset(&blocked);
    const int outside[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        sigaddset(&blocked, outside[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int failure = pthread_create(&job->thread, &attributes, run_job, job);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        struct error error;
        error_set(&error, "cannot start a thread: %s", strerror(failure));
        exit_with_message(error.text);
    }
}

bool job_is_done(const struct job *job)
{
    return atomic_load(&job->done);
}

void job_wait(struct job *job)
{
    if (job->started)
        pthread_join(job->thread, NULL);
    job->started = false;
}

void job_cancel_and_wait(struct job *job)
{
    atomic_store(&job->progress.cancelled, true);
    job_wait(job);
}
