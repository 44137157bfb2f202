/* One row for each life of a thread. */
#pragma once

#include "analysis/table.h"
#include "query/scope.h"

bool list_threads(struct scope scope, struct table *table, struct error *error);
