/* Cuts a trace into its packets, unpacks the compressed ones, and finds the next after damage. */
#pragma once

#include "loaders/common/reader.h"
#include "loaders/input/unpack_limit.h"

enum {
    MAX_PACKET_SIZE = 32 << 20
};

/* Zero all but the reader's `file` and `sink`, the unpack limit, and perhaps `is_quiet`. */
struct packets {
    struct reader reader;
    bool is_quiet;   /* it reports no problems */
    uint64_t offset; /* of the last packet, or of the compressed one that held it */
    uint64_t skips;  /* how often something had to be left out */
    struct unpack_limit unpack_limit;
    struct buffer unpacked;
    struct byte_cursor inside; /* of `unpacked` */
};

bool packets_probe(struct bytes head);
/* False at the end. The packet's own fields are well formed; it is valid until the next call. */
bool packets_next(struct packets *packets, struct bytes *packet);
/* Reports that a part of the last packet is left out, or all of it. */
void packets_report(struct packets *packets, const char *kind, const char *cause);
void packets_give_up(struct packets *packets, const char *kind, const char *cause);
void packets_finish(struct packets *packets);
