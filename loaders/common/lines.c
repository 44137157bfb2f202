#include "loaders/common/lines.h"

#include "base/memory.h"

static void keep(struct lines *lines, struct text part)
{
    if (lines->begun_size == 0)
        lines->begun.size = 0;
    lines->begun_size += part.size;
    part.size = MIN(part.size, MAX_LINE - lines->begun.size);
    buffer_add(&lines->begun, part);
}

static void end_line(struct lines *lines, struct text text, uint64_t size, struct line *line)
{
    text.size = MIN(text.size, MAX_LINE);
    while (text.size && text.data[text.size - 1] == '\r')
        text.size--;
    *line = (struct line){.text = text_without_bom(text),
                          .number = ++lines->count,
                          .offset = lines->offset,
                          .too_long = size > MAX_LINE};
    lines->offset += size + 1;
    lines->begun_size = 0;
}

bool lines_next(struct lines *lines, struct text *piece, struct line *line)
{
    size_t size = piece->size;
    struct text part = text_split(piece, '\n');
    bool ended = part.size < size;
    if (lines->begun_size || !ended)
        keep(lines, part);
    if (ended && lines->begun_size)
        end_line(lines, buffer_text(&lines->begun), lines->begun_size, line);
    else if (ended)
        end_line(lines, part, part.size, line);
    return ended;
}

bool lines_last(struct lines *lines, struct line *line)
{
    if (lines->begun_size == 0)
        return false;
    end_line(lines, buffer_text(&lines->begun), lines->begun_size, line);
    line->unended = true;
    return true;
}

void lines_finish(struct lines *lines)
{
    buffer_finish(&lines->begun);
}

bool lines_end_in_newlines(struct text head, struct error *error)
{
    head = text_trim(head);
    return !text_contains(head, TEXT("\r")) || text_contains(head, TEXT("\n")) ||
           FAIL(error, "its lines end in CR alone; convert it with \"tr '\\r' '\\n'\"");
}
