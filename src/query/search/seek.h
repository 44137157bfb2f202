/* Finds the one hit of a search that comes next, without waiting for all to be counted. */
#pragma once

#include "query/search/matches.h"

struct seek {
    struct job job;
    const struct matches *matches; /* says what to look for, and knows the lanes it has scanned */
    struct item from;
    enum direction direction;

    /* Once the job is done: */
    struct item found; /* none if there is no hit at all */
    bool wrapped;      /* it went on from the trace's other end */
};

/* Set the members above first. The matches must outlive the job. */
void seek_start(struct seek *seek, const struct notifier *notifier);
