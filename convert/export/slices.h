/* SPDX-License-Identifier: MIT */
/* The half of a walk that makes nested slices of the replay's changes. */
#ifndef CONVERT_EXPORT_SLICES_H
#define CONVERT_EXPORT_SLICES_H

#include "convert/export/walk.h"

/* @change is one of @step's, and @event is the step's if it came at that time. */
void slices_follow(struct export_walk *walk, const struct step *step,
		   const struct change *change, const struct event *event);
/* Tells the writer of the slices that are open at the interval's start. */
void slices_begin(struct export_walk *walk);
/* Closes the slices that are still open, and frees the stacks. */
void slices_end(struct export_walk *walk);

struct kept_event *slices_keep_event(const struct model *model,
				     const struct event *event);

#endif
