/* Gives the terminal back if the program crashes, or exits from deep inside. Like the terminal,
 * there is one. */
#pragma once

#include "base/text.h"

/* Call it while the terminal still has the shell's modes. */
void crash_guard_init(void);
/* `reset` undoes all that has been sent. From now on, what goes to standard error is held back if
 * that is a terminal, where it would spoil the screen and vanish with it. */
void crash_guard_arm(struct text reset);
/* Once the terminal has been given back. It prints what was held. */
void crash_guard_disarm(void);
