/* SPDX-License-Identifier: MIT */
/* The last line: a question, a message, or hints and what is in force. */
#ifndef UI_STATUS_H
#define UI_STATUS_H

#include "viewer/ui/view.h"

void status_draw(struct view *view);

#endif
