#include "loaders/input/fingerprint.h"

#include <inttypes.h>

#include "loaders/input/members.h"

enum {
    TAIL_SIZE = 256,
    MAX_PARTS = 64,
    PERF_HEADER_SIZE = 104
};

/* Evenly spread, from the first byte to the last. What is no larger than all is read whole. */
struct sampling {
    uint64_t blocks, block_size;
};

static const struct sampling of_file = {32, 128 << 10}, of_member = {4, 16 << 10};

/* The first `size` bytes of a file, or of one of its members. */
struct part {
    const struct source *source;
    const struct member *member; /* NULL for the file itself */
    uint64_t size;
    struct buffer block;
    struct error error; /* the first failure, if its text is not empty */
};

static struct text read_block(struct part *part, uint64_t offset, uint64_t size)
{
    bool read = part->member ? member_read(part->source, part->member, offset, (size_t)size,
                                           &part->block, &part->error)
                             : file_read(part->source->file, offset, (size_t)size, &part->block,
                                         &part->error);
    if (read && part->block.size < size)
        error_set(&part->error, "it has become shorter");
    return buffer_text(&part->block);
}

static struct text read_tail(struct part *part, uint64_t start)
{
    uint64_t size = MIN(part->size - start, TAIL_SIZE);
    return read_block(part, part->size - size, size);
}

/* perf record fills in its header when it ends. */
static uint64_t first_lasting_byte(struct part *part)
{
    struct text magic = read_block(part, 0, part->size > PERF_HEADER_SIZE ? 8 : 0);
    return text_is(magic, "PERFILE2") || text_is(magic, "2ELIFREP") ? PERF_HEADER_SIZE : 0;
}

static bool drop_last(struct text *text, char wanted)
{
    size_t size = text->size;
    while (size && byte_is_in(text->data[size - 1], " \t\r\n"))
        size--;
    bool found = size && text->data[size - 1] == wanted;
    text->size = size - found;
    return found;
}

/* JSON grows between its last event and the brackets that close it. */
static void drop_closing_brackets(struct part *part)
{
    struct text head = text_trim(text_without_bom(read_block(part, 0, MIN(part->size, TAIL_SIZE))));
    if (!text_starts_with(head, "[") && !text_starts_with(head, "{"))
        return;
    struct text tail = read_tail(part, 0), rest = tail;
    drop_last(&rest, '}');
    if (drop_last(&rest, ']') && drop_last(&rest, '}'))
        part->size -= tail.size - rest.size - 1;
}

static void add_name(const struct member *member, struct buffer *out)
{
    if (member)
        buffer_printf(out, "%016" PRIx64 "/", text_hash(text_from(basename(member->path))));
}

/* The cheap half, by which most other recordings are told apart. */
static void add_size_and_tail(struct part *part, struct buffer *out)
{
    uint64_t start = first_lasting_byte(part);
    buffer_printf(out, "%" PRIu64 "-%016" PRIx64 "-", part->size,
                  text_hash(read_tail(part, start)));
}

static void add_samples(struct part *part, struct buffer *out)
{
    struct sampling sampling = part->member ? of_member : of_file;
    uint64_t start = first_lasting_byte(part), size = part->size - start;
    bool whole = size <= sampling.blocks * sampling.block_size;
    uint64_t step =
        whole ? sampling.block_size : (size - sampling.block_size) / (sampling.blocks - 1);
    struct buffer hashes = {0};
    for (uint64_t i = 0; i < sampling.blocks && i * step < size; i++) {
        uint64_t at = whole || i + 1 < sampling.blocks ? i * step : size - sampling.block_size;
        buffer_printf(&hashes, "%016" PRIx64,
                      text_hash(read_block(part, start + at, MIN(size - at, sampling.block_size))));
    }
    buffer_printf(out, "%016" PRIx64, text_hash(buffer_text(&hashes)));
    buffer_finish(&hashes);
}

static bool add_part(struct part part, struct buffer *out, struct error *error)
{
    if (!part.member)
        drop_closing_brackets(&part);
    add_name(part.member, out);
    add_size_and_tail(&part, out);
    add_samples(&part, out);
    buffer_finish(&part.block);
    return !part.error.text[0] || FAIL(error, "%s", part.error.text);
}

struct ranked_member {
    const struct member *member;
    bool is_marker;
};

static int markers_then_largest(const void *left, const void *right)
{
    const struct ranked_member *a = left, *b = right;
    int order = a->is_marker != b->is_marker ? COMPARE(b->is_marker, a->is_marker)
                                             : COMPARE(b->member->size, a->member->size);
    return order ? order : strcmp(a->member->path, b->member->path);
}

static uint64_t folder_key(const struct member *member)
{
    return text_hash((struct text){member->path, (size_t)(basename(member->path) - member->path)});
}

/* Only the files beside a marker are the recording: a copy may lack indexes and the like. */
static bool add_members(const struct source *source, const char *marker, struct buffer *out,
                        struct error *error)
{
    const struct member *end = source->members + source->member_count;
    struct map folders = {0};
    ARRAY(struct ranked_member) ranked = {0};
    for (const struct member *member = source->members; member < end; member++)
        if (strcmp(basename(member->path), marker) == 0)
            map_put(&folders, folder_key(member), true);
    size_t markers = 0;
    for (const struct member *member = source->members; member < end; member++) {
        bool is_marker = strcmp(basename(member->path), marker) == 0;
        if (map_get(&folders, folder_key(member)) != NO_ID && basename(member->path)[0] != '.' &&
            (!is_marker || markers++ < MAX_PARTS / 2))
            array_push(&ranked, (struct ranked_member){member, is_marker});
    }
    array_sort(&ranked, markers_then_largest);
    for (size_t i = 0, taken = 0; i < ranked.count && taken < MAX_PARTS; i++) {
        const struct member *member = ranked.items[i].member;
        size_t before = out->size;
        buffer_add_string(out, taken ? "," : "");
        if (add_part((struct part){source, member, .size = member->size}, out, error))
            taken++;
        else
            out->size = before; /* the loader tells of a file that cannot be read */
    }
    array_finish(&ranked);
    map_finish(&folders);
    return out->size > 0;
}

bool fingerprint_take(const struct source *source, const char *marker, struct buffer *out,
                      struct error *error)
{
    return source->members ? add_members(source, marker, out, error)
                           : add_part((struct part){source, .size = source->size}, out, error);
}

/* Whether the file or the member starts with the bytes of one part of a fingerprint. */
static bool starts_with_part(const struct source *source, const struct member *member,
                             struct text wanted)
{
    struct buffer found = {0};
    add_name(member, &found);
    struct text rest = text_skip(wanted, found.size);
    int64_t size;
    bool same = text_starts_with(wanted, buffer_string(&found)) &&
                text_to_integer(text_split(&rest, '-'), &size) && size > 0;
    struct part part = {source, member, .size = same ? (uint64_t)size : 0};
    if (same)
        add_size_and_tail(&part, &found);
    same = same && text_starts_with(wanted, buffer_string(&found));
    if (same)
        add_samples(&part, &found);
    same = same && !part.error.text[0] && text_equal(wanted, buffer_text(&found));
    buffer_finish(&part.block);
    buffer_finish(&found);
    return same;
}

static bool has_part(struct text fingerprint, struct text part)
{
    while (fingerprint.size)
        if (text_equal(text_split(&fingerprint, ','), part))
            return true;
    return false;
}

static bool holds_parts(const struct source *source, struct text parts)
{
    bool held = true;
    while (held && parts.size) {
        struct text part = text_split(&parts, ',');
        held = !source->is_folder && starts_with_part(source, NULL, part);
        for (size_t i = 0; i < source->member_count && !held; i++)
            held = starts_with_part(source, &source->members[i], part);
    }
    return held;
}

static int64_t total_size(struct text fingerprint)
{
    int64_t total = 0;
    while (fingerprint.size) {
        struct text part = text_split(&fingerprint, ',');
        int64_t size;
        if (text_contains(part, TEXT("/")))
            text_split(&part, '/');
        if (!text_to_integer(text_split(&part, '-'), &size) ||
            __builtin_add_overflow(total, size, &total))
            return INT64_MAX;
    }
    return total;
}

bool fingerprint_continues(struct text own, struct text earlier, struct file file, const char *path)
{
    bool is_folder = text_contains(own, TEXT("/")), same = earlier.size > 0;
    for (struct text rest = earlier; same && rest.size;)
        same = has_part(own, text_split(&rest, ','));
    if (same || !earlier.size || is_folder != text_contains(earlier, TEXT("/")) ||
        total_size(earlier) > total_size(own))
        return same;

    /* The files of an archive are gone once it is indexed, and it lists as no folder. */
    struct members members = {0};
    if (is_folder)
        members_add_folder(&members, path, &(struct error){0});
    struct source source =
        is_folder ? members_as_source(&members, file, true) : (struct source){.file = file};
    /* A new recording may have been written over it since it was opened. */
    bool grown = holds_parts(&source, earlier) && holds_parts(&source, own);
    members_finish(&members);
    return grown;
}
