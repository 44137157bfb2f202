/* The bookmarks and notes of the open files: what is stored, and the changes that are not yet.
 *
 * A file's marks are those of every notes file whose fingerprint it continues. A save locks the
 * user's state, reads it again and applies only this program's changes, so others' stay. */
#pragma once

#include "query/trace/trace.h"
#include "workspace/notes_file.h"

/* Of one open file. */
struct file_notes {
    struct buffer fingerprint; /* empty until one can be taken */
    uint64_t followed_size;    /* at which it was, for a file that is followed */
    struct map continued;      /* the hashes of fingerprints that it is known to continue */
    ARRAY(size_t) stored;      /* its own among all notes files */
    struct mark_set marks;     /* theirs, with the changes */

    /* The changes: */
    struct mark_set added, removed;
    ARRAY(struct claim) claims;
};

/* A zeroed one is empty. */
struct notes {
    ARRAY(struct notes_file) stored; /* all that the user has */
    ARRAY(struct file_notes) files;  /* as in the trace */
    char *fault;                     /* why they could not be listed; else NULL */
};

void notes_finish(struct notes *notes);

/* Takes in the files that have been opened, or have grown, since the last call. */
void notes_update(struct notes *notes, const struct trace *trace);
/* The same, after reading the user's state again. */
void notes_read(struct notes *notes, const struct trace *trace);
/* Why some notes of the open files may be missing, or NULL. */
const char *notes_fault(const struct notes *notes);

void notes_add(struct notes *notes, file_index file, const struct mark *mark);
/* Fails if the mark is in a notes file that must not be written over. */
bool notes_remove(struct notes *notes, file_index file, const struct mark *mark,
                  struct error *error);
bool notes_have_changes(const struct notes *notes);
/* The changes that it fails to store are kept for the next call. */
bool notes_save(struct notes *notes, const struct trace *trace, struct error *error);
