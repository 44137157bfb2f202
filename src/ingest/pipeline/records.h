/* Hands each merged record to the tracker that wants it. */
#pragma once

#include "ingest/pipeline/event_log.h"
#include "ingest/tracker.h"

/* Notes the events among them for the log, and returns their number. It may fill in what a record
 * lacks. */
size_t records_add(struct ingest *ingest, struct record *records, const struct field_values *values,
                   size_t count, struct logged_event *events);

/* Makes sure that this CPU and all below it exist. */
void records_cover_cpu(struct ingest *ingest, cpu_id cpu);
