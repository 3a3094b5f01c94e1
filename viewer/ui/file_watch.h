/* SPDX-License-Identifier: MIT */
/* Watches what becomes of the log's file, its writer and its index. */
#ifndef UI_FILE_WATCH_H
#define UI_FILE_WATCH_H

#include "lib/base/error.h"
#include "viewer/ui/canvas.h"

struct view;

struct file_watch {
	enum { FILE_IN_PLACE, FILE_REMOVED, FILE_REPLACED } place;
	bool was_locked; /* by its recorder, which has gone once it is unlocked */
	bool writer_gone;
	s64 grew_ns; /* when a followed log last grew, by index_now_ns() */
	struct error failure; /* why not all of the log is shown, or empty */
};

void file_watch_start(struct view *view);

/* Calls index_work(), and notes a failure or the end of the writer. */
int file_watch_work(struct view *view, s64 budget_ns);

/* Looks at the file.  Returns false if the view may no longer be shown. */
bool file_watch_check(struct view *view);

/* Returns, in a few words, why the view stops short of the log's end; or NULL. */
const char *file_watch_shortfall(struct view *view);
/* Adds the log's condition to the title: live, cut short, removed and so on. */
void file_watch_draw(const struct view *view, struct pen *pen);

#endif
