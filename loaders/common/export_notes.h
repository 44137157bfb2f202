/* What ttv's exports tell ttv that a trace.dat has no place for. It follows the NUL of the option
 * that names the recorder: other readers stop there, and would warn of an option of our own.
 *
 * First a 4-byte count of events whose names were changed to suit libtraceevent, and for each a
 * 2-byte ID and its true name. Files from before there was a manifest go on, for each name of a
 * thread, with its time, tid, pid and uid, in 8 bytes each and the lowest number if unknown; that
 * name; and its process's. Names end in a NUL. */
#pragma once

#include "loaders/common/ftrace_formats.h"

#define EXPORT_RECORDER "ttv export"

/* Once the formats are listed and the recording is described. The notes must outlast the merge. */
void export_notes_apply(struct bytes notes, struct formats *formats);
