/* The list of a folder's or an archive's files, for the loaders that read many at once. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/array.h"
#include "loaders/loader.h"

enum {
    MAX_MEMBERS = 200 * 1000
};

/* A zeroed one is empty. */
struct members {
    ARRAY(struct member) list;
    struct arena paths;
    uint64_t size;               /* of all together */
    uint64_t identity;           /* of a folder's: it changes whenever a file may have */
    const struct loader *loader; /* whose marker is among them; else NULL */
};

/* Its offset is the size of those before it. */
bool members_add(struct members *members, const char *path, uint64_t size, struct error *error);
/* Every file beneath the folder that is not empty. */
bool members_add_folder(struct members *members, const char *path, struct error *error);
void members_finish(struct members *members);

/* It borrows the members. */
struct source members_as_source(struct members *members, struct file file, bool is_folder);

/* It changes whenever the file's content may have. */
uint64_t file_identity(const struct stat *status);
