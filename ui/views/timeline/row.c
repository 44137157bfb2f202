#include "ui/views/timeline/row.h"

#include "query/matches.h"

static const struct trace_track *track_of(const struct trace *trace, const struct timeline_row *row)
{
    return row->kind == ROW_TRACK || row->kind == ROW_DEEPER ? &trace->tracks.items[row->id] : NULL;
}

thread_id row_thread(const struct trace *trace, const struct timeline_row *row)
{
    if (track_of(trace, row))
        return track_of(trace, row)->thread;
    return row->kind == ROW_THREAD || row->kind == ROW_THREAD_EVENTS ? row->id : NO_ID;
}

process_id row_process(const struct trace *trace, const struct timeline_row *row)
{
    if (row_thread(trace, row) != NO_ID)
        return trace->threads.items[row_thread(trace, row)].process;
    if (track_of(trace, row))
        return track_of(trace, row)->process;
    return row->kind == ROW_PROCESS || row->kind == ROW_IDLE ? row->id : NO_ID;
}

cpu_index row_cpu(const struct trace *trace, const struct timeline_row *row)
{
    if (row_thread(trace, row) != NO_ID)
        return trace->threads.items[row_thread(trace, row)].idle_cpu;
    if (track_of(trace, row))
        return track_of(trace, row)->cpu;
    return row->kind == ROW_CPU || row->kind == ROW_CPU_EVENTS ? row->id : NO_ID;
}

static bool has_rows(const struct trace_file *file, group_id owner, lane_number first,
                     lane_number end)
{
    while (first < end && file_lane(file, owner, first).count == 0)
        first++;
    return first < end;
}

struct row_events row_events_of(const struct trace *trace, const struct timeline_row *row)
{
    bool of_cpu = row->kind == ROW_CPU || row->kind == ROW_CPU_EVENTS;
    if (!of_cpu && row->kind != ROW_THREAD && row->kind != ROW_THREAD_EVENTS)
        return (struct row_events){0};
    struct row_events events = {
        of_cpu ? trace->cpus.items[row->id].file : trace->threads.items[row->id].file,
        of_cpu ? trace->cpus.items[row->id].lanes : trace->threads.items[row->id].lanes,
        LANE_TICKS,
    };
    if (row->kind == ROW_CPU_EVENTS || row->kind == ROW_THREAD_EVENTS)
        return events;
    events.last = LANE_USED;
    return has_rows(events.file, events.owner, OWNER_LANES, of_cpu ? CPU_LANES : THREAD_LANES)
               ? (struct row_events){0}
               : events;
}

lane_number state_of_cell(const struct coverage states[static STATE_LANES], nanos step)
{
    static const lane_number waits[] = {LANE_RUNNABLE, LANE_BLOCKED},
                             others[] = {LANE_RUNNING, LANE_RUNNABLE, LANE_BLOCKED, LANE_SLEEPING};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        const struct coverage *wait = &states[waits[i] - LANE_RUNNING];
        if (wait->longest > step / 3 || wait->covered > step / 2)
            return waits[i];
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (states[others[i] - LANE_RUNNING].count)
            return others[i];
    return THREAD_LANES;
}

static struct item longest_in(const struct trace *trace, struct item_lane id, struct range cell)
{
    struct lane lane = item_lane_open(trace, id);
    struct coverage coverage = lane_measure(&lane, cell);
    return coverage.count ? item_at(trace, id, coverage.longest_index) : (struct item){0};
}

static struct item state_in(const struct trace *trace, thread_id thread, struct range cell)
{
    struct coverage states[STATE_LANES];
    for (lane_number number = LANE_RUNNING; number < THREAD_LANES; number++) {
        struct lane lane = thread_lane(trace, thread, number);
        states[number - LANE_RUNNING] = lane_measure(&lane, cell);
    }
    lane_number shown = state_of_cell(states, range_length(cell));
    return shown == THREAD_LANES ? (struct item){0}
                                 : item_at(trace, (struct item_lane){ITEM_STATE, thread, shown},
                                           states[shown - LANE_RUNNING].longest_index);
}

static struct item run_in(const struct trace *trace, cpu_index cpu, struct range cell)
{
    struct item item = longest_in(trace, (struct item_lane){ITEM_RUN, cpu, LANE_BUSY}, cell);
    if (item.lane.kind == ITEM_NONE)
        item = longest_in(trace, (struct item_lane){ITEM_GAP, cpu, LANE_GAPS}, cell);
    return item.lane.kind == ITEM_NONE
               ? longest_in(trace, (struct item_lane){ITEM_RUN, cpu, LANE_IDLE}, cell)
               : item;
}

/* `from` itself counts. */
static struct item nearest_event(const struct trace *trace, struct row_events events, int64_t from,
                                 enum direction direction)
{
    struct owned_events owned;
    owned_events_init(&owned, events.file, events.owner, from, direction);
    if (events.last == LANE_TICKS)
        owned.lanes[LANE_USED].lane.count = 0;
    event_id id;
    return owned_events_next(&owned, &id) ? item_of_event(trace, events.file, id)
                                          : (struct item){0};
}

static struct item_lane lane_of_track(const struct trace *trace, const struct timeline_row *row)
{
    return (struct item_lane){track_of(trace, row)->type == TRACK_COUNTER ? ITEM_VALUE : ITEM_SLICE,
                              row->id, row->lane};
}

struct item row_item_in(const struct trace *trace, const struct timeline_row *row,
                        struct range cell)
{
    struct row_events events = row_events_of(trace, row);
    if (events.file) {
        struct item event = nearest_event(
            trace, events, lane_first_reaching(&events.file->events, cell.start), FORWARD);
        return event.range.start < cell.end ? event : (struct item){0};
    }
    if (row->kind == ROW_CPU)
        return run_in(trace, row->id, cell);
    if (row->kind == ROW_THREAD)
        return state_in(trace, row->id, cell);
    if (row->kind != ROW_TRACK)
        return (struct item){0};
    struct item_lane id = lane_of_track(trace, row);
    struct lane lane = item_lane_open(trace, id);
    return id.kind == ITEM_VALUE ? item_at(trace, id, lane_first_starting(&lane, cell.end) - 1)
                                 : longest_in(trace, id, cell);
}

static struct item step_in_lanes(const struct trace *trace, struct item_lane id, lane_number end,
                                 const struct item *from, enum direction direction)
{
    struct item best = {0};
    for (; id.number < end; id.number++) {
        struct lane lane = item_lane_open(trace, id);
        struct row_span rows = rows_beyond(&lane, id, from, direction);
        struct item item =
            rows.first < rows.end
                ? item_at(trace, id, direction == FORWARD ? rows.first : rows.end - 1)
                : best;
        if (best.lane.kind == ITEM_NONE ||
            (direction == FORWARD ? item.range.start < best.range.start
                                  : item.range.start >= best.range.start))
            best = item;
    }
    return best;
}

struct item row_step(const struct trace *trace, const struct timeline_row *row,
                     const struct item *from, enum direction direction)
{
    struct row_events events = row_events_of(trace, row);
    if (events.file) {
        struct row_span ids =
            rows_beyond(&events.file->events, (struct item_lane){ITEM_EVENT, events.file->index, 0},
                        from, direction);
        return nearest_event(trace, events, direction == FORWARD ? ids.first : (int64_t)ids.end - 1,
                             direction);
    }
    if (row->kind == ROW_CPU)
        return step_in_lanes(trace, (struct item_lane){ITEM_RUN, row->id, LANE_BUSY}, LANE_BUSY + 1,
                             from, direction);
    if (row->kind == ROW_THREAD)
        return step_in_lanes(trace, (struct item_lane){ITEM_STATE, row->id, LANE_RUNNING},
                             THREAD_LANES, from, direction);
    return row->kind == ROW_TRACK
               ? step_in_lanes(trace, lane_of_track(trace, row), row->lane + 1, from, direction)
               : (struct item){0};
}

struct timeline_row row_of_item(const struct trace *trace, const struct item *item)
{
    if (item->lane.kind == ITEM_SLICE || item->lane.kind == ITEM_VALUE)
        return (struct timeline_row){
            .kind = ROW_TRACK, .id = item->lane.owner, .lane = item->lane.number};
    if (item->lane.kind != ITEM_EVENT)
        return (struct timeline_row){.kind = item->lane.kind == ITEM_STATE ? ROW_THREAD : ROW_CPU,
                                     .id = item->lane.owner};
    thread_id thread = item_thread(trace, item);
    cpu_index cpu = file_cpu(item_lane_file(trace, item->lane), item_row(trace, item).event.cpu);
    if (thread != NO_ID && trace->threads.items[thread].idle_cpu == NO_ID)
        return (struct timeline_row){.kind = ROW_THREAD, .id = thread};
    return (struct timeline_row){.kind = cpu == NO_ID ? ROW_CPUS : ROW_CPU,
                                 .id = cpu == NO_ID ? 0 : cpu};
}
