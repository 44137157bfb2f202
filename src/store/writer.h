/* Builds a store. One thread appends, and a second may append to `event_lanes`; what they hand to
 * readers are snapshots. invariants.h describes the life of a lane. */
#pragma once

#include "base/extent.h"
#include "store/event_lanes.h"
#include "store/lane_thread.h"
#include "store/store.h"

/* Strings that wait to be written together, so that reading many touches few pages. */
struct new_strings {
    struct string_row rows[BLOCK_ROWS]; /* with places in `text` */
    uint32_t count;
    struct buffer text;
};

struct store_writer {
    struct catalog catalog; /* the caller fills it, with names in any order */
    struct map string_ids;  /* by the text's hash; emptied when full */
    struct new_strings new_strings;
    uint32_t string_count, extent_count;
    struct lane_thread *thread, *paused_thread; /* NULL unless `lanes` has one */
    bool drafting;
    ARRAY(struct draft_row) drafts;
    char *folder;
    struct row_queue queue; /* for the lanes' thread, or else in `queued` */
    int64_t queued[WORDS_APPENDED_TOGETHER];
    struct lane_set lanes;
    struct index_file index;
    struct lane_set event_lanes;
};

enum {
    DEFAULT_LANE_BUDGET = 48 << 20
};

struct store_writer *writer_create(struct folder folder, struct error *error);
/* For an index that is read only through snapshots. It takes over the file, which is empty. */
struct store_writer *writer_create_in(struct file file, struct folder folder);
void writer_destroy(struct store_writer *writer);

/* Between these, another thread does the appending to `lanes`, unless those become too many. Start
 * before there are rows, other than strings. The second call accepts a writer with no thread. */
void writer_start_thread(struct store_writer *writer);
void writer_stop_thread(struct store_writer *writer);

static inline size_t writer_group_count(const struct store_writer *writer)
{
    return writer->thread ? writer->thread->groups.count : writer->lanes.groups.count;
}

group_id writer_add_group(struct store_writer *writer, enum group_kind kind);
string_id writer_string(struct store_writer *writer, struct text text);
uint32_t writer_add_extent(struct store_writer *writer, struct extent extent, uint32_t buffer);

static inline enum row_shape writer_lane_shape(const struct store_writer *writer, group_id group,
                                               lane_number lane)
{
    return group_lane_shape(writer->thread ? writer->thread->groups.items[group].kind
                                           : writer->lanes.groups.items[group].kind,
                            lane);
}

/* While the lanes' thread runs, nothing asks where the lanes of scheduling end. */
static inline bool shape_has_noted_end(enum row_shape shape)
{
    return shape != SHAPE_STATE && shape != SHAPE_SCHED;
}

/* Where the lane's last interval ends, or its last key; NANOS_MIN if it is empty. */
static inline nanos writer_lane_end(struct store_writer *writer, group_id group, lane_number lane)
{
    INVARIANT(3, writer->thread || !row_queue_has_lane(&writer->queue, group, lane));
    if (writer->thread) {
        INVARIANT(11, shape_has_noted_end(writer_lane_shape(writer, group, lane)));
        const nanos *end = lane_thread_end(writer->thread, group, lane);
        return end ? *end : NANOS_MIN;
    }
    const struct lane_writer *found = lane_set_find(&writer->lanes, group, lane);
    return found ? found->end : NANOS_MIN;
}

static inline uint32_t writer_lane_rows(struct store_writer *writer, group_id group,
                                        lane_number lane)
{
    INVARIANT(11, !writer->thread);
    const struct lane_writer *found = lane_set_find(&writer->lanes, group, lane);
    return found ? found->count : 0;
}

void writer_append_slowly(struct store_writer *writer, group_id group, lane_number lane,
                          const int64_t *values, nanos end);

/* NULL unless lane_writer_put() can take the lane's next row. */
static ALWAYS_INLINE struct lane_writer *writer_lane_with_room(struct store_writer *writer,
                                                               group_id group, lane_number lane)
{
    if (writer->thread)
        return NULL;
    struct lane_group *owner = &writer->lanes.groups.items[group];
    return lane < owner->lane_count && lane_writer_has_room(&owner->lanes[lane]) &&
                   !writer->drafting
               ? &owner->lanes[lane]
               : NULL;
}

/* A quick test that a row may begin at `start`. After false, writer_lane_end() has to tell. */
static ALWAYS_INLINE bool writer_is_ready_for(struct store_writer *writer, group_id group,
                                              lane_number lane, nanos start)
{
    const struct lane_writer *ready = writer_lane_with_room(writer, group, lane);
    const nanos *noted = writer->thread ? lane_thread_end(writer->thread, group, lane) : NULL;
    return ready ? start >= ready->end : noted && start >= *noted;
}

void writer_empty_queue(struct store_writer *writer);

static ALWAYS_INLINE int64_t *writer_queue_row(struct store_writer *writer, group_id group,
                                               lane_number lane, enum row_shape shape)
{
    INVARIANT(2, shape == writer_lane_shape(writer, group, lane));
    if (row_queue_is_full(&writer->queue))
        writer_empty_queue(writer);
    return row_queue_add(&writer->queue, group, lane, shape);
}

/* The row must have the lane's shape, and not begin before writer_lane_end(). */
static ALWAYS_INLINE void writer_append(struct store_writer *writer, group_id group,
                                        lane_number lane, enum row_shape shape,
                                        const int64_t *values)
{
    INVARIANT(2, shape == writer_lane_shape(writer, group, lane));
    INVARIANT(3, shape != SHAPE_STATE || writer->thread ||
                     !row_queue_has_lane(&writer->queue, group, lane));
    if (writer->thread && !shape_has_noted_end(shape)) {
        copy_row_values(writer_queue_row(writer, group, lane, shape), values, shape_columns(shape));
        return;
    }
    struct lane_writer *ready = writer_lane_with_room(writer, group, lane);
    nanos *noted = writer->thread ? lane_thread_end(writer->thread, group, lane) : NULL;
    nanos end = row_end(shape, values);
    if (ready) {
        lane_writer_put(ready, values, shape_columns(shape));
        ready->end = end;
    } else if (noted) {
        *noted = end;
        copy_row_values(writer_queue_row(writer, group, lane, shape), values, shape_columns(shape));
    } else {
        /* With a copy, the caller's row need never leave the registers. */
        int64_t copy[MAX_COLUMNS];
        copy_row_values(copy, values, shape_columns(shape));
        writer_append_slowly(writer, group, lane, copy, end);
    }
}

/* Makes the rows that were postponed part of their lanes. Snapshots and completing do so too. */
void writer_catch_up(struct store_writer *writer);

/* The place for the lane's next row, which the caller fills in at once. */
static ALWAYS_INLINE struct state_row *writer_postpone(struct store_writer *writer, group_id group,
                                                       lane_number lane)
{
    return (struct state_row *)writer_queue_row(writer, group, lane, SHAPE_STATE);
}

/* Between these two calls, appended rows are drafts, which go into that snapshot alone. */
void writer_begin_snapshot(struct store_writer *writer);
struct store *writer_end_snapshot(struct store_writer *writer, struct error *error);

/* About how much more completing it would write. Nothing may be appending meanwhile. */
uint64_t writer_unwritten_size(const struct store_writer *writer);
/* Completes the files, after which store_open() can read the folder. */
bool writer_complete(struct store_writer *writer, struct error *error);
