/* perf pads its columns with spaces, and pasting may change them, so a line is read as words. The
 * padding, where it is left, settles what the words alone cannot. */
#pragma once

#include "base/scan.h"

enum {
    ADDRESS_WIDTH = 16
};

struct word {
    struct text text; /* empty at the end of the line */
    size_t gap;       /* how many blanks come before it */
    struct text rest; /* of the line */
};

static inline struct word first_word(struct text line)
{
    size_t gap = 0, end;
    while (gap < line.size && (line.data[gap] == ' ' || line.data[gap] == '\t'))
        gap++;
    for (end = gap; end < line.size && line.data[end] != ' ' && line.data[end] != '\t';)
        end++;
    return (struct word){{line.data + gap, end - gap}, gap, {line.data + end, line.size - end}};
}

static inline struct word next_word(struct word word)
{
    return first_word(word.rest);
}

/* With its padding. */
static inline size_t word_width(struct word word)
{
    return word.gap + word.text.size;
}

/* The line from the word's padding on. */
static inline struct text from_word(struct word word)
{
    return (struct text){word.text.data - word.gap, word_width(word) + word.rest.size};
}

/* Empty if `end` is NULL. */
static inline struct text up_to(struct text text, const char *end)
{
    return (struct text){text.data, end ? (size_t)(end - text.data) : 0};
}

static inline bool ends_with(struct text text, char last)
{
    return text.size && text.data[text.size - 1] == last;
}

static inline bool is_made_of(struct text text, const char *characters)
{
    for (size_t i = 0; i < text.size; i++)
        if (!byte_is_in(text.data[i], characters))
            return false;
    return text.size > 0;
}

static inline bool is_hex(struct text text)
{
    return scan_hex(&text, &(uint64_t){0}) && text.size == 0;
}

/* A function may be named "add", but no name starts with a digit or is padded. */
static inline bool is_number(struct word word)
{
    return is_hex(word.text) && (is_decimal_digit(word.text.data[0]) || word.gap > 1 ||
                                 word.text.size >= ADDRESS_WIDTH / 2);
}
