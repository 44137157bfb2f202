/* Samples with their stacks, from which Perfetto draws flame graphs. */
#pragma once

#include "export/pftrace/packets.h"

/* False if the filter fails. */
bool write_samples(struct packet_writer *packets, struct error *error);
