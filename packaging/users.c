/* Linked into the static program only. The C library would load the machine's modules for looking
 * up users, which may be missing or of another release. These read the two plain files. */
#include <grp.h>
#include <pwd.h>
#include <stdio.h>

#include "base/array.h"
#include "base/text.h"

/* Link-time optimisation does not see the calls that --wrap sends here, and would drop these. */
struct passwd *wrapped_getpwuid(uid_t uid) __asm__("__wrap_getpwuid") __attribute__((used));
int wrapped_initgroups(const char *user, gid_t own) __asm__("__wrap_initgroups")
    __attribute__((used));

struct passwd *wrapped_getpwuid(uid_t uid)
{
    FILE *file = fopen("/etc/passwd", "re");
    if (!file)
        return NULL;
    struct passwd *entry;
    while ((entry = fgetpwent(file)) && entry->pw_uid != uid)
        ;
    fclose(file);
    return entry;
}

int wrapped_initgroups(const char *user, gid_t own)
{
    ARRAY(gid_t) groups = {0};
    array_push(&groups, own);
    FILE *file = fopen("/etc/group", "re");
    for (struct group *entry; file && (entry = fgetgrent(file));)
        for (char **member = entry->gr_mem; *member; member++)
            if (strcmp(*member, user) == 0)
                array_push(&groups, entry->gr_gid);
    if (file)
        fclose(file);
    int result = setgroups(groups.count, groups.items);
    array_finish(&groups);
    return result;
}
