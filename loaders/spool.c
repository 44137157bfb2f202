#include "loaders/spool.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/memory.h"
#include "loaders/loaders.h"

enum {
    READ_SIZE = 256 * 1024,
    WRITE_SIZE = 1 << 20,
    CANCEL_CHECK_MS = 50
};

struct spooler {
    const struct input *input;
    struct progress *progress;
    struct archive *archive;
    struct buffer packed;
    uint64_t bytes_read;
    struct buffer pending; /* of the current member, unpacked and not yet written */
    uint64_t written;
    bool ended, broken; /* the member has no more data; and that is because of damage */
};

static la_ssize_t read_packed(struct archive *archive, void *client, const void **block)
{
    struct spooler *spooler = client;
    int descriptor = spooler->input->file.descriptor;
    char *room = buffer_reserve(&spooler->packed, READ_SIZE);
    *block = room;
    while (!progress_cancelled(spooler->progress)) {
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t got = read(descriptor, room, READ_SIZE);
        if (got >= 0) {
            spooler->bytes_read += (uint64_t)got;
            progress_set(spooler->progress, spooler->bytes_read, spooler->input->size);
            return got;
        }
        if (errno != EINTR && errno != EAGAIN)
            break;
    }
    archive_set_error(archive, errno, "%s",
                      progress_cancelled(spooler->progress) ? "cancelled" : strerror(errno));
    return -1;
}

static const char *archive_trouble(const struct spooler *spooler)
{
    const char *text = archive_error_string(spooler->archive);
    return text ? text : "it is cut short or damaged";
}

/* By blocks, because archive_read_data() drops what a failing call had already unpacked. */
static void fill_pending(struct spooler *spooler, size_t wanted)
{
    while (!spooler->ended && spooler->pending.size < wanted) {
        const void *block;
        size_t size;
        la_int64_t offset;
        int status = archive_read_data_block(spooler->archive, &block, &size, &offset);
        spooler->ended = status != ARCHIVE_OK;
        spooler->broken = spooler->ended && status != ARCHIVE_EOF;
        if (spooler->ended)
            break;
        uint64_t expected = spooler->written + spooler->pending.size;
        if ((uint64_t)offset > expected) /* a hole in a sparse member */
            buffer_repeat(&spooler->pending, 0,
                          (size_t)MIN((uint64_t)offset - expected, EXTENT_LIMIT));
        buffer_add(&spooler->pending, (struct text){block, size});
    }
}

static const struct loader *find_trace(struct spooler *spooler, struct error *error)
{
    struct archive_entry *entry;
    int status;
    loader_for((struct bytes){0}, error);
    while ((status = archive_read_next_header(spooler->archive, &entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF) {
        spooler->pending.size = 0;
        spooler->ended = false;
        fill_pending(spooler, PROBE_SIZE);
        const struct loader *loader = loader_for(buffer_bytes(&spooler->pending), error);
        if (loader)
            return loader;
        if (spooler->broken && spooler->pending.size == 0)
            error_set(error, "cannot unpack it: %s", archive_trouble(spooler));
        if (archive_format(spooler->archive) == ARCHIVE_FORMAT_RAW)
            return NULL;
    }
    if (status != ARCHIVE_EOF)
        error_set(error, "cannot unpack it: %s", archive_trouble(spooler));
    else if (archive_file_count(spooler->archive) > 0)
        error_set(error, "the archive holds no trace that ttv can read");
    else if (spooler->bytes_read > 0)
        error_set(error, "not a trace that ttv can read: it holds no data");
    return NULL;
}

static bool copy_member(struct spooler *spooler, const char *path, struct loadable *loadable,
                        struct error *error)
{
    struct file file = {open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    loadable->source.file = file;
    if (file.descriptor < 0)
        return FAIL_ERRNO(error, "cannot create %s", path);
    while (spooler->pending.size) {
        if (progress_cancelled(spooler->progress))
            return FAIL(error, "cancelled");
        if (!file_write(file, spooler->written, buffer_bytes(&spooler->pending), error))
            return FAIL_WITHIN(error, "cannot unpack it into the cache");
        spooler->written += spooler->pending.size;
        spooler->pending.size = 0;
        fill_pending(spooler, WRITE_SIZE);
    }
    loadable->source.size = spooler->written;
    if (spooler->broken) {
        error_set(&loadable->damage, "unpacking stopped early: %s", archive_trouble(spooler));
        loadable->source.damage = loadable->damage.text;
    }
    return true;
}

bool spool_input(const struct input *input, const char *path, struct progress *progress,
                 struct loadable *loadable, struct error *error)
{
    struct spooler spooler = {
        .input = input, .progress = progress, .archive = memory_require(archive_read_new())};
    /* One by one, because some of the other filters start programs. */
    archive_read_support_filter_gzip(spooler.archive);
    archive_read_support_filter_zstd(spooler.archive);
    archive_read_support_filter_xz(spooler.archive);
    archive_read_support_filter_bzip2(spooler.archive);
    archive_read_support_format_tar(spooler.archive);
    archive_read_support_format_zip_streamable(spooler.archive);
    archive_read_support_format_empty(spooler.archive);
    archive_read_support_format_raw(spooler.archive);
    if (archive_read_open(spooler.archive, &spooler, NULL, read_packed, NULL) == ARCHIVE_OK)
        loadable->loader = find_trace(&spooler, error);
    else
        error_set(error, "cannot unpack it: %s", archive_trouble(&spooler));
    bool spooled = loadable->loader && copy_member(&spooler, path, loadable, error);
    archive_read_free(spooler.archive);
    buffer_finish(&spooler.packed);
    buffer_finish(&spooler.pending);
    return spooled;
}
