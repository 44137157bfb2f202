/* The real terminal. This is the only file that knows curses, and it gives the terminal back
 * however the program ends. */
#pragma once

#include "base/job.h"
#include "ui/canvas.h"
#include "ui/keys.h"

/* Keys come from the controlling terminal if standard input is not one. */
struct terminal *terminal_open(struct error *error);
/* If a signal asked the program to end, it is raised again once the terminal is restored. */
void terminal_close(struct terminal *terminal);

enum colour_depth terminal_colours(void);
struct area terminal_area(void);
void terminal_show(const struct canvas *canvas);
void terminal_forget_screen(void);
void terminal_suspend(void);
/* By OSC 52, which the terminal may ignore. */
void terminal_copy(struct text text);

/* Sleeps until a key, a resize, the bell or the timeout (-1 for none). False if the terminal has
 * gone, or a signal asks the program to end. */
bool terminal_wait(struct terminal *terminal, struct bell bell, int milliseconds);
/* PRESS_NONE if no key is waiting. */
keypress terminal_key(void);
