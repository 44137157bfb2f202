#include "loaders/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include "base/memory.h"

enum {
    WRITE_SIZE = 1 << 20,
    MEMBER_HEADER_SIZE = 512
};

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

void unpacker_init(struct unpacker *unpacker, struct file file, uint64_t size,
                   struct progress *progress)
{
    struct archive *archive = memory_require(archive_read_new());
    *unpacker = (struct unpacker){.archive = archive,
                                  .utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL),
                                  .allowance = allowance_of_packing()};
    packings_init(&unpacker->packings, file, size, progress);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_streamable(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open(archive, &unpacker->packings, NULL, read_content, NULL) != ARCHIVE_OK)
        note_trouble(unpacker);
}

void unpacker_finish(struct unpacker *unpacker)
{
    archive_read_free(unpacker->archive);
    if (unpacker->utf8)
        freelocale(unpacker->utf8);
    packings_finish(&unpacker->packings);
    buffer_finish(&unpacker->pending);
}

static bool spend(struct unpacker *unpacker, uint64_t size)
{
    unpacker->allowance.packed_size = unpacker->packings.allowance.packed_size;
    return allowance_spend(&unpacker->allowance, size, &unpacker->trouble);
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
    if (allowance_is_spent(&unpacker->packings.allowance))
        note_trouble(unpacker);
    return !(allowance_is_spent(&unpacker->allowance) ||
             allowance_is_spent(&unpacker->packings.allowance)) ||
           FAIL(error, "%s; if it is sound, unpack it first", unpacker->trouble.text);
}

bool unpack_file(const char *path, struct folder folder, struct file *file, uint64_t *size,
                 struct error *error)
{
    *file = NO_FILE;
    struct file packed = {open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)};
    if (packed.descriptor < 0)
        return FAIL_ERRNO(error, "cannot open %s", path);
    struct unpacker unpacker;
    unpacker_init(&unpacker, packed, 0, NULL);
    unpacker_next(&unpacker, 1);
    bool unpacked = file_create_temporary(folder, file, error) &&
                    unpacker_copy(&unpacker, folder, *file, 0, error) &&
                    (!unpacker.trouble.text[0] || FAIL(error, "%s", unpacker.trouble.text));
    *size = unpacker.copied;
    unpacker_finish(&unpacker);
    file_close(&packed);
    if (!unpacked)
        file_close(file);
    return unpacked || FAIL_WITHIN(error, "cannot read %s", path);
}
