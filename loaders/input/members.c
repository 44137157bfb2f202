#include "loaders/input/members.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "loaders/loaders.h"

enum {
    DEEPEST_FOLDER = 16
};

uint64_t file_identity(const struct stat *status)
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

bool members_add(struct members *members, const char *path, uint64_t size, struct error *error)
{
    if (members->list.count == MAX_MEMBERS)
        return FAIL(error, "it holds more than %d files, which is the limit", MAX_MEMBERS);
    while (text_starts_with(text_from(path), "./"))
        path += 2;
    struct member member = {arena_copy(&members->paths, text_from(path)).data, size, members->size};
    array_push(&members->list, member);
    members->size += size;
    if (!members->loader)
        members->loader = loader_marked_by(basename(path));
    return true;
}

/* Links to files are followed, and links to folders are not. */
static bool add_beneath(struct members *members, const char *top, const char *folder,
                        unsigned depth, struct error *error)
{
    char *whole = string_printf("%s/%s", top, folder);
    DIR *listing = opendir(whole);
    if (!listing && errno == ENOMEM)
        memory_exhausted();
    bool added = listing || depth > 0 || FAIL_ERRNO(error, "cannot open it");
    for (const struct dirent *entry; added && listing && (entry = readdir(listing));) {
        char *path = string_printf("%s%s/", folder, entry->d_name);
        struct stat status;
        bool seen = entry->d_name[0] != '.' &&
                    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
        if (seen && S_ISDIR(status.st_mode)) {
            added = depth == DEEPEST_FOLDER || add_beneath(members, top, path, depth + 1, error);
        } else if (seen && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 &&
                   S_ISREG(status.st_mode) && status.st_size > 0) {
            path[strlen(path) - 1] = '\0';
            members->identity += map_key(file_identity(&status), text_hash(text_from(path)));
            added = members_add(members, path, (uint64_t)status.st_size, error);
        }
        free(path);
    }
    if (listing)
        closedir(listing);
    free(whole);
    return added;
}

bool members_add_folder(struct members *members, const char *path, struct error *error)
{
    return add_beneath(members, path, "", 0, error);
}

void members_finish(struct members *members)
{
    array_finish(&members->list);
    arena_finish(&members->paths);
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const struct member *)left)->path, ((const struct member *)right)->path);
}

struct source members_as_source(struct members *members, struct file file, bool is_folder)
{
    array_sort(&members->list, by_path);
    return (struct source){.file = file,
                           .size = members->size,
                           .members = members->list.items,
                           .member_count = members->list.count,
                           .is_folder = is_folder};
}
