/* SPDX-License-Identifier: MIT */
/* Makes the view anew, once its index is damaged or its log has changed. */
#ifndef UI_RELOAD_H
#define UI_RELOAD_H

#include "viewer/ui/view.h"

/*
 * Opens the view again, and draws nothing.  @options must be the view's own.  If
 * this or reload_view() fails, the view is left closed.
 */
int reload_quietly(struct view *view, struct ui_options *options,
		   struct error *err);

/*
 * Opens the view again on a terminal, indexes for @work_ns, and says what has
 * happened.  While the file is not a log, it waits for one, and fails if the
 * user quits.
 */
int reload_view(struct view *view, struct ui_options *options, s64 work_ns,
		struct error *err);

#endif
