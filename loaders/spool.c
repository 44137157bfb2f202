#include "loaders/spool.h"

#include <fcntl.h>

#include "loaders/loaders.h"
#include "loaders/unpack.h"

struct spooler {
    struct unpacker unpacker;
    const struct loader *found; /* for the member that the unpacker is at; NULL at the end */
    size_t given;
    struct error refusal;  /* of the last member that was no trace */
    struct members others; /* those that are no trace by themselves */
    struct file others_file;
};

char *spool_path(const char *folder)
{
    return string_printf("%s/source", folder);
}

static struct file open_spool(const char *folder, int flags)
{
    char *path = spool_path(folder);
    struct file file = {open(path, flags | O_NOFOLLOW | O_CLOEXEC, 0600)};
    free(path);
    return file;
}

bool spool_create(struct folder folder, struct file *file, struct error *error)
{
    *file = open_spool(folder.path, O_RDWR | O_CREAT | O_TRUNC);
    return file->descriptor >= 0 || FAIL_ERRNO(error, "cannot create a file in %s", folder.path);
}

struct file spool_open(const char *folder)
{
    return open_spool(folder, O_RDONLY);
}

struct spooler *spooler_create(const struct input *input, struct progress *progress)
{
    struct spooler *spooler = NEW(struct spooler);
    spooler->others_file = NO_FILE;
    unpacker_init(&spooler->unpacker, input->file, input->size, progress);
    loader_for((struct bytes){0}, &spooler->refusal);
    return spooler;
}

void spooler_destroy(struct spooler *spooler)
{
    if (!spooler)
        return;
    unpacker_finish(&spooler->unpacker);
    members_finish(&spooler->others);
    file_close(&spooler->others_file);
    free(spooler);
}

/* The file that shows them to be a trace may come after them, so all are kept. */
static bool keep_other(struct spooler *spooler, struct folder folder, struct error *error)
{
    struct unpacker *unpacker = &spooler->unpacker;
    return (spooler->others_file.descriptor >= 0 ||
            file_create_temporary(folder, &spooler->others_file, error)) &&
           unpacker_copy(unpacker, folder, spooler->others_file, spooler->others.size, error) &&
           members_add(&spooler->others, unpacker->path, unpacker->copied, error);
}

static bool find_trace(struct spooler *spooler, struct folder folder, struct error *error)
{
    struct unpacker *unpacker = &spooler->unpacker;
    spooler->found = NULL;
    while (unpacker_next(unpacker, PROBE_SIZE)) {
        struct bytes head = buffer_bytes(&unpacker->pending);
        head.size = MIN(head.size, PROBE_SIZE);
        const struct loader *loader = loader_for(head, &spooler->refusal);
        if (!unpacker->path || (loader && !loader->folder_marker)) {
            spooler->found = loader;
            break;
        }
        error_set(&spooler->refusal, "the archive holds no trace that ttv can read");
        if (!keep_other(spooler, folder, error))
            return false;
    }
    return true;
}

static void pass_on_trouble(const struct spooler *spooler, struct loadable *loadable)
{
    if (spooler->unpacker.trouble.text[0] && !loadable->source.damage) {
        error_set(&loadable->damage, "unpacking stopped early: %s", spooler->unpacker.trouble.text);
        loadable->source.damage = loadable->damage.text;
    }
}

static bool give_found(struct spooler *spooler, struct folder folder, struct loadable *loadable,
                       struct error *error)
{
    struct unpacker *unpacker = &spooler->unpacker;
    bool archived = unpacker->path;
    loadable->loader = spooler->found;
    loadable->member = archived ? text_duplicate(text_from(unpacker->path)) : NULL;
    if (!spool_create(folder, &loadable->source.file, error) ||
        !unpacker_copy(unpacker, folder, loadable->source.file, 0, error))
        return false;
    loadable->source.size = unpacker->copied;
    pass_on_trouble(spooler, loadable);
    if (archived && !find_trace(spooler, folder, error))
        return false;
    loadable->has_next = archived && (spooler->found || spooler->others.loader);
    if (!loadable->has_next)
        pass_on_trouble(spooler, loadable);
    return true;
}

static void give_others(struct spooler *spooler, struct loadable *loadable)
{
    loadable->loader = spooler->others.loader;
    loadable->source = members_as_source(&spooler->others, spooler->others_file, false);
    spooler->others_file = NO_FILE;
    struct text path = text_from(loadable->source.members->path);
    loadable->member = text_duplicate(text_split(&path, '/'));
    pass_on_trouble(spooler, loadable);
}

static bool refuse(const struct spooler *spooler, struct error *error)
{
    const struct unpacker *unpacker = &spooler->unpacker;
    if (unpacker->trouble.text[0] && unpacker->pending.size == 0)
        return FAIL(error, "cannot unpack it: %s", unpacker->trouble.text);
    if (unpacker->packings.bytes_read > 0 && unpacker->pending.size == 0 &&
        !spooler->others.list.count)
        return FAIL(error, "not a trace that ttv can read: it holds no data");
    return FAIL(error, "%s", spooler->refusal.text);
}

bool spooler_next(struct spooler *spooler, struct folder folder, struct loadable *loadable,
                  struct error *error)
{
    if (spooler->given++ == 0 && !find_trace(spooler, folder, error))
        return false;
    if (!spooler->found && !spooler->others.loader)
        return refuse(spooler, error);
    if (!spooler->found)
        give_others(spooler, loadable);
    else if (!give_found(spooler, folder, loadable, error))
        return false;
    loadable->source.packed_size = spooler->unpacker.packings.allowance.packed_size;
    if (spooler->given == 1 && !loadable->has_next) {
        free(loadable->member);
        loadable->member = NULL;
    }
    return true;
}
