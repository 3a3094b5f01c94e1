/* SPDX-License-Identifier: MIT */
/* Shares the canvas out among the parts of the screen, and draws them. */
#ifndef UI_FRAME_H
#define UI_FRAME_H

#include "viewer/ui/view.h"

void frame_lay_out(struct view *view);
/* The canvas must be blank. */
void frame_draw(struct view *view);

#endif
