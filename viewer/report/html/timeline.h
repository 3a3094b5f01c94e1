/* SPDX-License-Identifier: MIT */
/* Draws one cycle: a lane for each task and CPU that had a part in it. */
#ifndef HTML_TIMELINE_H
#define HTML_TIMELINE_H

#include "viewer/text/text.h"
#include "viewer/why/explain.h"

struct html_timeline {
	const struct explanation *explanation;
	const struct cycle *cycle;
	bool has_latency;
	s64 limit_ns; /* for the explained time; or 0 */
	const struct part
		*cause; /* the main one, or NULL; only its times are used */
};

void html_timeline_draw(struct text *out, const struct html_timeline *timeline);

#endif
