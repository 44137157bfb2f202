/* One file of bookmarks and notes in the user's state:
 *
 *     version 2
 *     trace FINGERPRINT
 *     adopted marks-0123456789abcdef HASH by-name
 *     bookmark NANOSECONDS ROW [NOTE]
 *     end
 */
#pragma once

#include "workspace/mark_set.h"

/* Says that a file of version 1 has been taken up, so that no other trace takes it. */
struct claim {
    char name[64];
    char hash[17]; /* of what it held then */
    bool by_fit;   /* else it was filed under this trace's name */
};

struct notes_file {
    char *name;
    char *fingerprint; /* empty if it states none */
    struct mark_set marks;
    ARRAY(struct claim) claims;
    char *fault; /* why it was not read whole, and so must not be written over; else NULL */
};

/* The name that the notes of a fingerprint take, or the later ones if that is taken. Free it. */
char *notes_file_name(struct text fingerprint, unsigned attempt);
bool is_notes_file_name(const char *name);

/* With all that can be made out, if it has a fault. */
struct notes_file notes_file_read(const char *name);
bool notes_file_write(const struct notes_file *file, struct error *error);
void notes_file_finish(struct notes_file *file);
