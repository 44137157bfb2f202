#include "analysis/samples.h"

/* To a filter, a sample is a moment of a thread on a CPU, named after its leaf. */
static bool is_kept(const struct sample_scan *scan)
{
    struct judge *judge = &scan->survey->matcher.judge;
    struct subject subject = {.file = scan->file,
                              .known = KNOWN_THREAD | KNOWN_CPU | KNOWN_TAG | KNOWN_ROW,
                              .thread = file_thread(scan->file, scan->row.thread),
                              .process = NO_ID,
                              .cpu = file_cpu(scan->file, scan->row.cpu),
                              .row.interval = {.start = scan->row.ts, .tag = scan->row.leaf}};
    return !judge->filter || judge_expression(judge, judge->filter->root, &subject) == TRUTH_YES;
}

static bool open_next_file(struct sample_scan *scan)
{
    const struct trace *trace = scan->survey->trace;
    if (scan->next_file == trace->files.count)
        return false;
    scan->file = &trace->files.items[scan->next_file++];
    scan->cursor = (struct lane_cursor){.lane = file_lane(scan->file, STORE_GROUP, LANE_SAMPLES)};
    scan->rows = lane_rows_in(&scan->cursor.lane, scan->survey->range);
    return true;
}

bool sample_scan_next(struct sample_scan *scan)
{
    do {
        while (scan->rows.first < scan->rows.end && !survey_is_stopped(scan->survey)) {
            scan->row = lane_cursor_row(&scan->cursor, scan->rows.first++).sample;
            if (is_kept(scan))
                return true;
        }
    } while (open_next_file(scan));
    return false;
}

bool samples_differ_in_period(const struct trace *trace, struct range range)
{
    int64_t usual = NO_NUMBER;
    array_each(file, &trace->files) {
        struct lane_cursor samples = {.lane = file_lane(file, STORE_GROUP, LANE_SAMPLES)};
        struct row_span rows = lane_rows_in(&samples.lane, range);
        for (uint32_t i = rows.first; i < rows.end; i++) {
            int64_t period = lane_value(&samples, i, COLUMN(sample_row, period));
            if (usual != NO_NUMBER && period != usual)
                return true;
            usual = period;
        }
    }
    return false;
}
