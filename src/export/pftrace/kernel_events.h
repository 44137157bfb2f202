/* Kernel events, in a bundle for each CPU. */
#pragma once

#include "export/pftrace/packets.h"

/* Zero all but the first two. */
struct kernel_events {
    struct packet_writer *packets;
    struct text release; /* of the kernel that the trace claims: its task states are written */

    ARRAY(struct buffer) bundles; /* by CPU: the fields of each so far */
    struct map plan_slots;        /* by type */
    ARRAY(struct event_plan) plans;
    struct map symbols; /* their interned ids, by the hash of the name */
    struct buffer label;
};

/* Writes what is left. */
void kernel_events_finish(struct kernel_events *events);

void kernel_events_add(struct kernel_events *events, const struct replay_step *step);
void kernel_events_add_loss(struct kernel_events *events, cpu_index cpu);
