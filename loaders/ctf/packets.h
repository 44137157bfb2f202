/* Reads a stream file a packet at a time, through a window that may be smaller than a packet. */
#pragma once

#include "loaders/ctf/decoder.h"
#include "loaders/ctf/folder.h"

#define CTF_PACKET_MAGIC 0xc1fc1fc1

enum {
    CTF_LARGEST_EVENT = 16 << 20
};

/* Nearly every event has a header of just an id and a timestamp at fixed offsets: either its plan
 * has only those, or they are the first option of a variant that the id selects. Such a header is
 * read without the plan. */

struct header_part {
    uint32_t offset, bits;
    enum byte_order order;
    uint64_t mask;
};

struct fast_header {
    uint32_t alignment, bits; /* `bits` is 0 if the stream has no such header */
    struct header_part id, time;
    uint64_t lowest_id, highest_id;
    uint16_t saved_in; /* the id's register */
    bool is_one_word;  /* in little-endian order, from the start of a byte */
};

static ALWAYS_INLINE uint64_t header_part_at(const struct fast_header *header,
                                             const struct header_part *part,
                                             const struct ctf_decoder *decoder, uint64_t at)
{
    if (!header->is_one_word)
        return ctf_bits_at(decoder, at + part->offset, part->bits, part->order);
    return load_u64(decoder->data + (at - decoder->start) / 8, ORDER_LITTLE) >> part->offset &
           part->mask;
}

/* False, with nothing read, if the next header is not of this kind. */
static inline bool fast_header_read(const struct fast_header *header, struct ctf_decoder *decoder)
{
    uint64_t at = (decoder->at + header->alignment - 1) & -(uint64_t)header->alignment;
    if (!header->bits || at + header->bits > decoder->end ||
        header->saved_in >= decoder->registers.count)
        return false;
    uint64_t id = header_part_at(header, &header->id, decoder, at),
             time = header_part_at(header, &header->time, decoder, at);
    if (!ctf_is_between(id, header->lowest_id, header->highest_id))
        return false;
    decoder->clock += (time - decoder->clock) & header->time.mask; /* as ctf_extend_time() */
    decoder->roles[ROLE_EVENT_CLASS] = decoder->registers.items[header->saved_in] = id;
    decoder->role_bits[ROLE_EVENT_CLASS] = (uint8_t)header->id.bits;
    decoder->at = at + header->bits;
    return true;
}

/* What a stream class compiles to. Its plans are NULL if its metadata is wrong. */
struct ctf_stream_plan {
    const struct ctf_plan *packet_context, *event_header;
    struct fast_header fast_header;
    const struct ctf_clock *clock; /* NULL if it has no times */
    uint64_t only_event;           /* the id of events whose header has none */
};

struct ctf_packet {
    uint64_t offset;             /* in the file */
    uint64_t content_bits, bits; /* as it states them, even if the file is shorter */
    const struct ctf_stream_class *class;
    nanos begin, end; /* NO_TIME if unknown */
    cpu_id cpu;
};

/* Zero all but `folder`, `window_size`, the file, its trace and the decoder's output. */
struct ctf_reader {
    struct ctf_folder *folder;
    const struct ctf_file *file;
    struct ctf_trace *trace; /* of that file */
    struct ctf_packet packet;
    struct ctf_decoder decoder; /* in that packet */
    struct buffer window, former_window;
    uint64_t window_offset;
    uint64_t last_good_offset; /* of the latest packet that opened */
    size_t window_size;        /* as a rule: it grows for a larger event */
};

/* Reads the header and context of the packet at `offset`, and leaves the decoder at its events. */
bool ctf_open_packet(struct ctf_reader *reader, uint64_t offset, struct error *error);
/* The same for the first valid packet from `offset` on. It needs packets that have a magic
 * number. */
bool ctf_find_packet(struct ctf_reader *reader, uint64_t offset);
/* Moves the decoder back to `bit`, with more after it than it had. False if there is no more. */
bool ctf_read_more(struct ctf_reader *reader, uint64_t bit);
/* The same, but the window's old bytes stay valid until the next such call, and it reports nothing.
 */
bool ctf_read_more_quietly(struct ctf_reader *reader, uint64_t bit);
/* Frees its memory. It can then be given another file. */
void ctf_reader_finish(struct ctf_reader *reader);

static inline bool ctf_has_role(const struct ctf_reader *reader, enum ctf_role role)
{
    return reader->decoder.role_bits[role];
}

static inline uint64_t ctf_role_or(const struct ctf_reader *reader, enum ctf_role role,
                                   uint64_t otherwise)
{
    return ctf_has_role(reader, role) ? reader->decoder.roles[role] : otherwise;
}

/* Whether the four bytes are, in either order. */
static inline bool ctf_is_packet_magic(const uint8_t *at)
{
    return load_u32(at, ORDER_LITTLE) == CTF_PACKET_MAGIC ||
           load_u32(at, ORDER_BIG) == CTF_PACKET_MAGIC;
}
