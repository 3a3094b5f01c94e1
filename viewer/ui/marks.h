/* SPDX-License-Identifier: MIT */
/* Of all the events in a cell, picks the one whose glyph is drawn. */
#ifndef UI_MARKS_H
#define UI_MARKS_H

#include "viewer/ui/view.h"

/* An interrupt that took far longer than is usual in its row. */
#define MARK_LONG RECORD_IDS
#define LONG_GLYPH L'▲'

/* Sets the strip's marks, and the kind that is too crowded for them. */
void marks_choose(struct view *view, struct strip *strip);

#endif
