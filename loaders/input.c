#include "loaders/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "loaders/loaders.h"
#include "loaders/spool.h"

static uint64_t identity_of(const struct stat *status)
{
    const uint64_t parts[] = {
        status->st_dev,
        status->st_ino,
        (uint64_t)status->st_size,
        (uint64_t)status->st_mtim.tv_sec,
        (uint64_t)status->st_mtim.tv_nsec,
        (uint64_t)status->st_ctim.tv_sec,
        (uint64_t)status->st_ctim.tv_nsec,
    };
    return text_hash((struct text){(const char *)parts, sizeof parts});
}

bool input_open(struct input *input, const char *path, struct error *error)
{
    bool standard = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a pipe would wait for its writer, and could not be cancelled. */
    *input = (struct input){
        .file = {standard ? dup(STDIN_FILENO)
                          : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)}};
    struct stat status;
    if (input->file.descriptor < 0 || fstat(input->file.descriptor, &status) != 0)
        return FAIL_ERRNO(error, "cannot open it");
    if (S_ISDIR(status.st_mode))
        return FAIL(error, "it is a folder, not a trace file");
    if (isatty(input->file.descriptor))
        return FAIL(error, "it is a terminal, not a trace");
    if (S_ISREG(status.st_mode) && status.st_size > 0) {
        input->size = (uint64_t)status.st_size;
        input->identity = identity_of(&status);
    }
    return true;
}

bool input_prepare(const struct input *input, const char *spool_path, struct progress *progress,
                   struct loadable *loadable, struct error *error)
{
    struct buffer head = {0};
    *loadable = (struct loadable){.source = {.file = NO_FILE}};
    bool readable = input->size == 0 || file_read(input->file, 0, PROBE_SIZE, &head, error);
    loadable->loader = readable ? loader_for(buffer_bytes(&head), error) : NULL;
    buffer_finish(&head);
    if (!loadable->loader)
        return readable && spool_input(input, spool_path, progress, loadable, error);
    loadable->source = (struct source){.file = {fcntl(input->file.descriptor, F_DUPFD_CLOEXEC, 0)},
                                       .size = input->size};
    return loadable->source.file.descriptor >= 0 || FAIL_ERRNO(error, "cannot open it");
}
