/* The output of atrace -z: a line "TRACE:", and then the text as a zlib stream. */
#pragma once

#include "loaders/common/reader.h"
#include "loaders/ftrace_text/text_reader.h"
#include "loaders/input/unpack_limit.h"

/* Where the stream starts; 0 if there is none. */
size_t atrace_stream_start(struct text head);
/* Unpacks the stream at the reader into the text reader. With `has_crlf`, a terminal has put a CR
 * before each LF, as older releases of adb do. */
void atrace_unpack(struct reader *reader, bool has_crlf, struct unpack_limit unpack_limit,
                   struct text_reader *text);
