/* Cuts text that arrives in pieces into lines, as people save them: a byte-order mark and the CRs
 * before a newline are not part of a line. */
#pragma once

#include "base/buffer.h"

enum {
    MAX_LINE = 1 << 20
};

struct line {
    struct text text; /* valid until the next call */
    uint64_t number;  /* from 1 */
    uint64_t offset;
    bool too_long;  /* `text` is only its first MAX_LINE bytes */
    bool unended;   /* the text stops without a newline, so the line may be cut */
    bool is_logged; /* for its reader to set: a console or a log had put a prefix before it */
};

/* A zeroed one is ready. */
struct lines {
    struct buffer begun; /* the start of a line that an earlier piece did not end */
    uint64_t count, offset, begun_size;
};

/* Takes the next line from `piece`. False once the piece is used up; then give the next. */
bool lines_next(struct lines *lines, struct text *piece, struct line *line);
/* After the last piece: the last line, if it has no newline. */
bool lines_last(struct lines *lines, struct line *line);
void lines_finish(struct lines *lines);

/* Fails if the text's lines end in CR alone, so that it would all be taken for one. */
bool lines_end_in_newlines(struct text head, struct error *error);
