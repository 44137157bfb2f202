/* The atrace convention for what is written to trace_marker. */
#pragma once

#include "base/text.h"

enum marker_kind {
    MARKER_BEGIN = 'B',       /* B|pid|name */
    MARKER_END = 'E',         /* E, or E|pid */
    MARKER_INSTANT = 'I',     /* I|pid|name */
    MARKER_COUNTER = 'C',     /* C|pid|name|value */
    MARKER_ASYNC_START = 'S', /* S|pid|name|cookie */
    MARKER_ASYNC_FINISH = 'F',
    /* On a track that the writer names. */
    MARKER_TRACK_START = 'G',   /* G|pid|track|name|cookie */
    MARKER_TRACK_FINISH = 'H',  /* H|pid|track|cookie, perhaps with the name before the cookie */
    MARKER_TRACK_INSTANT = 'N', /* N|pid|track|name */
};

struct marker {
    enum marker_kind kind;
    int64_t pid; /* NO_NUMBER if an end has none */
    struct text name, cookie;
    struct text track; /* the name, unless the marker gives another */
    double value;
};

/* False for any other text. */
bool marker_parse(struct text text, struct marker *marker);
