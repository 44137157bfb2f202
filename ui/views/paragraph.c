#include "ui/views/paragraph.h"

#include "base/safe_text.h"

enum {
    HANGING_INDENT = 2
};

void wrap_text(struct text line, int width, int indent, struct buffer *out)
{
    for (int used = 0; line.size;) {
        struct text word = text_split(&line, ' ');
        int needed = (int)safe_text_width(word);
        if (used && used + 1 + needed > width) {
            buffer_add_char(out, '\n');
            buffer_repeat(out, ' ', (size_t)indent);
            used = indent;
        } else if (used) {
            buffer_add_char(out, ' ');
            used++;
        }
        buffer_add(out, word);
        used += needed;
    }
    buffer_add_char(out, '\n');
}

void draw_sentences(struct canvas *canvas, struct area area, struct text lines)
{
    struct buffer wrapped = {0};
    struct text rest = {0};
    for (int row = 0, sentences = 0; row < area.height && (rest.size || lines.size); row++) {
        if (rest.size == 0) {
            wrapped.size = 0;
            wrap_text(text_split(&lines, '\n'), area.width, HANGING_INDENT, &wrapped);
            rest = buffer_text(&wrapped);
            sentences++;
        }
        struct pen pen = pen_at(canvas, area, row);
        pen_text(&pen, sentences == 1 ? ROLE_HEADING : ROLE_TEXT, text_split(&rest, '\n'));
        if (row + 1 == area.height && (rest.size || lines.size))
            pen_text(&pen, ROLE_FAINT, TEXT(" …"));
    }
    buffer_finish(&wrapped);
}
