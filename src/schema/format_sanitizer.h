/* libtraceevent crashes or leaks on text that it does not expect, so it only ever sees a copy. */
#pragma once

#include "base/buffer.h"

/* Appends a well-formed format with the name and the sound field lines of `text`, and an empty
 * print format. Fails if there is no name or no such line. */
bool sanitize_declarations(struct text text, struct buffer *out, struct error *error);
