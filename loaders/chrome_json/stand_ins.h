/* The threads that stand in for tracks in ttv's own exports, as their ttv_track events tell. */
#pragma once

#include "loaders/chrome_json/event.h"
#include "loaders/common/track_hint.h"

struct stand_in {
    struct track_hint hint;
    declared_track track;
    bool is_thread; /* too, and this is that thread's first track */
};

struct stand_ins {
    struct map slots; /* by pid and tid, as they are spelled */
    ARRAY(struct stand_in) list;
};

/* For an event of phase M. */
void stand_ins_note(struct stand_ins *all, const struct json_event *event, struct sink *sink);
/* NULL unless the event is by one. */
const struct stand_in *stand_ins_find(const struct stand_ins *all, const struct json_event *event);
void stand_ins_finish(struct stand_ins *all);
