/* swarm GROUPS PACE_US: the workload of the big traces. Runs until it is killed.
 *
 * Each group has ten named threads: three that write to a pipe and three that read it, two that
 * play ping-pong on semaphores, one on a timer, and one that works on a file in the current folder.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    GROUP_SIZE = 10,
    PAGE = 4096,
    MAPPED_BYTES = 4 * PAGE
};

struct worker {
    struct group *group;
    void (*step)(struct worker *);
    char name[32], bytes[2 * PAGE];
    unsigned seed, round;
};

struct group {
    unsigned pace_us;
    int pipe[2];
    sem_t ping, pong;
    struct worker workers[GROUP_SIZE];
};

static void require(long result)
{
    if (result < 0)
        err(1, NULL);
}

static unsigned random_below(struct worker *worker, unsigned limit)
{
    return (unsigned)rand_r(&worker->seed) % limit;
}

static void rest(struct worker *worker, unsigned paces)
{
    usleep(random_below(worker, paces * worker->group->pace_us));
}

static void produce(struct worker *worker)
{
    for (unsigned left = 1 + random_below(worker, 4); left > 0; left--)
        require(write(worker->group->pipe[1], worker->bytes, 64 + random_below(worker, 512)));
    rest(worker, 1);
}

static void consume(struct worker *worker)
{
    require(read(worker->group->pipe[0], worker->bytes, 512));
    for (volatile unsigned spins = random_below(worker, 3000); spins > 0; spins--)
        continue;
}

static void poll_and_consume(struct worker *worker)
{
    poll(&(struct pollfd){.fd = worker->group->pipe[0], .events = POLLIN}, 1, 20);
    consume(worker);
}

static void ping(struct worker *worker)
{
    sem_post(&worker->group->ping);
    sem_wait(&worker->group->pong);
    if (worker->round % 4 == 0)
        rest(worker, 1);
}

static void pong(struct worker *worker)
{
    sem_post(&worker->group->pong);
    sem_wait(&worker->group->ping);
}

static void tick(struct worker *worker)
{
    usleep(worker->group->pace_us / 2);
}

static void use_file(struct worker *worker)
{
    int file = open(worker->name, O_RDWR | O_CREAT, 0644);
    void *pages =
        mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    off_t place = (off_t)random_below(worker, 16) * PAGE;
    require(pread(file, pages, MAPPED_BYTES, 0));
    require(pwrite(file, worker->bytes, sizeof worker->bytes, place));
    if (worker->round % 8 == 7)
        fsync(file);
    munmap(pages, MAPPED_BYTES);
    close(file);
    if (worker->round % 20 == 19)
        unlink(worker->name);
    rest(worker, 4);
}

static const struct role {
    const char *name;
    void (*step)(struct worker *);
} roles[GROUP_SIZE] = {
    {"prod", produce}, {"prod", produce},          {"prod", produce}, {"cons", consume},
    {"cons", consume}, {"cons", poll_and_consume}, {"ping", ping},    {"pong", pong},
    {"timer", tick},   {"file", use_file},
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    prctl(PR_SET_NAME, worker->name);
    for (;; worker->round++)
        worker->step(worker);
    return NULL;
}

static void start_group(unsigned number, unsigned pace_us)
{
    struct group *group = calloc(1, sizeof *group);
    require(group ? pipe(group->pipe) : -1);
    group->pace_us = pace_us;
    sem_init(&group->ping, 0, 0);
    sem_init(&group->pong, 0, 0);
    for (unsigned i = 0; i < GROUP_SIZE; i++) {
        struct worker *worker = &group->workers[i];
        *worker = (struct worker){group, roles[i].step, .seed = number * GROUP_SIZE + i};
        snprintf(worker->name, sizeof worker->name, "%s-%u.%u", roles[i].name, number, i);
        pthread_create(&(pthread_t){0}, NULL, work, worker);
    }
}

int main(int count, char **arguments)
{
    if (count != 3)
        errx(2, "usage: swarm GROUPS PACE_US");
    for (unsigned number = 0; number < strtoul(arguments[1], NULL, 10); number++)
        start_group(number, (unsigned)strtoul(arguments[2], NULL, 10));
    pause();
}
