/* Unpacks zlib, gzip or zstd that arrives in pieces and does not say how large it will be. Any
 * number of streams may follow each other, with zeros or line ends between and after them. */
#pragma once

#include "base/extent.h"

/* Zero all but `codec`, where CODEC_ZLIB is gzip too, and perhaps `takes_long_windows`. */
struct decompressor {
    enum codec codec;
    bool takes_long_windows; /* of zstd: up to 2 GiB, where the usual limit is 128 MiB */
    const char *fault;       /* why it cannot go on; else NULL */

    struct z_stream_s *zlib;
    struct ZSTD_DCtx_s *zstd;
    size_t wanted; /* by zstd, to finish its block */
    bool has_begun, in_stream;
    bool may_hold_output;
};

void decompressor_finish(struct decompressor *decompressor);

/* Unpacks some of `packed` and advances it, and adds up to 256 KiB, or perhaps nothing, to `out`.
 * False, with nothing done, after a fault or if it needs more than `packed`. */
bool decompressor_step(struct decompressor *decompressor, struct bytes *packed, struct buffer *out);
/* There is no more, which within a stream is a fault. */
void decompressor_end(struct decompressor *decompressor);
/* Forgets a fault, and expects a new stream. */
void decompressor_restart(struct decompressor *decompressor);
