/* Findings on the timeline: the key that goes to each, and the line that names one. */
#pragma once

#include "ui/app/app.h"

/* Starts to look for findings, when the trace has been read. After the first key, a new
 * filter or range does not start that again. */
void findings_update(struct app *app);
/* After a key: the search pauses for a moment unless its view is shown. In a large index it would
 * compete with drawing for the disk. */
void findings_pause_for_input(struct app *app);
/* False if the action is not one of theirs. */
bool findings_act(struct app *app, enum action action);

/* Takes a line from the bottom of the area, if there is a finding or a step of a path to name. */
void findings_draw_line(struct app *app, struct area *area);
/* While the cursor is where a finding put it: appends that finding's title and text for the pane.
 */
void findings_describe_visited(struct app *app, struct buffer *out);
