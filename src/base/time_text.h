/* Times and durations as people type them. No digit ever passes through a double. */
#pragma once

#include "base/error.h"
#include "base/nanos.h"
#include "base/text.h"

/* 1.5ms, -20 us, 2s. On a clock of ticks, a plain number. Zero needs no unit. */
bool parse_duration(struct text text, enum time_unit unit, nanos *duration, struct error *error);

/* Seconds with a point (34.2103), whole nanoseconds, or a duration after `origin` (+1.5ms).
 * Spaces between digits are ignored, so that a time can be copied from the screen. */
bool parse_time(struct text text, enum time_unit unit, nanos origin, nanos *time,
                struct error *error);
