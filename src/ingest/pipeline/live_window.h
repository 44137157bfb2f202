/* The reordering window of a source that is followed: a record waits a fixed time after its
 * arrival for earlier ones. It goes by the wall clock, so a source that falls silent is shown. */
#pragma once

#include "base/array.h"
#include "base/nanos.h"

struct arrival {
    nanos wall, newest;
};

/* Zero all but `wait`. */
struct live_window {
    nanos wait;
    ARRAY(struct arrival) arrivals;
};

/* Notes the newest record's time. Returns the time up to which records have waited long enough, or
 * NO_TIME if no more have since the last call. */
nanos live_window_advance(struct live_window *window, nanos wall, nanos newest);
