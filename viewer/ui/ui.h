/* SPDX-License-Identifier: MIT */
/* The interactive viewer. */
#ifndef UI_UI_H
#define UI_UI_H

#include "viewer/index/index.h"

struct spool;

struct ui_options {
	const char *path; /* the log's name, as it is shown */
	const char *file; /* the file that is opened */
	bool keys_from_tty; /* set if the log came on standard input */
	bool follow; /* the log is still being written */
	bool flawed; /* the import left something unread */
	bool ascii; /* even in a UTF-8 locale */
	/*
	 * These bound the first window, as typed: seconds, or @seconds.  NULL
	 * stands for the log's start or end.
	 */
	const char *from;
	const char *to;
	const char *thread; /* NAME or TID to start on, or NULL */
	s64 deadline_ns; /* for every cycle's response; or 0 */
	const char *cpus; /* the list of CPUs to show, or NULL for all */
	const char *sysroot; /* for symbols_open(), or NULL */
	struct spool *spool; /* the spool that is writing @file, or NULL */

	/* These two are ui_run()'s own, for when it opens the log again. */
	enum index_source index_source;
	bool reloaded; /* the file had changed */
};

/*
 * Browses the log until the user quits.  Without a terminal, it prints one
 * screen of $COLUMNS by $LINES as text.  Returns 0, or a negative errno.
 */
int ui_run(const struct ui_options *options, struct error *err);

#endif
