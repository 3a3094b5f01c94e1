/* SPDX-License-Identifier: MIT */
/*
 * The scales of the plots.  A place is a percentage of the plot's width or height, so
 * a plot fits any screen or paper while its text keeps its size.
 */
#ifndef HTML_AXIS_H
#define HTML_AXIS_H

#include "lib/base/times.h"
#include "viewer/report/html/markup.h"

#define HTML_MOST_TICKS 12

struct html_axis {
	double least;
	double most;
	bool is_log;
	size_t tick_count;
	struct html_tick {
		double value;
		struct html_figure label;
	} ticks[HTML_MOST_TICKS];
};

/* A log scale that has room for both lengths. */
struct html_axis html_axis_of_lengths(s64 least_ns, s64 most_ns);
/* A log scale on which a count of 1 has a height. */
struct html_axis html_axis_of_counts(u64 most);
/* A linear scale.  Its labels are in seconds, or else in the unit that suits its step. */
struct html_axis html_axis_of_time(struct interval time, bool in_seconds);

/* From 0 to 100.  A value beyond an end is at that end. */
double html_axis_percent(const struct html_axis *axis, double value);

/* These add the grid and the labels to an SVG element. */
void html_axis_draw_x(struct text *out, const struct html_axis *axis);
void html_axis_draw_y(struct text *out, const struct html_axis *axis);

#endif
