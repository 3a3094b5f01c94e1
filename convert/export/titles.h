/* SPDX-License-Identifier: MIT */
/* What the exports call events, slices and rows. */
#ifndef CONVERT_EXPORT_TITLES_H
#define CONVERT_EXPORT_TITLES_H

#include "convert/export/walk.h"

/* Adds @name, with an underscore for each byte that is no letter or digit. */
void title_identifier(struct text *text, const char *name);

/* These two add text that is safe to print. */
void title_of_event(struct text *text, const struct model *model,
		    const struct event *event);
void title_of_slice(struct text *text, const struct model *model,
		    const struct slice *slice);
/* Says what the slices of a row are, such as "system calls". */
const char *title_of_row(enum track_kind kind);

/*
 * Returns the name of the argument which says that this edge of the slice is
 * not its true one, or NULL if it is.
 */
const char *title_of_edge_flag(const struct export_walk *walk,
			       const struct slice *slice,
			       const struct event *event, bool opens);

#endif
