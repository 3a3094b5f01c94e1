/* SPDX-License-Identifier: MIT */
/* What a log leaves out, and how to record it with the tool that made the log. */
#ifndef TEXT_OMISSIONS_H
#define TEXT_OMISSIONS_H

#include "lib/model/review.h"
#include "viewer/text/text.h"

#define for_each_omission(omission, model)                                  \
	for (unsigned int omission = 1;                                     \
	     omission <= model_get_review(model)->omissions; omission *= 2) \
		if (model_omits(model, omission))

/* Adds the keys "contradictions" and "omitted". */
void json_omissions(struct text *out, const struct model *model);

/* Adds sentences, unless another omission says it all.  Returns whether it did. */
bool text_omission(struct text *text, const struct model *model,
		   enum omission omission);

/* Adds all that may keep cycles from being found, each sentence after a space. */
void text_all_omissions(struct text *text, const struct model *model);

/* "CPUs 0-1 were not recorded" */
void text_omitted_cpus(struct text *text, const struct model *model);

/* Adds a command, such as "rtmond -m +intr".  False if the tool has none. */
bool text_recording(struct text *text, const struct model *model,
		    enum record_class class);

/* "2 switches and 1 wake-up", for the events that the contradictions imply. */
void text_contradictions(struct text *text, const struct model *model);

#endif
