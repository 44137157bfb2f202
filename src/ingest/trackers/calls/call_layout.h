/* Decides at which depth of its thread's track each finished call is drawn. */
#pragma once

#include "store/catalog.h"

struct finished_call {
    struct range time;
    string_id name;
    event_id event;
    union {
        uint32_t order; /* in which it was finished, while they are being sorted */
        lane_number lane;
    };
    uint16_t depth;      /* the kernel's */
    uint8_t edges;       /* enum edge_flags */
    bool on_event_clock; /* else its times are calltime and rettime */
};

/* Orders the calls by their ends, sets their lanes, and cuts incomplete ones to fit. All must be
 * on one clock. `outermost` says that no call which encloses them is still to come.
 *
 * The kernel's depth is not enough for the lane: an interrupt that arrives while a call is being
 * entered or left is logged one level off. So calls are nested by their times, and the depth places
 * only those whose caller is not among them. */
void calls_lay_out(struct finished_call *calls, size_t count, bool outermost);
