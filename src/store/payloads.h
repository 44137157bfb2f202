/* Finds events' payloads again: in the source file, or in the index if the loader had no place
 * for them there or they are of a rare type. It keeps recent extents unpacked, so each thread needs
 * a reader of its own. */
#pragma once

#include "base/extent.h"
#include "store/store.h"

struct cached_extent {
    uint32_t id;
    struct buffer bytes;
};

/* Zero all but `store`, `source.file`, `source_path` and `source_changed`, which are borrowed. */
struct payload_reader {
    const struct store *store;
    struct extent_reader source;
    const char *source_path;     /* if not NULL, it is opened for each read */
    atomic_bool *source_changed; /* set when the source is not what was indexed */
    struct cached_extent *cache; /* two for each CPU: the newer one first */
    size_t slots;
    size_t cached_bytes;
};

void payload_reader_finish(struct payload_reader *reader);

/* Valid until the next call. Empty if the source has changed there. */
struct bytes payload_read(struct payload_reader *reader, event_id id,
                          const struct event_row *event);

/* The recorder's buffer that the event came from. */
uint32_t payload_buffer(const struct store *store, const struct event_row *event);

/* Empty if the trace has no such table. The text lies in `storage`. */
struct text payload_read_table(struct payload_reader *reader, enum kernel_table table,
                               struct buffer *storage);
