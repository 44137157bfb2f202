#include "loaders/ctf/packets.h"

#include <inttypes.h>

#include "loaders/common/cpu_limit.h"

enum {
    SEARCH_SIZE = 64 << 10,
    MAX_FALSE_STARTS = 1024
};

/* Points the decoder at as much of the packet's content as the window holds. */
static void point_decoder(struct ctf_reader *reader, uint64_t bit)
{
    struct ctf_decoder *decoder = &reader->decoder;
    uint64_t skipped = reader->packet.offset + bit / 8 - reader->window_offset;
    decoder->data = (const uint8_t *)reader->window.data + skipped;
    decoder->at = bit;
    decoder->start = bit / 8 * 8;
    decoder->end =
        MIN(reader->packet.content_bits, decoder->start + 8 * (reader->window.size - skipped));
}

static bool read_window(const struct ctf_reader *reader, uint64_t offset, size_t size,
                        struct buffer *window, struct error *error)
{
    const struct member *member = reader->file->member;
    size = (size_t)MIN(size, member->size - MIN(offset, member->size));
    if (window->capacity > 4 * MAX(size, reader->window_size))
        buffer_finish(window);
    window->size = 0;
    buffer_reserve(window, size + CTF_READ_SLACK);
    bool is_read = member_read(&reader->folder->source, member, offset, size, window, error);
    memset(window->data + window->size, 0, CTF_READ_SLACK);
    return is_read;
}

static void fill(struct ctf_reader *reader, uint64_t offset, size_t size)
{
    struct error error;
    reader->window_offset = offset;
    if (!read_window(reader, offset, size, &reader->window, &error))
        ctf_report(reader->folder, "bad_stream", reader->file->member->path, "%s", error.text);
}

/* Of a window that starts at `bit` and reaches further than this one. 0 if there can be none. */
static size_t next_window_size(const struct ctf_reader *reader, uint64_t bit)
{
    uint64_t end = reader->decoder.end, had = (end - MIN(bit, end)) / 8;
    return end >= reader->packet.content_bits || had >= CTF_LARGEST_EVENT
               ? 0
               : MAX(reader->window_size, (size_t)(2 * had));
}

bool ctf_read_more(struct ctf_reader *reader, uint64_t bit)
{
    uint64_t old_end = reader->decoder.end;
    size_t size = next_window_size(reader, bit);
    if (!size)
        return false;
    fill(reader, reader->packet.offset + bit / 8, size);
    point_decoder(reader, bit);
    return reader->decoder.end > old_end;
}

bool ctf_read_more_quietly(struct ctf_reader *reader, uint64_t bit)
{
    uint64_t offset = reader->packet.offset + bit / 8;
    if (next_window_size(reader, bit) != reader->window_size ||
        !read_window(reader, offset, reader->window_size, &reader->former_window,
                     &(struct error){0}))
        return false;
    SWAP(reader->window, reader->former_window);
    reader->window_offset = offset;
    point_decoder(reader, bit);
    return true;
}

static const struct ctf_plan *compile(struct ctf_reader *reader, const struct ctf_plan *before,
                                      enum ctf_scope scope, const struct ctf_class *class)
{
    const struct ctf_trace *trace = reader->trace;
    struct error error;
    const struct ctf_plan *plan = ctf_compile(trace, before, scope, &class, 1, &error);
    if (!plan)
        ctf_report(reader->folder, "bad_metadata", trace->path, "%s", error.text);
    return plan;
}

/* Timestamps without a named clock use the trace's only clock, or else count nanoseconds. */
static const struct ctf_clock *clock_of(const struct ctf_trace *trace,
                                        const struct ctf_stream_class *class)
{
    static const struct ctf_clock nanoseconds = {"", "", SECOND, 0};
    const struct ctf_plan *header = class->plan->event_header, *context = header->before;
    const char *name = class->clock_name ? class->clock_name
                       : header->clock   ? header->clock
                                         : context->clock;
    if (!((header->roles | context->roles) & ROLE_BIT(ROLE_TIME)))
        return NULL;
    const struct ctf_clock *clock = name ? ctf_clock(trace, name) : NULL;
    return clock ? clock : trace->clocks.count == 1 ? trace->clocks.items : &nanoseconds;
}

static bool take_number(struct fast_header *header, const struct ctf_step *step)
{
    const struct ctf_class *class = step->class;
    bool is_id = step->roles == ROLE_BIT(ROLE_EVENT_CLASS);
    bool is_time = step->roles == ROLE_BIT(ROLE_TIME) && !step->saved_in;
    struct header_part *part = is_id ? &header->id : &header->time;
    if ((!is_id && !is_time) || part->bits || !class->bits || class->is_signed ||
        class->is_reversed || class->container_bits)
        return false;
    *part = (struct header_part){header->bits, class->bits, step->order, ctf_mask(class->bits)};
    header->bits += class->bits;
    header->saved_in = is_id ? step->saved_in : header->saved_in;
    return true;
}

static struct fast_header fast_header_of(const struct ctf_plan *plan)
{
    struct fast_header header = {.alignment = plan->steps->alignment, .highest_id = UINT64_MAX};
    bool has_chosen = false;
    for (const struct ctf_step *step = plan->steps; step->alignment <= header.alignment;) {
        header.bits += -header.bits & (step->alignment - 1);
        header.is_one_word = header.bits <= 64 && header.alignment >= 8 &&
                             header.id.order == ORDER_LITTLE && header.time.order == ORDER_LITTLE;
        if (step->op == OP_END && header.id.bits && header.time.bits)
            return header;
        if (step->op == OP_NUMBER && take_number(&header, step)) {
            step++;
        } else if (step->op == OP_JUMP) {
            step = plan->steps + step->target;
        } else if (step->op == OP_CHOOSE && step->source == header.saved_in && step->size &&
                   !has_chosen) {
            has_chosen = true;
            header.lowest_id = step->choices->low;
            header.highest_id = step->choices->high;
            step = plan->steps + step->choices->target;
        } else {
            break;
        }
    }
    return (struct fast_header){.alignment = 1};
}

static bool prepare_class(struct ctf_reader *reader, struct ctf_stream_class *class)
{
    struct ctf_trace *trace = reader->trace;
    if (class->plan)
        return class->plan->event_header;
    struct ctf_stream_plan *plan = class->plan = ctf_allocate(trace->memory, sizeof *plan);
    plan->packet_context =
        compile(reader, trace->header_plan, SCOPE_PACKET_CONTEXT, class->packet_context);
    if (plan->packet_context)
        plan->event_header =
            compile(reader, plan->packet_context, SCOPE_EVENT_HEADER, class->event_header);
    if (!plan->event_header)
        return false;
    plan->fast_header = fast_header_of(plan->event_header);
    plan->clock = clock_of(trace, class);
    uint32_t last = map_get(&trace->last_events, class->id);
    if (last != NO_ID && !ctf_event_class(trace, class->id, 0))
        plan->only_event = trace->events.items[last].id;
    return true;
}

static bool decode(struct ctf_reader *reader, const struct ctf_plan *plan, struct error *error)
{
    uint64_t start = reader->decoder.at, clock = reader->decoder.clock;
    enum ctf_outcome outcome;
    do {
        reader->decoder.clock = clock;
        outcome = ctf_decode(&reader->decoder, plan);
    } while (outcome == DECODE_SHORT && ctf_read_more(reader, start));
    return outcome == DECODED ||
           FAIL(error, "a packet's header %s",
                outcome == DECODE_SHORT ? "is cut short" : ctf_outcome_text(outcome));
}

static bool read_sizes(struct ctf_reader *reader, struct error *error)
{
    struct ctf_packet *packet = &reader->packet;
    uint64_t rest = packet->content_bits;
    packet->content_bits =
        ctf_role_or(reader, ROLE_CONTENT_BITS, ctf_role_or(reader, ROLE_PACKET_BITS, rest));
    packet->bits = ctf_role_or(reader, ROLE_PACKET_BITS, (packet->content_bits + 7) / 8 * 8);
    if (packet->content_bits < reader->decoder.at || packet->content_bits > packet->bits ||
        packet->bits % 8 || packet->bits == 0)
        return FAIL(error, "a packet cannot have %" PRIu64 " bits, with %" PRIu64 " of content",
                    packet->bits, packet->content_bits);
    point_decoder(reader, reader->decoder.at);
    return !(ctf_role_or(reader, ROLE_COMPRESSION, 0) || ctf_role_or(reader, ROLE_ENCRYPTION, 0)) ||
           FAIL(error, "a packet is compressed or encrypted");
}

/* A packet that its tracer never closed ends at 0, or at the greatest time. */
static bool read_times(struct ctf_reader *reader, struct error *error)
{
    struct ctf_packet *packet = &reader->packet;
    const struct ctf_clock *clock = packet->class->plan->clock;
    uint64_t end = ctf_role_or(reader, ROLE_END_TIME, 0);
    if (clock && ctf_has_role(reader, ROLE_TIME))
        packet->begin = ctf_time(clock, reader->decoder.clock);
    if (clock && end != 0 && end != UINT64_MAX)
        packet->end = ctf_time(clock, end);
    return packet->end == NO_TIME || packet->begin <= packet->end ||
           FAIL(error, "a packet ends before it begins");
}

static bool read_packet(struct ctf_reader *reader, struct error *error)
{
    const struct ctf_trace *trace = reader->trace;
    if (!decode(reader, trace->header_plan, error))
        return false;
    uint64_t magic = ctf_role_or(reader, ROLE_MAGIC, CTF_PACKET_MAGIC);
    if ((uint32_t)magic != CTF_PACKET_MAGIC)
        return FAIL(error, "a packet starts with 0x%" PRIx64 ", not with CTF's 0x%x", magic,
                    CTF_PACKET_MAGIC);
    uint64_t id =
        ctf_role_or(reader, ROLE_STREAM_CLASS, trace->streams.count ? trace->streams.items->id : 0);
    struct ctf_stream_class *class = ctf_stream_class(trace, id);
    if (!class || !prepare_class(reader, class))
        return FAIL(error, "the metadata does not describe stream class %" PRIu64, id);
    reader->packet.class = class;
    if (!decode(reader, class->plan->packet_context, error))
        return false;
    reader->packet.cpu =
        cpu_within_limit(reader->folder->sink, ctf_role_or(reader, ROLE_CPU, NO_ID));
    return read_sizes(reader, error) && read_times(reader, error);
}

bool ctf_open_packet(struct ctf_reader *reader, uint64_t offset, struct error *error)
{
    uint64_t clock = reader->decoder.clock;
    reader->packet = (struct ctf_packet){.offset = offset,
                                         .content_bits = 8 * (reader->file->member->size - offset),
                                         .begin = NO_TIME,
                                         .end = NO_TIME};
    memset(reader->decoder.role_bits, 0, sizeof reader->decoder.role_bits);
    if (offset < reader->window_offset || offset >= reader->window_offset + reader->window.size)
        fill(reader, offset, reader->window_size);
    point_decoder(reader, 0);
    bool opened = read_packet(reader, error);
    if (opened)
        reader->last_good_offset = offset;
    else
        reader->decoder.clock = clock;
    return opened;
}

bool ctf_find_packet(struct ctf_reader *reader, uint64_t offset)
{
    if (!(reader->trace->header_plan->roles & ROLE_BIT(ROLE_MAGIC)))
        return false;
    unsigned false_starts = 0;
    for (; false_starts < MAX_FALSE_STARTS; offset++) {
        if (offset < reader->window_offset ||
            !bytes_hold(buffer_bytes(&reader->window), offset - reader->window_offset, 4))
            fill(reader, offset, SEARCH_SIZE);
        if (reader->window.size < 4)
            return false;
        const uint8_t *at = buffer_bytes(&reader->window).data + (offset - reader->window_offset);
        if (!ctf_is_packet_magic(at))
            continue;
        if (ctf_open_packet(reader, offset, &(struct error){0}))
            return true;
        false_starts++;
    }
    return false;
}

void ctf_reader_finish(struct ctf_reader *reader)
{
    buffer_finish(&reader->window);
    buffer_finish(&reader->former_window);
    array_finish(&reader->decoder.registers);
}
