/* SPDX-License-Identifier: MIT */
/* ncurses: shows a canvas, reads keys, and gives the terminal back. */
#ifndef UI_TERMINAL_H
#define UI_TERMINAL_H

#include "lib/base/error.h"
#include "viewer/ui/canvas.h"
#include "viewer/ui/input.h"

int terminal_open(struct error *err);
void terminal_close(void);

/* Makes @canvas blank, at the terminal's present size. */
void terminal_fit(struct canvas *canvas);
void terminal_show(const struct canvas *canvas);

/* K_NONE when the time is up or the size changed; Ctrl-C for a hang-up. */
struct input terminal_read(int timeout_ms);

/* Whether Esc or Ctrl-C has been pressed.  Other keys wait their turn. */
bool terminal_cancelled(void);

#endif
