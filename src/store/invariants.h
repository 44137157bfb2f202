/* The life of a lane, and what must stay true throughout it.
 *
 * A lane is a list of rows, stored as a tree (summary.h). Only the tree's right edge ever changes:
 * the tail, whose rows do not fill a block yet, and the spine, whose summaries do not fill a node
 * yet. The lanes of one CPU, thread or track form a group, and the groups that one thread of ttv
 * writes form a set.
 *
 *              append              lane_set_trim               writer_complete
 *     EMPTY -----------> WRITING ----------------> PARKED --------------------> FINISHED
 *                         |  ^                       |                             ^
 *                         |  +------- append --------+                             |
 *                         +------------------- writer_complete --------------------+
 *
 * Writing. The edge is in memory. A full tail is packed and appended to the index file as a block,
 * and 32 summaries of one height as a node. Neither is ever rewritten.
 *
 * Parking. When a group has gone quiet, or its set is over its budget of memory, the edges of its
 * lanes are written to the file and freed. The next question about the group reads its lanes' roots
 * back, and the next row for a lane reads that lane's edge back. So a pointer to a lane_writer is
 * good only until the next call that can append to its set or add a lane to its group.
 *
 * Drafts. A snapshot also shows what has not ended yet. Rows that are appended between
 * writer_begin_snapshot() and writer_end_snapshot() are drafts. They go onto a copy of each edge,
 * which is written to the snapshot's own memory. The lanes go on as if there had been no snapshot,
 * and writer_lane_end() never sees a draft. A draft that overlaps the row before it is left out.
 * Strings are never drafts, since their ids are remembered.
 *
 * Postponed rows. Threads' states wait in a short queue, and are appended together because that is
 * faster. They join their lanes in writer_catch_up(), or become drafts there during a snapshot.
 *
 * The lanes' thread. While a writer has one (lane_thread.h), every row waits for that thread, which
 * alone touches the set. It is paused for a snapshot, which is made as if there were none.
 *
 * The caller ensures 1 to 3 and 11, whatever the trace holds. The store ensures the rest.
 *
 *  1. Rows are in order: none begins before the previous row's key, or before its end if it is an
 *     interval. Readers bisect on that. Strings and extents are exempt, being read by index.
 *  2. A row has the shape that group_lane_shape() gives its lane.
 *  3. While a lane has postponed rows, nothing else appends to it or asks where it ends.
 *  4. One append never goes past the end of a block, so every block but the last is full.
 *  5. The number of rows decides the edge of a lane that is being written. The tail has the rows
 *     after the last full block, and the spine has a summary for each full subtree with no parent.
 *  6. A parked lane has no edge in memory, and a parked group has no lanes in memory. So the fast
 *     way to append finds no room there.
 *  7. STORE_GROUP is never parked. Nothing is parked while a snapshot is being written, since that
 *     does not go to the file.
 *  8. A set's `memory` and `groups_in_memory` count exactly what its groups hold.
 *  9. Snapshots do not nest. Drafts exist only during one, and it takes each of them off the queue.
 * 10. No row is still postponed when a directory is written.
 * 11. While the lanes' thread runs, nothing asks for a lane's rows, for the end of a lane of states
 *     or runs, or for the unwritten size, and the store is not completed.
 */
#pragma once

#include <assert.h>

/* Checks one of the above. Only builds with -Db_ndebug=false do so: the tests' and the fuzzer's. */
#define INVARIANT(number, condition) assert("invariant " #number && (condition))
