/* Who may read a file that is made from others: nobody who cannot read them all. */
#pragma once

#include <sys/stat.h>

/* Of the group's and the others' permissions. */
struct readers {
    mode_t allowed;
    gid_t group; /* that the new file will have */
};

/* Anyone, for a new file in the folder of this path. */
struct readers readers_beside(const char *path);
/* Leaves only those who can read that file. */
void readers_limit(struct readers *readers, const struct stat *status);
