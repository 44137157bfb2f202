/* Waits for the index on behalf of a subcommand. */
#pragma once

#include "workspace/workspace.h"

/* Shows progress if standard error is a terminal, and warns of damage. An interrupt removes the
 * unfinished index before it ends the program. */
bool wait_until_loaded(struct workspace *workspace, struct error *error);
/* Says of each file what makes its counts short or its times doubtful in the chosen range. */
void warn_of_caveats(const struct workspace *workspace);
