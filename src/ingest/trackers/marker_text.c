#include "ingest/trackers/marker_text.h"

#include "base/scan.h"
#include "base/terms.h"

static bool is_integer(struct text text)
{
    return text_to_integer(text, &(int64_t){0});
}

static bool is_real(struct text text)
{
    return text_to_real(text_trim(text), &(double){0});
}

static bool is_hexadecimal(struct text text)
{
    return scan_hex(&text, &(uint64_t){0}) && text.size == 0;
}

/* A name may hold '|', and writers add parts after the number that follows it. So the name ends
 * at the first further part that `is_number`. */
static bool split_at_number(struct text *name, bool (*is_number)(struct text), struct text *number)
{
    struct text rest = *name;
    text_split(&rest, '|');
    while (rest.size) {
        *number = text_split(&rest, '|');
        if (is_number(*number)) {
            name->size = (size_t)(number->data - name->data) - 1;
            return true;
        }
    }
    return false;
}

/* Chrome's cookies are in hexadecimal. One that is no number at all comes last. */
static bool split_cookie(struct marker *marker)
{
    struct text *name = &marker->name;
    if (split_at_number(name, is_integer, &marker->cookie) ||
        split_at_number(name, is_hexadecimal, &marker->cookie))
        return true;
    const char *bar = name->size ? memrchr(name->data, '|', name->size) : NULL;
    if (!bar)
        return false;
    marker->cookie = text_skip(*name, (size_t)(bar - name->data) + 1);
    name->size -= marker->cookie.size + 1;
    return true;
}

static bool split_value(struct marker *marker)
{
    struct text value;
    return split_at_number(&marker->name, is_real, &value) &&
           text_to_real(text_trim(value), &marker->value);
}

static bool split_track(struct marker *marker)
{
    marker->track = text_split(&marker->name, '|');
    return marker->track.size > 0;
}

/* The name may be left out. */
static bool split_track_cookie(struct marker *marker)
{
    struct text rest = marker->name, first = text_split(&rest, '|');
    if (split_at_number(&marker->name, is_integer, &marker->cookie) ||
        (!is_integer(first) && split_cookie(marker)))
        return true;
    marker->cookie = first;
    marker->name.size = 0;
    return first.size > 0;
}

/* The first versions of G and H were T and U. */
static enum marker_kind kind_of(char letter)
{
    return letter == 'T'   ? MARKER_TRACK_START
           : letter == 'U' ? MARKER_TRACK_FINISH
                           : (enum marker_kind)letter;
}

static bool split_parts(struct marker *marker)
{
    switch (marker->kind) {
    case MARKER_BEGIN:
    case MARKER_END:
    case MARKER_INSTANT:
        return true;
    case MARKER_COUNTER:
        return split_value(marker);
    case MARKER_ASYNC_START:
    case MARKER_ASYNC_FINISH:
        return split_cookie(marker);
    case MARKER_TRACK_START:
    case MARKER_TRACK_FINISH:
        return split_track(marker) && split_track_cookie(marker);
    case MARKER_TRACK_INSTANT:
        return split_track(marker) && marker->name.size;
    }
    return false;
}

bool marker_parse(struct text text, struct marker *marker)
{
    while (text.size && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\r'))
        text.size--;
    struct text kind = text_split(&text, '|');
    if (kind.size != 1)
        return false;
    *marker = (struct marker){.kind = kind_of(kind.data[0])};
    if (!text_to_integer(text_split(&text, '|'), &marker->pid))
        marker->pid = NO_NUMBER;
    marker->name = text;
    if ((marker->pid == NO_NUMBER && marker->kind != MARKER_END) || !split_parts(marker))
        return false;
    marker->track = marker->track.size ? marker->track : marker->name;
    return true;
}
