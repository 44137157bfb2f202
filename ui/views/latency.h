/* Wake-up latencies, and why each came about. */
#pragma once

#include "ui/view.h"

struct view *latency_view_create(struct ui *ui);
