#include "query/search/pattern.h"

static bool starts_with_any(struct text text, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static struct text take_name(struct scanner *scanner, const char *const *stops)
{
    char first = scanner_peek(scanner);
    if (first == '"' || first == '\'')
        return scanner_quoted(scanner);
    size_t start = scanner->at;
    while (scanner->at < scanner->source.size &&
           !starts_with_any(text_skip(scanner->source, scanner->at), stops))
        scanner->at++;
    return arena_copy(scanner->arena,
                      text_trim((struct text){scanner->source.data + start, scanner->at - start}));
}

struct pattern pattern_take(struct scanner *scanner, const char *const *stops)
{
    scanner_peek(scanner);
    size_t start = scanner->at;
    struct pattern pattern = {.source = take_name(scanner, stops)};
    if (pattern.source.size == 0)
        scanner_fail(scanner, start, "the name of an event or a slice is missing");

    struct buffer part = {0};
    for (struct text rest = pattern.source; rest.size; rest = text_skip(rest, 1)) {
        bool escaped = text_starts_with(rest, "\\*");
        rest = text_skip(rest, escaped);
        if (escaped || rest.data[0] != '*') {
            buffer_add_char(&part, rest.data[0]);
        } else if (pattern.stars < MAX_STARS) {
            pattern.parts[pattern.stars++] = arena_copy(scanner->arena, buffer_text(&part));
            part.size = 0;
        } else {
            scanner_fail(scanner, start, "a name may have at most %d stars", MAX_STARS);
        }
    }
    pattern.parts[pattern.stars] = arena_copy(scanner->arena, buffer_text(&part));
    buffer_finish(&part);
    return pattern;
}

struct pattern pattern_exact(struct text name)
{
    return (struct pattern){name, {name}, 0};
}

/* Where the part is in the text: as early as can be, or for the last, at the very end. */
static const char *find_part(struct text text, struct text part, bool last)
{
    if (part.size > text.size)
        return NULL;
    text = text_skip(text, last ? text.size - part.size : 0);
    return memmem(text.data, text.size, part.data, part.size);
}

bool pattern_matches(const struct pattern *pattern, struct text name, struct buffer *key)
{
    struct text first = pattern->parts[0];
    if (key)
        key->size = 0;
    if (pattern->stars == 0)
        return text_equal(name, first);
    if (name.size < first.size || !text_equal((struct text){name.data, first.size}, first))
        return false;
    name = text_skip(name, first.size);
    for (size_t star = 1; star <= pattern->stars; star++) {
        struct text part = pattern->parts[star];
        bool last = star == pattern->stars;
        const char *found =
            last && !part.size ? name.data + name.size : find_part(name, part, last);
        if (!found)
            return false;
        struct text matched = {name.data, (size_t)(found - name.data)};
        if (key) {
            buffer_repeat(key, ' ', star > 1);
            buffer_add(key, matched);
        }
        name = text_skip(name, matched.size + part.size);
    }
    return true;
}
