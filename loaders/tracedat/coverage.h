/* Checks that the file holds what its layout names, and nothing else. */
#pragma once

#include "loaders/tracedat/dat.h"

/* Reports zeros in the metadata, and bytes after the end. */
void coverage_check(struct dat *dat);
