/* Walks the rows of a table that may meet a query's constraints. */
#pragma once

#include "sql/table.h"

enum comparison {
    COMPARE_EQUAL,
    COMPARE_AT_LEAST,
    COMPARE_AT_MOST
};

struct scan {
    struct sql_row row;
    enum table_id table;
    bool done;

    /* The constraints. Both ends are included. */
    int64_t first_id, last_id, owner;
    nanos first_time, last_time;
    bool by_owner;
    thread_id logged_by;
    enum column_role tag_role; /* ROLE_NONE if any tag will do */
    thread_id tag_thread;
    struct buffer tag_text;

    /* The tags that mean the wanted text or thread in one file. */
    const struct trace_file *tags_file;
    ARRAY(int64_t) tags;
    struct tag_set tag_set;

    size_t next_lane;
    struct row_span rows; /* of this lane, still to come */
    uint32_t block_end;   /* rows before this are in a block that may hold a wanted tag */
    struct owned_events logged;
    struct lane_matcher filter;
};

/* Begin, narrow by any number of constraints, then step onto the first row. */
void scan_begin(struct scan *scan, struct sql *sql, enum table_id table);
void scan_narrow(struct scan *scan, enum column_role role, enum comparison comparison,
                 struct value value);
void scan_step(struct scan *scan);
void scan_finish(struct scan *scan);
