/* The event of one system call: "fd: 3, count: 0x20" on entry, and "0x20" on exit. */
#pragma once

#include "loaders/common/event_builder.h"

/* As event_builder_end(). */
void syscall_line_build(struct event_builder *builder, struct text name, struct text body,
                        struct record *record);
