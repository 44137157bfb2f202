/* The files that belong to the user: views, marks, history, lists, exports. */
#pragma once

#include <stdio.h>

#include "base/array.h"
#include "base/file.h"

enum {
    MAX_USER_FILE_SIZE = 16 << 20
};

/* Leaves out a byte order mark. */
bool user_file_read(const char *path, struct buffer *text, struct error *error);

enum user_file_kind {
    USER_FILE_SHARED,  /* with whoever can read the traces and the file that it replaces */
    USER_FILE_PRIVATE, /* readable by its owner only */
    USER_FILE_SCRATCH, /* private, and not worth making a key wait for the disk */
};

/* A file that is written beside its path and then renamed, so that the path always has either the
 * old one or the new one, whole. A symbolic link stays, and the file that it points to is replaced.
 */
struct replacement {
    FILE *stream; /* NULL once it is committed or abandoned */
    char *path;   /* as it was given */
    char *target, *temporary;
    enum user_file_kind kind;
};

struct opener;

/* Finish it either way, which abandons what was not committed. Only a shared file needs `traces`.
 */
bool replacement_init(struct replacement *file, const char *path, enum user_file_kind kind,
                      const struct opener *traces, struct error *error);
void replacement_finish(struct replacement *file);
/* Fails, and leaves nothing behind, if any write to the stream has. */
bool replacement_commit(struct replacement *file, struct error *error);
void replacement_abandon(struct replacement *file);

/* As a replacement, for a file that is not shared. */
bool user_file_write(const char *path, struct text text, enum user_file_kind kind,
                     struct error *error);
bool user_file_share(const char *path, struct text text, const struct opener *traces,
                     struct error *error);

/* A file in ttv's folder under $XDG_STATE_HOME or ~/.local/state, which is made if `create`. The
 * caller frees it. NULL if there is no such folder. */
char *user_state_path(const char *name, bool create, struct error *error);
/* The same under $XDG_CONFIG_HOME or ~/.config, where nothing is ever made. */
char *user_config_path(const char *name);
/* With a leading ~/ replaced by the home folder. The caller frees it. */
char *user_path(struct text typed);

/* Keeps every other ttv from changing the user's state, until the lock is closed. Whoever changes a
 * file there takes it before reading that file. */
bool user_state_lock(struct file *lock, struct error *error);

struct state_names {
    ARRAY(char *) list; /* sorted */
};

/* The files of the user's state; none if it has no folder yet. Finish the names either way. */
bool user_state_list(struct state_names *names, struct error *error);
void state_names_finish(struct state_names *names);
