// SPDX-License-Identifier: MIT
#include "viewer/report/html/axis.h"

#include <math.h>
#include <stdio.h>

#include "viewer/report/html/series.h"

/* No more labels than these fit side by side on a phone. */
#define MOST_STEPS 5
/* A phone shows every other label of a linear scale. */
#define MOST_LINEAR_STEPS (2 * MOST_STEPS)
/* A length stays this factor away from the frame, so that its mark is clear of it. */
#define LENGTH_MARGIN 1.25

/* Numbers the series 1, 2, 5, 10, 20 and so on from 0. */
static double round_number(int number)
{
	static const int digits[] = { 1, 2, 5 };
	int decade = number / 3;

	return digits[number % 3] * pow(10, decade);
}

static int first_round_number_from(double value)
{
	int number = 0;

	while (round_number(number) < value)
		number++;
	return number;
}

static struct html_figure *add_tick(struct html_axis *axis, double value)
{
	struct html_tick *tick = &axis->ticks[axis->tick_count++];

	tick->value = value;
	return &tick->label;
}

/* Writes @value in the largest of the four @units that @scale reaches. */
static void label_in_units(struct html_figure *label, double value,
			   double scale, const char *const units[4])
{
	int unit = 0;

	while (unit < 3 && scale >= pow(1000, unit + 1))
		unit++;
	snprintf(label->at, sizeof(label->at), "%.15g%s",
		 value / pow(1000, unit), value ? units[unit] : "");
}

static const char *const time_units[] = { " ns", " us", " ms", " s" };

/* Ticks are at each round number if those are few, and otherwise at decades. */
static void add_log_ticks(struct html_axis *axis, int first, int last,
			  const char *const units[4])
{
	int stride = 1;

	if (last - first > MOST_STEPS) {
		first += (3 - first % 3) % 3;
		stride = 3;
	}
	while ((last - first) / stride > MOST_STEPS)
		stride += 3;
	for (int number = first; number <= last; number += stride) {
		double value = round_number(number);

		label_in_units(add_tick(axis, value), value, value, units);
	}
}

struct html_axis html_axis_of_lengths(s64 least_ns, s64 most_ns)
{
	double least = (double)MAX(least_ns, HTML_SHORTEST_NS) / LENGTH_MARGIN;
	double most = (double)MAX(most_ns, HTML_SHORTEST_NS) * LENGTH_MARGIN;
	int first = first_round_number_from(least) - 1;
	int last = MAX(first_round_number_from(most), first + 3);
	struct html_axis axis = { round_number(first), round_number(last),
				  true };

	add_log_ticks(&axis, first, last, time_units);
	return axis;
}

struct html_axis html_axis_of_counts(u64 most)
{
	static const char *const units[] = { "", " k", " M", " G" };
	int last = MAX(first_round_number_from((double)most), 3);
	struct html_axis axis = { 0, round_number(last), true };

	/* A lone cycle gets a seventh of the height, however many the others are. */
	axis.least = pow(axis.most, -1.0 / 6);
	add_log_ticks(&axis, 0, last, units);
	return axis;
}

struct html_axis html_axis_of_time(struct interval time, bool in_seconds)
{
	struct html_axis axis = { (double)time.from_ns,
				  (double)MAX(time.to_ns, time.from_ns + 1) };
	double span = axis.most - axis.least;
	double step =
		round_number(first_round_number_from(span / MOST_LINEAR_STEPS));
	double first = ceil(axis.least / step);

	for (int i = 0;
	     i <= MOST_LINEAR_STEPS && (first + i) * step <= axis.most; i++) {
		double value = (first + i) * step;

		label_in_units(add_tick(&axis, value), value,
			       in_seconds ? NSEC_PER_SEC : span / 2,
			       time_units);
	}
	return axis;
}

double html_axis_percent(const struct html_axis *axis, double value)
{
	if (value <= axis->least)
		return 0;
	if (value >= axis->most)
		return 100;
	if (axis->is_log)
		return 100 * log(value / axis->least) /
		       log(axis->most / axis->least);
	return 100 * (value - axis->least) / (axis->most - axis->least);
}

void html_axis_draw_x(struct text *out, const struct html_axis *axis)
{
	for (size_t i = 0; i < axis->tick_count; i++) {
		double x = html_axis_percent(axis, axis->ticks[i].value);
		bool is_minor = !axis->is_log && i % 2;

		text_printf(
			out,
			"<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
			"<text class=\"x%s\" x=\"%.2f%%\" y=\"100%%\" dy=\"15\">%s</text>\n",
			x, x, is_minor ? " minor" : "", x,
			axis->ticks[i].label.at);
	}
}

void html_axis_draw_y(struct text *out, const struct html_axis *axis)
{
	for (size_t i = 0; i < axis->tick_count; i++) {
		double y = 100 - html_axis_percent(axis, axis->ticks[i].value);

		text_printf(
			out,
			"<line class=\"grid\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
			"<text class=\"y\" x=\"-5\" y=\"%.2f%%\" dy=\"4\">%s</text>\n",
			y, y, y, axis->ticks[i].label.at);
	}
}
