/* Sums up whatever has all the keys: slices, runs on a CPU, events or samples. */
#pragma once

#include "analysis/stats_groups.h"
#include "analysis/survey.h"

void stats_gather(struct survey *survey, struct stats_groups *groups);
