/* What a trace states about its threads and processes, beside what their events show. */
#pragma once

#include "ingest/tracker.h"

/* A RECORD_THREAD or a RECORD_PROCESS. */
void thread_metadata_add(struct ingest *ingest, const struct record *record);
