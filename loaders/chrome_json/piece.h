/* Parses the events that start in one stretch of a file, on any thread. It can only guess where the
 * first of them starts. simdjson does as much as it can, and YAJL the rest. */
#pragma once

#include "base/pool.h"
#include "loaders/chrome_json/document.h"

enum {
    PIECE_SIZE = 256 << 10
};

struct parsed_event {
    uint64_t offset;
    uint32_t packed_at;
    bool is_packed; /* if so, the next in the list is the next in the file */
};

struct piece {
    struct task task; /* which parses it */
    uint64_t start;
    ARRAY(struct parsed_event) events;
    struct buffer packed; /* for json_event_unpack() */

    struct file file;
    struct buffer part; /* of the file, from `part_offset` on */
    uint64_t part_offset;
    struct object_handler handler;
    struct event_collector collector;
    struct document document;
};

/* It must be zeroed. */
void piece_init(struct piece *piece, struct file file);
void piece_finish(struct piece *piece);
