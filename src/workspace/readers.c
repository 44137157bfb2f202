#include "workspace/readers.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

struct readers readers_beside(const char *path)
{
    char *copy = text_duplicate(text_from(path));
    struct stat folder;
    bool inherits = stat(dirname(copy), &folder) == 0 && (folder.st_mode & S_ISGID);
    free(copy);
    return (struct readers){S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH,
                            inherits ? folder.st_gid : getegid()};
}

/* If the two files' groups differ, a reader of either class may be in either class of the other. */
void readers_limit(struct readers *readers, const struct stat *status)
{
    bool group = status->st_mode & S_IRGRP, others = status->st_mode & S_IROTH;
    if (status->st_gid != readers->group)
        group = others = group && others;
    readers->allowed &= (group ? S_IRWXG : 0) | (others ? S_IRWXO : 0);
}
