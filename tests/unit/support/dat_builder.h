/* Writes ring-buffer pages and trace.dat files in memory. */
#pragma once

#include "base/extent.h"
#include "schema/event_type.h"

/* Bytes in a kernel's layout. */
struct output {
    struct abi abi;
    struct buffer bytes;
};

void put_number(struct output *out, size_t size, uint64_t value);
void put_record_header(struct output *out, uint32_t type_len, uint32_t delta);
void put_page_header(struct output *out, uint64_t time, uint64_t commit);

struct dat_option {
    uint16_t id; /* 0 ends a list */
    struct text data;
};

enum {
    DAT_CPUS = 2,
    DAT_PAGES = 3, /* on each CPU; a compressed chunk holds one */
    DAT_PAGE_EVENTS = 4,
    DAT_EVENTS = DAT_CPUS * DAT_PAGES * DAT_PAGE_EVENTS,
    DAT_PAGE_SIZE = 128,
    DAT_RECORD_SIZE = 16,
};

/* The file's events are all `tick`, by tid 7, whose saved name is "saved". The one with `value` N,
 * from 1 to DAT_EVENTS, is at time 1000 * N, and the CPUs take turns from page to page. */
struct dat_plan {
    int version;
    struct abi abi;
    enum codec codec;
    const char *clock; /* "local" if NULL */
    struct dat_option options[3];
};

struct dat_file {
    struct output out;
    size_t cpu_data[DAT_CPUS];    /* where each CPU's pages, or its count of chunks, begin */
    size_t cpu_entries[DAT_CPUS]; /* where the table of CPUs has that offset, and then the size */
};

struct dat_file dat_build(const struct dat_plan *plan);
void dat_patch(struct dat_file *file, size_t at, size_t size, uint64_t value);
