/* The part of a format before its print format: the event's name and its fields. */
#pragma once

#include "base/arena.h"
#include "schema/event_type.h"

/* Sets the name and the fields of `type`, which has its system and ABI. A line that does not
 * declare a field properly is left out. */
bool declarations_parse(struct event_type *type, struct text text, struct arena *arena,
                        struct error *error);
