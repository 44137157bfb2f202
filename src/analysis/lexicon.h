/* One id for each distinct text, whichever file and string it comes from. */
#pragma once

#include "query/trace.h"

typedef uint32_t name_id;

/* It borrows its texts. A zeroed one is empty. */
struct lexicon {
    ARRAY(struct text) texts; /* by id */
    struct map by_hash, by_string;
};

void lexicon_finish(struct lexicon *lexicon);

name_id lexicon_add(struct lexicon *lexicon, struct text text);
name_id lexicon_add_string(struct lexicon *lexicon, const struct trace_file *file, int64_t string);
name_id lexicon_add_type(struct lexicon *lexicon, enum track_type type);
