/* View 7: what `ttv info` prints. */
#pragma once

#include "ui/view.h"

struct view *info_view_create(struct ui *ui);
