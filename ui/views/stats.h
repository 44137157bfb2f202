/* Statistics, or their difference from the baseline. */
#pragma once

#include "ui/view.h"

struct view *stats_view_create(struct ui *ui);
