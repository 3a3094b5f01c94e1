/* SPDX-License-Identifier: MIT */
/* Shares the canvas out among the parts of the screen, and draws them. */
#ifndef UI_SCREEN_H
#define UI_SCREEN_H

#include "viewer/ui/view.h"

void screen_lay_out(struct view *view);
/* The canvas must be blank. */
void screen_draw(struct view *view);

#endif
