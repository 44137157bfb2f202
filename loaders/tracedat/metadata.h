/* The sections that describe the recording. */
#pragma once

#include "loaders/tracedat/dat.h"

/* From header_page, where the file has one; else from the file's own header. */
struct page_layout metadata_page_layout(struct dat *dat);

/* Tells the sink about the machine, the clock, the kernel's tables and the saved thread names. */
void metadata_describe(struct dat *dat);
