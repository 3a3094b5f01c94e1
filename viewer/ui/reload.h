/* SPDX-License-Identifier: MIT */
/* Makes the view anew, once its index is damaged or its log has changed. */
#ifndef UI_RELOAD_H
#define UI_RELOAD_H

#include "viewer/ui/view.h"

/* @options are the view's own.  After a failure of either, the view is closed. */
int reopen_view(struct view *view, struct ui_options *options,
		struct error *err);

/*
 * The same on a terminal.  It indexes for @work_ns, and says what has happened.
 * While the file is no log, it waits for one, and fails if the user quits.
 */
int reload_view(struct view *view, struct ui_options *options, s64 work_ns,
		struct error *err);

#endif
