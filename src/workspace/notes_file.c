#include "workspace/notes_file.h"

#include <inttypes.h>

#include "base/units.h"
#include "workspace/user_files.h"

enum {
    NOTES_VERSION = 2
};

char *notes_file_name(struct text fingerprint, unsigned attempt)
{
    return string_printf(attempt ? "notes-%016" PRIx64 "-%u" : "notes-%016" PRIx64,
                         text_hash(fingerprint), attempt + 1);
}

/* One with a dot is still being written, or is somebody's backup. */
bool is_notes_file_name(const char *name)
{
    return text_starts_with(text_from(name), "notes-") && !strpbrk(name, ".~");
}

static bool add_claim(struct notes_file *file, struct text words)
{
    struct text name = text_split(&words, ' '), hash = text_split(&words, ' ');
    struct claim claim = {.by_fit = text_is(words, "by-fit")};
    snprintf(claim.name, sizeof claim.name, "%.*s", TEXT_ARGS(name));
    snprintf(claim.hash, sizeof claim.hash, "%.*s", TEXT_ARGS(hash));
    array_push(&file->claims, claim);
    return claim.by_fit || text_is(words, "by-name");
}

/* Of a later version, only the trace that it belongs to is read. */
static bool parse(struct notes_file *file, struct text text, struct error *error)
{
    int64_t version = 0;
    size_t first_bad = 0;
    bool ended = false;
    for (size_t number = 1; text.size; number++) {
        struct text line = text_trim(text_split(&text, '\n')), rest = line,
                    word = text_split(&rest, ' ');
        bool right = true;
        if (text_is(word, "version"))
            right = !version && text_to_integer(rest, &version);
        else if (text_is(word, "trace") && !file->fingerprint)
            file->fingerprint = text_duplicate(rest);
        else if (text_is(word, "adopted"))
            right = add_claim(file, rest);
        else if (text_is(line, "end"))
            ended = true;
        else if (line.size && version <= NOTES_VERSION)
            right = mark_set_add_line(&file->marks, line, UNIT_TICKS);
        first_bad = first_bad || right ? first_bad : number;
    }
    if (version > NOTES_VERSION)
        return FAIL(error, "it is of version %" PRId64 ", and this ttv reads up to %d", version,
                    NOTES_VERSION);
    if (first_bad)
        return FAIL(error, "line %zu is damaged", first_bad);
    return (version == NOTES_VERSION && file->fingerprint && ended) ||
           FAIL(error, "it is damaged or cut short");
}

struct notes_file notes_file_read(const char *name)
{
    struct notes_file file = {.name = text_duplicate(text_from(name))};
    struct error error;
    struct buffer text = {0};
    char *path = user_state_path(name, false, &error);
    bool read = path && user_file_read(path, &text, &error);
    if (!read)
        file.fault = string_printf("%s", error.text);
    if (!parse(&file, buffer_text(&text), &error) && read)
        file.fault = string_printf("%s: %s", path, error.text);
    if (!file.fingerprint)
        file.fingerprint = text_duplicate(TEXT(""));
    buffer_finish(&text);
    free(path);
    return file;
}

bool notes_file_write(const struct notes_file *file, struct error *error)
{
    struct buffer text = {0};
    buffer_printf(&text, "version %d\ntrace %s\n", NOTES_VERSION, file->fingerprint);
    array_each(claim, &file->claims)
        buffer_printf(&text, "adopted %s %s %s\n", claim->name, claim->hash,
                      claim->by_fit ? "by-fit" : "by-name");
    array_each(mark, &file->marks.list)
        mark_describe(mark, UNIT_TICKS, &text);
    buffer_add_string(&text, "end\n");
    char *path = user_state_path(file->name, true, error);
    bool written =
        path &&
        (text.size <= MAX_USER_FILE_SIZE ||
         FAIL(error, "%s would be larger than %s", path, format_size(MAX_USER_FILE_SIZE).text)) &&
        user_file_write(path, buffer_text(&text), USER_FILE_PRIVATE, error);
    free(path);
    buffer_finish(&text);
    return written;
}

void notes_file_finish(struct notes_file *file)
{
    free(file->name);
    free(file->fingerprint);
    mark_set_finish(&file->marks);
    array_finish(&file->claims);
    free(file->fault);
}
