#include "analysis/lexicon.h"

void lexicon_finish(struct lexicon *lexicon)
{
    array_finish(&lexicon->texts);
    map_finish(&lexicon->by_hash);
    map_finish(&lexicon->by_string);
}

name_id lexicon_add(struct lexicon *lexicon, struct text text)
{
    uint64_t hash = text_hash(text);
    name_id id = map_get(&lexicon->by_hash, hash);
    if (id == NO_ID) {
        id = (name_id)lexicon->texts.count;
        array_push(&lexicon->texts, text);
        map_put(&lexicon->by_hash, hash, id);
    }
    return id;
}

name_id lexicon_add_string(struct lexicon *lexicon, const struct trace_file *file, int64_t string)
{
    uint64_t key = (uint64_t)file->index << 32 | (string_id)string;
    name_id id = map_get(&lexicon->by_string, key);
    if (id == NO_ID) {
        id = lexicon_add(lexicon, file_string(file, string));
        map_put(&lexicon->by_string, key, id);
    }
    return id;
}

name_id lexicon_add_type(struct lexicon *lexicon, enum track_type type)
{
    return lexicon_add(lexicon, text_from(track_type_name(type)));
}
