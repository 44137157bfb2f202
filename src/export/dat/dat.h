/* A trace.dat on its way to being written. */
#pragma once

#include "export/dat/pages.h"
#include "export/dat/records.h"
#include "export/trace/manifest.h"

struct dat_export {
    struct replay replay;
    struct manifest manifest;
    bool has_manifest;
    struct dat_records records;
    struct dat_pages pages;
    ARRAY(struct text) buffers; /* their names; the main one, "", is first */
    uint32_t cpus;
};

/* Once all records have come: writes the file, as version 6, which every trace-cmd reads. */
void dat_write_container(struct dat_export *dat);
