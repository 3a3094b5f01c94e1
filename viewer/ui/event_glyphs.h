/* SPDX-License-Identifier: MIT */
/* Of all the events in a cell, picks the one whose glyph is drawn. */
#ifndef UI_EVENT_GLYPHS_H
#define UI_EVENT_GLYPHS_H

#include "viewer/ui/view.h"

/* This id marks an interrupt that took far longer than is usual in its row. */
#define LONG_GLYPH_ID RECORD_IDS
#define LONG_GLYPH L'▲'

/* Sets the strip's @glyph_ids, and in @crowded a kind that is too frequent to draw. */
void event_glyphs_choose(struct view *view, struct strip *strip);

#endif
