/* Parses pieces of a large file on the pool, ahead of the document's own parser. A piece can only
 * guess where an event starts. Its events are used once the document has reached that very offset,
 * and anything unusual is left to the document, so the result is the same as without pieces. */
#pragma once

#include "loaders/chrome_json/document.h"

/* NULL if it would not pay: for a small or growing file, or with neither simdjson nor other
 * threads. */
struct pieces *pieces_create(struct source source, struct sink *sink);
/* Accepts NULL. */
void pieces_destroy(struct pieces *pieces);

/* The document has paused at an event. This puts the events from there on, for as long as pieces
 * have them. Returns the offset of the event at which the document must go on. */
uint64_t pieces_put(struct pieces *pieces, struct document *document);
