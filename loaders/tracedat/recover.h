/* Finds the CPUs' data in a section whose table of CPUs is lost. */
#pragma once

#include "loaders/tracedat/dat.h"

/* Adds a buffer, numbering its CPUs in the order found, and reports that they are guessed. */
void recover_buffer(struct dat *dat, uint64_t section, uint64_t body, uint64_t size,
                    enum codec codec);
