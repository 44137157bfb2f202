/* Names for kernel addresses. The trace's symbols are read when the first is needed. */
#pragma once

#include "ingest/tracker.h"

/* The address in hexadecimal, if no symbol holds it. */
string_id function_name(struct ingest *ingest, uint64_t address);

void function_names_locate(struct ingest *ingest, struct extent kallsyms, uint32_t skip);
