/* SPDX-License-Identifier: MIT */
/* The use and the slack of each minor frame, for `rtview stats`. */
#ifndef REPORT_STATS_FRAMES_H
#define REPORT_STATS_FRAMES_H

#include "lib/model/frames.h"
#include "lib/base/map.h"
#include "viewer/report/report.h"

/* All zeros but for @report is a new one. */
struct frame_stats {
	struct report *report;
	ARRAY(struct minor_stats) minors;
	struct map numbers; /* by CPU and minor */
};

void frame_stats_add(struct frame_stats *stats, int cpu,
		     const struct minor_frame *frame);
/* Either ends the adding. */
void frame_stats_put_json(struct frame_stats *stats);
void frame_stats_put_text(struct frame_stats *stats);
void frame_stats_free(struct frame_stats *stats);

#endif
