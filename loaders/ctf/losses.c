#include "loaders/ctf/losses.h"

static void add_gap(struct ctf_batch *batch, enum record_kind kind, struct range range,
                    int64_t count)
{
    struct record *record = ctf_batch_add(batch, kind, range.start);
    if (batch->is_stream_told && batch->cpu == NO_ID)
        record->tid = batch->stream_tid;
    record->gap.end = MAX(range.start, range.end);
    record->gap.count = count;
}

bool ctf_is_repeated(const struct ctf_losses *losses, const struct ctf_reader *reader)
{
    return losses->has_packet && reader->packet.begin != NO_TIME &&
           reader->packet.begin <= losses->begin && ctf_has_role(reader, ROLE_SEQUENCE) &&
           reader->decoder.roles[ROLE_SEQUENCE] <= losses->sequence;
}

void ctf_mend(struct ctf_losses *losses, struct range range, struct ctf_batch *batch)
{
    if (losses->is_broken && range.end != NO_TIME)
        add_gap(batch, RECORD_UNREADABLE, range, NO_NUMBER);
    losses->is_broken = false;
}

/* How far a counter, which may wrap, has gone. One that has gone back was started again. */
static int64_t advance(const struct ctf_reader *reader, enum ctf_role role, uint64_t *counter)
{
    uint64_t mask = ctf_mask(reader->decoder.role_bits[role]);
    uint64_t value = ctf_role_or(reader, role, *counter), step = (value - *counter) & mask;
    *counter = value;
    return step > INT64_MAX || (mask >= UINT32_MAX && step > mask / 2) ? 0 : (int64_t)step;
}

void ctf_enter_packet(struct ctf_losses *losses, const struct ctf_reader *reader, nanos now,
                      struct ctf_batch *batch)
{
    const struct ctf_packet *packet = &reader->packet;
    int64_t packets = advance(reader, ROLE_SEQUENCE, &losses->sequence);
    losses->unplaced = advance(reader, ROLE_DISCARDED, &losses->discarded);
    struct range between = {losses->has_packet ? MAX(losses->end, now) : NO_TIME,
                            MAX(packet->begin, now)};
    if (losses->is_broken) {
        ctf_mend(losses, (struct range){now, between.end}, batch);
    } else if (!losses->has_packet && packets > 0) {
        /* Its start was overwritten or is kept elsewhere, and the counter counts that too. */
        losses->unplaced = 0;
        if (between.end != NO_TIME)
            add_gap(batch, RECORD_UNREADABLE, between, NO_NUMBER);
    } else if (packets > 1) {
        add_gap(batch, RECORD_GAP, between, NO_NUMBER);
    } else if (losses->unplaced && losses->has_packet && between.end > between.start) {
        /* They may as well have been discarded while no packet was open. */
        add_gap(batch, RECORD_UNREADABLE, between, NO_NUMBER);
    }
    losses->has_packet = true;
    losses->begin = packet->begin;
    losses->end = packet->end;
}

void ctf_place_discarded(struct ctf_losses *losses, nanos now, struct ctf_batch *batch)
{
    if (losses->unplaced)
        add_gap(batch, RECORD_GAP, (struct range){now, losses->end}, losses->unplaced);
    losses->unplaced = 0;
}
