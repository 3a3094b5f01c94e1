/* SPDX-License-Identifier: MIT */
/* The use and the slack of each minor frame, for `rtview stats`. */
#ifndef REPORT_FRAME_STATS_H
#define REPORT_FRAME_STATS_H

#include "lib/model/frames.h"
#include "lib/base/map.h"
#include "viewer/report/report.h"

/* To start one, zero it and set @report. */
struct frame_stats {
	struct report *report;
	ARRAY(struct minor_stats) minors;
	struct map numbers; /* by CPU and minor */
};

void frame_stats_add(struct frame_stats *stats, int cpu,
		     const struct minor_frame *frame);
/* No frame may be added after either of these, since they sort. */
void frame_stats_put_json(struct frame_stats *stats);
void frame_stats_put_text(struct frame_stats *stats);
void frame_stats_free(struct frame_stats *stats);

#endif
