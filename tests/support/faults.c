/* Preloaded into ttv, it makes one call go wrong. FAULT_KIND says which calls count and what
 * happens to the one whose number is FAULT_AT:
 *
 *   write   a write, or the making or naming of a file, fails as on a full disk
 *   kill    the process is killed just before that call, or before it removes a file
 *   stop    the process stops itself there, and goes on when it is told to
 *   alloc   an allocation fails
 *   site    the same, counting only the first allocation from each chain of three callers
 *
 * With FAULT_AT=0 nothing goes wrong, and the number of such calls is printed at the end.
 * FAULT_FREE is the number of bytes that the disk claims to have free. With FAULT_DISK it claims to
 * be of that size, and to hold the working folder and the open files that have no name. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum kind {
    NONE,
    WRITE,
    KILL,
    STOP,
    ALLOC,
    SITE,
    KINDS
};

static enum kind kind;
static unsigned long fault_at;
static atomic_ulong calls;

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

__attribute__((constructor)) static void begin(void)
{
    static const char *const names[KINDS] = {"", "write", "kill", "stop", "alloc", "site"};
    const char *name = getenv("FAULT_KIND"), *at = getenv("FAULT_AT");
    void *frame;
    backtrace(&frame, 1); /* the first call allocates */
    fault_at = at ? strtoul(at, NULL, 10) : 0;
    for (enum kind each = NONE; name && each < KINDS; each++)
        kind = strcmp(name, names[each]) == 0 ? each : kind;
}

__attribute__((destructor)) static void end(void)
{
    if (kind != NONE && fault_at == 0)
        dprintf(STDERR_FILENO, "%lu\n", (unsigned long)calls);
}

static bool is_new_site(void)
{
    enum {
        OWN_FRAMES = 4 /* up to malloc() */,
        FRAMES = OWN_FRAMES + 3,
        SLOTS = 1 << 16
    };
    static _Atomic uint64_t seen[SLOTS];
    void *frames[FRAMES];
    uint64_t site = 1;
    for (int i = backtrace(frames, FRAMES); i-- > 0;)
        site = (site + (uintptr_t)frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t slot = site >> 48;; slot = (slot + 1) % SLOTS) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&seen[slot], &found, site) || found == site)
            return found == 0;
    }
}

static bool allocation_fails(void)
{
    bool counts =
        kind == ALLOC || (kind == SITE && (!fault_at || calls < fault_at) && is_new_site());
    if (!counts || ++calls != fault_at)
        return false;
    errno = ENOMEM;
    return true;
}

static bool write_fails(void)
{
    if (kind < WRITE || kind > STOP || ++calls != fault_at)
        return false;
    if (kind != WRITE)
        raise(kind == KILL ? SIGKILL : SIGSTOP);
    errno = ENOSPC;
    return kind == WRITE;
}

static _Thread_local uint64_t used_size;

static int add_size(const char *path, const struct stat *status, int type)
{
    (void)path;
    used_size += type == FTW_F ? (uint64_t)status->st_size : 0;
    return 0;
}

static uint64_t measure_use(void)
{
    used_size = 0;
    ftw(".", add_size, 4);
    struct stat status;
    for (int file = 0; file < 64; file++)
        if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0)
            used_size += (uint64_t)status.st_size;
    return used_size;
}

/* These lie beneath ttv's own malloc(). */
void *faulty_malloc(size_t size) __asm__("__libc_malloc");
void *faulty_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *faulty_realloc(void *memory, size_t size) __asm__("__libc_realloc");

void *faulty_malloc(size_t size)
{
    return allocation_fails() ? NULL : NEXT(malloc)(size);
}

void *faulty_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : NEXT(calloc)(count, size);
}

void *faulty_realloc(void *memory, size_t size)
{
    return size && allocation_fails() ? NULL : NEXT(realloc)(memory, size);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */
ssize_t pwrite64(int file, const void *data, size_t size, off64_t offset)
{
    return write_fails() ? -1 : NEXT(pwrite64)(file, data, size, offset);
}

int open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return flags & O_CREAT && write_fails() ? -1 : NEXT(open64)(path, flags, mode);
}

int mkostemp64(char *pattern, int flags)
{
    return write_fails() ? -1 : NEXT(mkostemp64)(pattern, flags);
}

char *mkdtemp(char *pattern)
{
    return write_fails() ? NULL : NEXT(mkdtemp)(pattern);
}

int rename(const char *from, const char *to)
{
    return write_fails() ? -1 : NEXT(rename)(from, to);
}

int unlinkat(int folder, const char *path, int flags)
{
    return kind == KILL && write_fails() ? -1 : NEXT(unlinkat)(folder, path, flags);
}

int fstatvfs64(int file, struct statvfs64 *disk)
{
    const char *claimed = getenv("FAULT_FREE"), *size = getenv("FAULT_DISK");
    int result = NEXT(fstatvfs64)(file, disk);
    if (result == 0 && size) {
        uint64_t used = measure_use() / disk->f_frsize;
        disk->f_blocks = strtoull(size, NULL, 10) / disk->f_frsize;
        disk->f_bavail = used < disk->f_blocks ? disk->f_blocks - used : 0;
    }
    if (result == 0 && claimed)
        disk->f_bavail = strtoul(claimed, NULL, 10) / disk->f_frsize;
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
