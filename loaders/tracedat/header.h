/* The first bytes of the file, which are the same in both versions. */
#pragma once

#include "loaders/common/inspector.h"
#include "loaders/tracedat/file_cursor.h"

#define DAT_MAGIC "\x17\x08\x44tracing"

/* For a file that no loader takes: adds to the finding if it was meant to be a trace.dat. */
void dat_header_explain_magic(struct file file, struct finding *finding);

/* Sets the version, the byte order and the sizes. The cursor ends just after the page size. */
bool dat_header_read(struct file_cursor *cursor, struct error *error);

/* `first` is the file's first 64-bit size or offset. Fails if it shows that the header names the
 * wrong byte order, which the page size alone often does not. */
bool dat_header_check_order(struct dat *dat, uint64_t first, struct error *error);
