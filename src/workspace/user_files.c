#include "workspace/user_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"

enum {
    READ_SIZE = 64 * 1024
};

bool user_file_read(const char *path, struct buffer *text, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL_ERRNO(error, "cannot read %s", path);
    text->size = 0;
    while (!feof(file) && !ferror(file) && text->size <= MAX_USER_FILE_SIZE)
        text->size += fread(buffer_reserve(text, READ_SIZE), 1, READ_SIZE, file);
    bool read = !ferror(file) || FAIL_ERRNO(error, "cannot read %s", path);
    fclose(file);
    if (text->size > MAX_USER_FILE_SIZE)
        return FAIL(error, "%s is larger than %s", path, format_size(MAX_USER_FILE_SIZE).text);
    if (text->size && memchr(text->data, '\0', text->size))
        return FAIL(error, "%s is not UTF-8 text", path);
    if (text_starts_with(buffer_text(text), "\xef\xbb\xbf"))
        memmove(text->data, text->data + 3, text->size -= 3);
    return read;
}

static bool write_and_close(int descriptor, struct text text, enum user_file_kind kind)
{
    FILE *file = fdopen(descriptor, "w");
    bool written = file && fwrite(text.data, 1, text.size, file) == text.size &&
                   fflush(file) == 0 && (kind == USER_FILE_SCRATCH || fsync(descriptor) == 0);
    return (file ? fclose(file) : close(descriptor)) == 0 && written;
}

bool user_file_write(const char *path, struct text text, enum user_file_kind kind,
                     struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a plain file", path);
    char *temporary = string_printf("%s.%d.tmp", path, getpid());
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          kind == USER_FILE_SHARED ? 0666 : 0600);
    bool written = (descriptor >= 0 && write_and_close(descriptor, text, kind) &&
                    rename(temporary, path) == 0) ||
                   FAIL_ERRNO(error, "cannot write %s", path);
    if (descriptor >= 0 && !written)
        unlink(temporary);
    free(temporary);
    return written;
}

char *user_state_path(const char *name, bool create, struct error *error)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!(state && *state) && !(home && *home)) {
        error_set(error, "neither XDG_STATE_HOME nor HOME is set");
        return NULL;
    }
    char *folder = state && *state ? string_printf("%s/ttv", state)
                                   : string_printf("%s/.local/state/ttv", home);
    char *path =
        !create || folder_create(folder, error) ? string_printf("%s/%s", folder, name) : NULL;
    free(folder);
    return path;
}

char *user_path(struct text typed)
{
    const char *home = getenv("HOME");
    return home && text_starts_with(typed, "~/")
               ? string_printf("%s%.*s", home, TEXT_ARGS(text_skip(typed, 1)))
               : text_duplicate(typed);
}
