#include "loaders/input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/scan.h"

enum {
    READ_SIZE = 256 * 1024,
    WRITE_SIZE = 1 << 20,
    CANCEL_CHECK_MS = 50,
    /* What a member counts for besides its bytes, and one that needs an unpacker of its own. */
    MEMBER_HEADER_SIZE = 512,
    PACKED_MEMBER_SIZE = 16 << 10,
    TAR_CHECKSUM_AT = 148,
    TAR_MAGIC_AT = 257
};

/* The oldest tar has no magic. */
bool is_packed(struct bytes head)
{
    struct text text = bytes_as_text(head), checksum = text_skip(text, TAR_CHECKSUM_AT);
    return starts_packing(head) || text_starts_with(text, "PK\3\4") ||
           text_starts_with(text_skip(text, TAR_MAGIC_AT), "ustar") ||
           (scan_digits(&checksum).size == 6 && SCAN(&checksum, "\0 "));
}

static struct bytes read_file(struct feed *feed, struct error *fault)
{
    struct packed_file *file = CONTAINER_OF(feed, struct packed_file, feed);
    int descriptor = file->file.descriptor;
    uint8_t *data = (uint8_t *)buffer_reserve(&file->room, READ_SIZE);
    while (!progress_cancelled(file->progress)) {
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t got = read(descriptor, data, READ_SIZE);
        if (got >= 0) {
            file->bytes_read += (uint64_t)got;
            file->for_packings.packed_size = MAX(file->size, file->bytes_read);
            file->for_members.packed_size = file->for_packings.packed_size;
            progress_set(file->progress, file->bytes_read, file->size);
            return (struct bytes){data, (size_t)got};
        }
        if (errno != EINTR && errno != EAGAIN) {
            error_set(fault, "%s", strerror(errno));
            break;
        }
    }
    return (struct bytes){0};
}

/* A fault is passed on as the end, or libarchive would drop what it holds. */
static la_ssize_t read_content(struct archive *archive, void *packings, const void **block)
{
    (void)archive;
    struct bytes bytes = packings_read(packings);
    *block = bytes.data;
    return (la_ssize_t)bytes.size;
}

static void note_trouble(struct unpacker *unpacker)
{
    const char *text = archive_error_string(unpacker->archive);
    if (unpacker->packings.fault.text[0])
        unpacker->trouble = unpacker->packings.fault;
    else
        error_set(&unpacker->trouble, "%s", text ? text : "it is cut short or damaged");
}

static void note_end(struct unpacker *unpacker)
{
    packings_reach_checksums(&unpacker->packings);
    if (unpacker->packings.fault.text[0])
        note_trouble(unpacker);
}

static bool spend(struct unpacker *unpacker, uint64_t size)
{
    return unpack_limit_spend(&unpacker->file->for_members, size, &unpacker->trouble);
}

/* By blocks, because archive_read_data() drops what a failing call had already unpacked. */
static void read_block(struct unpacker *unpacker)
{
    const void *block = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int status = archive_read_data_block(unpacker->archive, &block, &size, &offset);
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
        note_trouble(unpacker);
    else if (status == ARCHIVE_EOF && !unpacker->path)
        note_end(unpacker);
    uint64_t expected = unpacker->copied + unpacker->pending.size;
    uint64_t hole = MAX((uint64_t)offset, expected) - expected; /* of a sparse member */
    bool ends_in_hole = status == ARCHIVE_EOF && hole;
    unpacker->ended = (status != ARCHIVE_OK && !ends_in_hole) || !spend(unpacker, hole + size);
    unpacker->hole = unpacker->ended ? 0 : hole;
    unpacker->block = (struct text){block, unpacker->ended ? 0 : size};
}

static void fill_pending(struct unpacker *unpacker, size_t wanted)
{
    while (!unpacker->ended && unpacker->pending.size < wanted) {
        if (unpacker->hole == 0)
            read_block(unpacker);
        size_t zeros = (size_t)MIN(unpacker->hole, WRITE_SIZE);
        buffer_repeat(&unpacker->pending, 0, zeros);
        unpacker->hole -= zeros;
        if (unpacker->hole == 0)
            buffer_add(&unpacker->pending, unpacker->block);
    }
}

static struct bytes read_member(struct feed *feed, struct error *fault)
{
    struct unpacker *unpacker = CONTAINER_OF(feed, struct unpacker, member);
    fill_pending(unpacker, 1);
    struct buffer emptied = unpacker->fed;
    emptied.size = 0;
    unpacker->fed = unpacker->pending;
    unpacker->pending = emptied;
    unpacker->copied += unpacker->fed.size;
    if (unpacker->fed.size == 0 && !fault->text[0])
        *fault = unpacker->trouble;
    return buffer_bytes(&unpacker->fed);
}

static struct unpacker *create(struct packed_file *file, struct unpacker *outer)
{
    struct unpacker *unpacker = NEW(struct unpacker);
    struct archive *archive = memory_require(archive_read_new());
    *unpacker = (struct unpacker){file,
                                  outer,
                                  {outer ? &outer->member : &file->feed, file->progress,
                                   &file->for_packings, .is_member = outer != NULL},
                                  archive,
                                  outer ? outer->utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL),
                                  .member = {read_member}};
    packings_begin(&unpacker->packings);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_streamable(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open(archive, &unpacker->packings, NULL, read_content, NULL) != ARCHIVE_OK)
        note_trouble(unpacker);
    return unpacker;
}

struct unpacker *unpacker_create(struct file file, uint64_t size, struct progress *progress)
{
    struct packed_file *packed = NEW(struct packed_file);
    *packed = (struct packed_file){{read_file},
                                   file,
                                   size,
                                   progress,
                                   .for_packings = unpack_limit_of_packing(),
                                   .for_members = unpack_limit_of_packing()};
    return create(packed, NULL);
}

struct unpacker *unpacker_create_within(struct unpacker *outer)
{
    spend(outer, PACKED_MEMBER_SIZE);
    return create(outer->file, outer);
}

struct unpacker *unpacker_destroy(struct unpacker *unpacker)
{
    struct unpacker *outer = unpacker->outer;
    archive_read_free(unpacker->archive);
    packings_finish(&unpacker->packings);
    buffer_finish(&unpacker->pending);
    buffer_finish(&unpacker->fed);
    if (!outer) {
        if (unpacker->utf8)
            freelocale(unpacker->utf8);
        buffer_finish(&unpacker->file->room);
        free(unpacker->file);
    }
    free(unpacker);
    return outer;
}

bool unpacker_next(struct unpacker *unpacker, size_t wanted)
{
    unpacker->pending.size = unpacker->copied = unpacker->hole = 0;
    while (unpacker->pending.size == 0 && !unpacker->trouble.text[0] &&
           spend(unpacker, MEMBER_HEADER_SIZE)) {
        struct archive_entry *entry;
        locale_t own = uselocale(unpacker->utf8);
        int status = archive_read_next_header(unpacker->archive, &entry);
        bool has_header = status == ARCHIVE_OK || status == ARCHIVE_WARN;
        const char *path = has_header ? archive_entry_pathname(entry) : NULL;
        uselocale(own);
        if (!has_header) {
            (status == ARCHIVE_EOF ? note_end : note_trouble)(unpacker);
            return false;
        }
        bool raw = archive_format(unpacker->archive) == ARCHIVE_FORMAT_RAW;
        unpacker->path = raw ? NULL : path ? path : "";
        unpacker->ended = false;
        fill_pending(unpacker, wanted);
    }
    return unpacker->pending.size > 0;
}

struct bytes unpacker_peek(struct unpacker *unpacker, size_t wanted)
{
    fill_pending(unpacker, wanted);
    return (struct bytes){buffer_bytes(&unpacker->pending).data,
                          MIN(unpacker->pending.size, wanted)};
}

bool unpacker_is_within_limits(struct unpacker *unpacker, struct error *error)
{
    struct error cause;
    return (unpack_limit_spend(&unpacker->file->for_packings, 0, &cause) &&
            unpack_limit_spend(&unpacker->file->for_members, 0, &cause)) ||
           FAIL(error, "%s; if it is sound, unpack it first", cause.text);
}

bool unpacker_copy(struct unpacker *unpacker, struct folder folder, struct file to, uint64_t offset,
                   struct error *error)
{
    while (unpacker->pending.size) {
        if (progress_cancelled(unpacker->packings.progress))
            return FAIL(error, "cancelled");
        if (!folder_write(folder, to, offset + unpacker->copied, buffer_bytes(&unpacker->pending),
                          error))
            return FAIL_WITHIN(error, "cannot unpack it into the cache");
        unpacker->copied += unpacker->pending.size;
        unpacker->pending.size = 0;
        fill_pending(unpacker, WRITE_SIZE);
    }
    return unpacker_is_within_limits(unpacker, error);
}

bool unpack_file(const char *path, struct folder folder, struct file *file, uint64_t *size,
                 struct error *error)
{
    *file = NO_FILE;
    struct file packed = {open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)};
    if (packed.descriptor < 0)
        return FAIL_ERRNO(error, "cannot open %s", path);
    struct unpacker *unpacker = unpacker_create(packed, 0, NULL);
    unpacker_next(unpacker, 1);
    bool unpacked = file_create_temporary(folder, file, error) &&
                    unpacker_copy(unpacker, folder, *file, 0, error) &&
                    (!unpacker->trouble.text[0] || FAIL(error, "%s", unpacker->trouble.text));
    *size = unpacker->copied;
    unpacker_destroy(unpacker);
    file_close(&packed);
    if (!unpacked)
        file_close(file);
    return unpacked || FAIL_WITHIN(error, "cannot read %s", path);
}
