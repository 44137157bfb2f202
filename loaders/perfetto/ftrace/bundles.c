#include "loaders/perfetto/ftrace/bundles.h"

#include "loaders/perfetto/clocks.h"
#include "loaders/perfetto/description.h"
#include "loaders/perfetto/ftrace/cpu_queues.h"
#include "loaders/perfetto/sequences.h"
#include "loaders/perfetto/wire.h"

enum ftrace_clock {
    FTRACE_BOOT = 0,
    FTRACE_MONOTONIC_RAW = 4
};

enum {
    CPU_OVERHEAD = 1024,
    MAX_BATCH = 96 << 20
};

/* Readings of two clocks are this far from simultaneous. To follow them would reorder events. */
#define READING_JITTER MILLISECOND

/* What one CPU has logged in one buffer. */
struct cpu_history {
    nanos end;              /* on the bundles' clock; NO_TIME before the first event */
    nanos trace_end;        /* the same on the trace's */
    uint64_t losses, skips; /* of the sequence and of the file, at its last event */
    bool has_overrun;       /* since then */
};

struct bundles {
    struct ftrace_types types;
    struct compact_types compact_types;
    struct cpu_queues *queues;
    struct map cpu_slots;           /* by CPU and buffer */
    ARRAY(struct cpu_history) cpus; /* numbered as the queues are */
    nanos boot_offset;              /* of a clock that only the kernel reads */
    struct buffer batch;
};

/* The times of a batch's events. */
struct times {
    nanos first, last;
    bool is_in_order;
};

static void cover_time(struct times *times, nanos previous, nanos time)
{
    times->is_in_order &= time >= previous;
    times->first = MIN(times->first, time);
    times->last = MAX(times->last, time);
}

static uint32_t add_events(struct decoder *decoder, const Pb__Bundle *bundle, struct times *times)
{
    struct bundles *bundles = decoder->bundles;
    size_t start = bundles->batch.size;
    for (size_t i = 0; i < bundle->n_descriptions; i++)
        ftrace_types_describe(decoder, &bundles->types, bundle->descriptions[i]);
    for (size_t i = 0; i < bundle->n_events; i++) {
        nanos ts;
        if (bundles->batch.size > MAX_BATCH) {
            packets_report(&decoder->packets, "bad_event",
                           "a bundle's events fill 96 MiB, which is the limit");
            break;
        }
        if (ftrace_event_decode(decoder, &bundles->types, bytes_of(bundle->events[i]),
                                &bundles->batch, &ts))
            cover_time(times, times->last, ts);
        else
            packets_report(&decoder->packets, "bad_event", "a kernel event is malformed");
    }
    return (uint32_t)(bundles->batch.size - start);
}

/* Each ends with a byte whose top bit is clear. The product adds up eight of those bits. */
static uint32_t count_values(ProtobufCBinaryData column)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t count = 0;
    size_t at = 0;
    for (; at + sizeof ones <= column.len; at += sizeof ones)
        count += (~load_u64(column.data + at, ORDER_LITTLE) >> 7 & ones) * ones >> 56;
    for (; at < column.len; at++)
        count += column.data[at] < 0x80;
    return (uint32_t)count;
}

/* The first column holds the times, and those past `required` may be empty. Returns how many rows
 * are whole. */
static uint32_t add_columns(struct decoder *decoder, const ProtobufCBinaryData *columns,
                            size_t count, size_t required, uint32_t *sizes, struct times *times)
{
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        buffer_add(&decoder->bundles->batch, text_of(columns[i]));
        sizes[i] = (uint32_t)columns[i].len;
        uint32_t values = count_values(columns[i]);
        least = i < required || values ? MIN(least, values) : least;
        most = MAX(most, values);
    }
    if (least != most)
        packets_report(&decoder->packets, "bad_event",
                       "the columns of compact events differ in length");
    struct byte_cursor deltas = {.bytes = bytes_of(columns[0])};
    nanos previous = NANOS_MIN;
    for (uint64_t row = 0, time = 0; row < least; row++) {
        time += wire_varint(&deltas);
        cover_time(times, previous, (nanos)time);
        previous = (nanos)time;
    }
    return least;
}

static void add_compact(struct decoder *decoder, const Pb__Bundle__CompactSched *compact,
                        struct batch_header *header, struct times *times)
{
    struct bundles *bundles = decoder->bundles;
    for (size_t i = 0; i < compact->n_names; i++) {
        struct text text = text_of(compact->names[i]);
        struct compact_name name = {.size = (uint8_t)MIN(text.size, COMPACT_NAME_SIZE)};
        memcpy(name.text, text.data, name.size);
        buffer_add(&bundles->batch, (struct text){(const char *)&name, sizeof name});
        header->names_size += sizeof name;
    }
    const ProtobufCBinaryData switches[SWITCH_COLUMNS] = {
        compact->switch_time, compact->switch_prev_state, compact->switch_next_pid,
        compact->switch_next_prio, compact->switch_next_name};
    const ProtobufCBinaryData wakings[WAKING_COLUMNS] = {
        compact->waking_time, compact->waking_pid,  compact->waking_target_cpu,
        compact->waking_prio, compact->waking_name, compact->waking_flags};
    header->switch_count =
        add_columns(decoder, switches, SWITCH_COLUMNS, SWITCH_COLUMNS, header->switch_sizes, times);
    header->waking_count =
        add_columns(decoder, wakings, WAKING_COLUMNS, WAKING_FLAGS, header->waking_sizes, times);
}

static nanos clock_offset(struct decoder *decoder, const Pb__Bundle *bundle, nanos time)
{
    nanos *known = &decoder->bundles->boot_offset;
    if (bundle->clock == FTRACE_BOOT)
        return nanos_sub(clocks_convert(decoder, PERFETTO_BOOT, time), time);
    bool has_readings = bundle->has_clock_reading && bundle->has_boot_reading;
    if (bundle->clock == FTRACE_MONOTONIC_RAW && !has_readings)
        return nanos_sub(clocks_convert(decoder, PERFETTO_MONOTONIC_RAW, time), time);
    nanos offset = nanos_sub(bundle->boot_reading, bundle->clock_reading);
    if (has_readings && (*known == 0 || offset > nanos_add(*known, READING_JITTER) ||
                         offset < nanos_sub(*known, READING_JITTER)))
        *known = offset;
    return nanos_sub(clocks_convert(decoder, PERFETTO_BOOT, nanos_add(time, *known)), time);
}

/* The kernel's buffer may have overrun, or bundles may be missing: lost in the recorder's buffer,
 * or to damage. Newer recorders say where the last bundle ended, which tells if one is. */
static void find_gap(const struct decoder *decoder, const Pb__Bundle *bundle,
                     const struct cpu_history *cpu, nanos first, struct batch_header *header)
{
    uint64_t before =
        bundle->has_previous_end_time ? bundle->previous_end_time : bundle->last_read_time;
    bool was_lost = decoder->sequence->losses != cpu->losses;
    bool was_damaged = decoder->packets.skips != cpu->skips;
    bool may_lack_one = cpu->end == NO_TIME             ? before > 0
                        : bundle->has_previous_end_time ? (nanos)before > cpu->end
                                                        : true;
    header->has_gap = cpu->has_overrun || ((was_lost || was_damaged) && may_lack_one);
    header->gap_kind = cpu->has_overrun || was_lost ? RECORD_GAP : RECORD_UNREADABLE;
    nanos end = nanos_add(first, header->clock_offset);
    header->gap = (struct range){MIN(cpu->trace_end, end), end};
}

/* NO_ID if there are too many. */
static uint32_t find_cpu(struct decoder *decoder, cpu_id cpu)
{
    struct bundles *bundles = decoder->bundles;
    uint8_t buffer = description_current_buffer(decoder);
    uint64_t key = (uint64_t)cpu * MAX_BUFFERS + buffer;
    if (map_get(&bundles->cpu_slots, key) == NO_ID && decoder_may_keep(decoder, CPU_OVERHEAD)) {
        map_put(&bundles->cpu_slots, key, (uint32_t)bundles->cpus.count);
        array_push(&bundles->cpus, (struct cpu_history){.end = NO_TIME, .trace_end = NO_TIME});
        cpu_queues_open(bundles->queues, cpu, buffer);
    }
    return map_get(&bundles->cpu_slots, key);
}

void bundles_add(struct decoder *decoder, const Pb__Bundle *bundle)
{
    struct bundles *bundles = decoder->bundles;
    if (bundle->cpu >= MAX_CPUS) {
        packets_report(&decoder->packets, "bad_cpu", "a bundle's CPU is past the limit of 8,192");
        return;
    }
    description_note_kernel(decoder);
    if (!bundles->compact_types.waking)
        bundles->compact_types = compact_types_declare(decoder, &bundles->types);
    uint32_t slot = find_cpu(decoder, bundle->cpu);
    if (slot == NO_ID)
        return;
    if (bundle->n_errors)
        decoder_report_loss(decoder, "unparsed_pages", bundle->cpu, bundle->n_errors,
                            "the recorder could not read pages of the kernel's buffer");
    struct cpu_history *cpu = &bundles->cpus.items[slot];
    cpu->has_overrun |= bundle->lost_events;

    struct batch_header header = {0};
    struct times times = {NANOS_MAX, NANOS_MIN, true};
    bundles->batch.size = 0;
    buffer_repeat(&bundles->batch, '\0', sizeof header);
    header.events_size = add_events(decoder, bundle, &times);
    if (bundle->compact)
        add_compact(decoder, bundle->compact, &header, &times);
    if (times.first > times.last)
        return;
    header.clock_offset = clock_offset(decoder, bundle, times.first);
    find_gap(decoder, bundle, cpu, times.first, &header);
    memcpy(bundles->batch.data, &header, sizeof header);
    cpu_queues_add(bundles->queues, slot, buffer_bytes(&bundles->batch),
                   times.is_in_order &&
                       nanos_add(times.first, header.clock_offset) >= cpu->trace_end);
    *cpu = (struct cpu_history){times.last, nanos_add(times.last, header.clock_offset),
                                decoder->sequence->losses, decoder->packets.skips, false};
}

bool bundles_merge(struct decoder *decoder, struct error *error)
{
    return cpu_queues_merge(decoder->bundles->queues, error);
}

void bundles_init(struct decoder *decoder)
{
    decoder->bundles = NEW(struct bundles);
    decoder->bundles->queues = cpu_queues_create(decoder, &decoder->bundles->compact_types);
}

void bundles_finish(struct decoder *decoder)
{
    struct bundles *bundles = decoder->bundles;
    cpu_queues_destroy(bundles->queues);
    ftrace_types_finish(&bundles->types);
    map_finish(&bundles->cpu_slots);
    array_finish(&bundles->cpus);
    buffer_finish(&bundles->batch);
    free(bundles);
}
