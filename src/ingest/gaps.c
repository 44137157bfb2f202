#include "ingest/gaps.h"

#include "ingest/threads.h"

static void write_gap(struct ingest *ingest, group_id lanes, struct range range)
{
    nanos start =
        MAX(ingest->catalog->overview.start, writer_lane_end(ingest->writer, lanes, LANE_GAPS));
    range.start = MAX(range.start, start);
    union row row = {.interval = {.start = range.start, .dur = range_length(range)}};
    if (range.start != NO_TIME && range.end >= range.start)
        writer_append(ingest->writer, lanes, LANE_GAPS, SHAPE_GAP, row.values);
}

static void write_last_gap(struct ingest *ingest, cpu_id cpu)
{
    const struct cpu_gaps *known = &ingest->gaps->cpus.items[cpu];
    if (known->gaps.count == 0)
        return;
    struct range range = array_last(&known->gaps)->range;
    range.end = range.end == NANOS_MAX ? ingest->now : range.end;
    write_gap(ingest, ingest->catalog->cpus.items[cpu].lanes, range);
}

void gaps_add(struct ingest *ingest, const struct record *record)
{
    struct gaps *gaps = ingest->gaps;
    struct gap gap = {{record->ts, record->gap.end}, record->buffer};
    array_cover(&gaps->cpus, record->cpu);
    write_last_gap(ingest, record->cpu);
    array_push(&gaps->cpus.items[record->cpu].gaps, gap);
    gaps->latest_end = MAX(gaps->latest_end, gap.range.end);
    FOR_EACH_TRACKER(lose_cpu, ingest, record->cpu, record->buffer, ingest->now);
}

/* Where the first gap that ends after `time` starts; NANOS_MAX if there is none. */
static nanos first_gap_after(const struct gaps *gaps, cpu_id cpu, uint8_t buffer, nanos time)
{
    nanos start = NANOS_MAX;
    for (size_t i = cpu < gaps->cpus.count ? gaps->cpus.items[cpu].gaps.count : 0; i-- > 0;) {
        const struct gap *gap = &gaps->cpus.items[cpu].gaps.items[i];
        if (gap->buffer == buffer && gap->range.end <= time)
            break;
        start = gap->buffer == buffer ? MAX(gap->range.start, time) : start;
    }
    return start;
}

nanos gaps_cpu_known_since(const struct ingest *ingest, cpu_id cpu, uint8_t buffer)
{
    const struct gaps *gaps = ingest->gaps;
    for (size_t i = cpu < gaps->cpus.count ? gaps->cpus.items[cpu].gaps.count : 0; i-- > 0;)
        if (gaps->cpus.items[cpu].gaps.items[i].buffer == buffer)
            return MIN(gaps->cpus.items[cpu].gaps.items[i].range.end, ingest->now);
    return ingest->catalog->overview.start;
}

void gaps_check_sight(struct ingest *ingest, thread_id thread, cpu_id cpu, uint8_t buffer)
{
    struct gaps *gaps = ingest->gaps;
    size_t at = thread * gaps->buffers + buffer;
    while (gaps->sightings.count <= at)
        array_push(&gaps->sightings, (struct sighting){NO_TIME, NO_TIME, NO_ID});
    struct sighting *sighting = &gaps->sightings.items[at];
    if (sighting->last == NO_TIME) {
        sighting->since =
            MAX(thread_of(ingest, thread)->start, gaps_cpu_known_since(ingest, cpu, buffer));
        return;
    }
    nanos lost = MIN(first_gap_after(gaps, sighting->cpu, buffer, sighting->last),
                     first_gap_after(gaps, cpu, buffer, sighting->last));
    if (lost == NANOS_MAX)
        return;
    lost = MIN(lost, ingest->now);
    sighting->since = ingest->now;
    write_gap(ingest, thread_of(ingest, thread)->lanes, (struct range){lost, ingest->now});
    FOR_EACH_TRACKER(lose_thread, ingest, (struct loss){thread, buffer, lost});
}

nanos gaps_thread_known_since(const struct ingest *ingest, thread_id thread, uint8_t buffer)
{
    return ingest->gaps->sightings.items[thread * ingest->gaps->buffers + buffer].since;
}

nanos gaps_thread_known_until(const struct ingest *ingest, thread_id thread, uint8_t buffer)
{
    const struct gaps *gaps = ingest->gaps;
    size_t at = thread * gaps->buffers + buffer;
    if (at >= gaps->sightings.count || gaps->sightings.items[at].last == NO_TIME)
        return ingest->now;
    struct sighting sighting = gaps->sightings.items[at];
    nanos death = thread_of(ingest, thread)->end;
    nanos until = death == NO_TIME ? ingest->now : MAX(death, sighting.last);
    if (sighting.last >= gaps->latest_end)
        return until;
    /* A thread that has left its CPU may have gone on unseen on any other. */
    bool on_cpu =
        sighting.cpu != NO_ID && ingest->threads->actors.items[sighting.cpu].thread == thread;
    for (cpu_id cpu = 0; cpu < gaps->cpus.count; cpu++)
        if (cpu == sighting.cpu || (!on_cpu && thread_of(ingest, thread)->idle_cpu == NO_ID))
            until = MIN(until, first_gap_after(gaps, cpu, buffer, sighting.last));
    return until;
}

static void write_open(struct ingest *ingest)
{
    for (cpu_id cpu = 0; cpu < ingest->gaps->cpus.count; cpu++)
        write_last_gap(ingest, cpu);
}

static void init(struct ingest *ingest)
{
    ingest->gaps = NEW(struct gaps);
    ingest->gaps->buffers = 1;
    ingest->gaps->latest_end = NO_TIME;
}

static void finish(struct ingest *ingest)
{
    array_each(cpu, &ingest->gaps->cpus)
        array_finish(&cpu->gaps);
    array_finish(&ingest->gaps->cpus);
    array_finish(&ingest->gaps->sightings);
    free(ingest->gaps);
}

const struct tracker gaps_tracker = {.init = init, .finish = finish, .write_open = write_open};
