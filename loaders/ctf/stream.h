/* One stream: the events of its files' packets, and the gaps between them. It holds memory only
 * from when the merger reaches its first packet until it ends. */
#pragma once

#include "loaders/ctf/folder.h"

struct ctf_stream {
    struct stream stream;
    struct ctf_folder *folder;
    const struct ctf_file *file, *end; /* those that are left */
    struct record opening;             /* the watermark that makes it wait */
    uint32_t number;                   /* in the order of the paths */
    bool is_announced;
    struct stream_state *state;
};

struct ctf_stream ctf_stream_of(struct ctf_folder *folder, const struct ctf_file *files,
                                size_t count);
void ctf_stream_finish(struct ctf_stream *stream);
