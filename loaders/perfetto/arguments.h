/* A track event's arguments. Nested ones are flattened, as in frame.sizes[0]. */
#pragma once

#include "loaders/perfetto/decoder.h"

/* Adds them to the decoder's builder. Returns what they say of an exported slice's ends. */
enum edge_flags arguments_add(struct decoder *decoder, const Pb__TrackEvent *event);
