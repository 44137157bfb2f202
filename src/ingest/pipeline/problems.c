#include "ingest/pipeline/problems.h"

enum {
    MAX_ROWS_OF_A_KIND = 100
};

struct problems {
    struct map rows;         /* by kind, CPU and detail */
    struct map rows_of_kind; /* how many there are */
};

void problems_list(struct ingest *ingest, const struct problem_report *report)
{
    struct problem problem = {
        .count = report->count,
        .ts = report->ts,
        .cpu = report->cpu,
        .kind = writer_string(ingest->writer, text_from(report->kind)),
        .detail = writer_string(ingest->writer, text_from(report->detail)),
        .severity = report->severity,
    };
    array_push(&ingest->catalog->problems, problem);
    ingest->has_made_up_times |= strcmp(report->kind, "made_up_times") == 0;
}

static uint64_t key_of(const struct problem_report *report)
{
    return map_key(map_key(text_hash(text_from(report->kind)), report->cpu),
                   text_hash(text_from(report->detail)));
}

void problems_report(struct ingest *ingest, const struct problem_report *report)
{
    struct problems *problems = ingest->problems;
    uint64_t kind = text_hash(text_from(report->kind));
    uint32_t listed = map_get(&problems->rows_of_kind, kind);
    listed = listed == NO_ID ? 0 : listed;
    struct problem_report kept = *report;
    if (listed >= MAX_ROWS_OF_A_KIND && map_get(&problems->rows, key_of(report)) == NO_ID) {
        kept.cpu = NO_ID;
        kept.detail = "more of the same kind";
    }

    uint32_t row = map_get(&problems->rows, key_of(&kept));
    if (row == NO_ID) {
        map_put(&problems->rows, key_of(&kept), (uint32_t)ingest->catalog->problems.count);
        map_put(&problems->rows_of_kind, kind, listed + 1);
        problems_list(ingest, &kept);
    } else if (kept.count != NO_NUMBER) {
        int64_t *count = &ingest->catalog->problems.items[row].count;
        *count = nanos_add(MAX(*count, 0), kept.count);
    }
}

void problems_note(struct ingest *ingest, const char *kind, const char *detail)
{
    problems_report(ingest,
                    &(struct problem_report){kind, SEVERITY_NOTE, ingest->now, NO_ID, 1, detail});
}

static void init(struct ingest *ingest)
{
    ingest->problems = NEW(struct problems);
}

static void finish(struct ingest *ingest)
{
    map_finish(&ingest->problems->rows);
    map_finish(&ingest->problems->rows_of_kind);
    free(ingest->problems);
}

const struct tracker problems_tracker = {.init = init, .finish = finish};
