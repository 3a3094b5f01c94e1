/* SPDX-License-Identifier: MIT */
/* Watches what becomes of the log's file, its writer and its index. */
#ifndef UI_SOURCE_H
#define UI_SOURCE_H

#include "lib/base/error.h"
#include "viewer/ui/canvas.h"

struct view;

struct source_news {
	enum { FILE_IN_PLACE, FILE_REMOVED, FILE_REPLACED } place;
	bool was_locked; /* by its recorder, so an unlocked log has none */
	bool writer_gone;
	s64 grew_ns; /* when a followed log last did, by index_now_ns() */
	struct error failure; /* why not all is shown; else empty */
};

void source_open(struct view *view);

/* Stands for index_work(), and notes a failure or the end of the writer. */
int source_work(struct view *view, s64 budget_ns);

/* Looks at the file.  False if the view may no longer be shown. */
bool source_holds(struct view *view);

/* Why the view stops short of the log's end, in a few words; or NULL. */
const char *source_shortfall(struct view *view);
/* Adds the rest to the title: that it is live, cut short, removed and so on. */
void source_draw(const struct view *view, struct pen *pen);

#endif
