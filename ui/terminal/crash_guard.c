#include "ui/terminal/crash_guard.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

#include "base/memory.h"

static struct {
    volatile sig_atomic_t armed;
    struct termios modes;
    char reset[256];
    size_t reset_size;
    int true_stderr; /* -1 unless it is held back */
    struct sigaction on_bus_error;
} crash_guard;

/* Safe in a signal handler. */
void crash_guard_disarm(void)
{
    if (!crash_guard.armed)
        return;
    crash_guard.armed = false;
    if (crash_guard.true_stderr < 0)
        return;
    char chunk[512];
    lseek(STDERR_FILENO, 0, SEEK_SET);
    for (ssize_t size; (size = read(STDERR_FILENO, chunk, sizeof chunk)) > 0;)
        if (write(crash_guard.true_stderr, chunk, (size_t)size) < 0)
            break;
    dup2(crash_guard.true_stderr, STDERR_FILENO);
    close(crash_guard.true_stderr);
}

static void give_terminal_back(void)
{
    if (!crash_guard.armed)
        return;
    tcsetattr(STDOUT_FILENO, TCSANOW, &crash_guard.modes);
    tcflush(STDOUT_FILENO, TCIFLUSH);
    if (write(STDOUT_FILENO, crash_guard.reset, crash_guard.reset_size) >= 0)
        crash_guard_disarm();
}

/* A read from a mapped file fails again on return, for the earlier handler to explain. Any other
 * signal takes its course. */
static void on_crash(int number, siginfo_t *cause, void *context)
{
    (void)context;
    give_terminal_back();
    if (number == SIGBUS && cause->si_code == BUS_ADRERR) {
        sigaction(SIGBUS, &crash_guard.on_bus_error, NULL);
        return;
    }
    signal(number, SIG_DFL);
    raise(number);
}

void crash_guard_init(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT, SIGTRAP,
                                SIGSYS,  SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};
    tcgetattr(STDOUT_FILENO, &crash_guard.modes);
    sigaction(SIGBUS, NULL, &crash_guard.on_bus_error);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO},
                  NULL);
    atexit(give_terminal_back);
}

void crash_guard_arm(struct text reset)
{
    if (crash_guard.armed)
        return;
    crash_guard.reset_size = MIN(reset.size, sizeof crash_guard.reset);
    memcpy(crash_guard.reset, reset.data, crash_guard.reset_size);
    int held = isatty(STDERR_FILENO) ? memfd_create("stderr", MFD_CLOEXEC) : -1;
    crash_guard.true_stderr = held < 0 ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (crash_guard.true_stderr >= 0)
        dup2(held, STDERR_FILENO);
    if (held >= 0)
        close(held);
    crash_guard.armed = true;
}
