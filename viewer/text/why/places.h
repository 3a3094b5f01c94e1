/* SPDX-License-Identifier: MIT */
/* Addresses in the program of a part's task, by name where that is known. */
#ifndef TEXT_WHY_PLACES_H
#define TEXT_WHY_PLACES_H

#include "viewer/why/parts.h"
#include "viewer/text/describe.h"

/* "on_alarm", or "0x401136" */
void text_code(struct text *text, const struct model *model,
	       const struct part *part, u64 code);
/* "0x4be540 (state_lock)" */
void text_data(struct text *text, const struct model *model,
	       const struct part *part, u64 address);
/* The functions with most of its faults or samples, if any, after @before. */
void text_places(struct text *text, const struct model *model,
		 const struct part *part, const char *before);

#endif
