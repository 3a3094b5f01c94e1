// SPDX-License-Identifier: MIT
#include "viewer/report/html/plots.h"

#include "viewer/report/html/axis.h"

/* A path cannot take percentages, so it has whole units of a square of this side. */
#define PATH_UNITS 2000

struct html_mark_style {
	const char *class;
	const char *words;
};

static const struct html_mark_style cycle_styles[HTML_KINDS] = {
	[HTML_ON_TIME] = { "usual", "not late" },
	[HTML_UNFINISHED] = { "unfinished", "seen only in part" },
	[HTML_LATE] = { "late", "late" },
};

static const struct html_mark_style gap_styles[HTML_GAP_KINDS] = {
	[HTML_UNRECORDED] = { "unrecorded", "not recorded" },
	[HTML_LOST] = { "lost", "events lost" },
	[HTML_CLOCK_IN_DOUBT] = { "clock", "clock in doubt" },
	[HTML_CUT] = { "cut", "log cut short" },
	[HTML_NEW_BOOT] = { "boot", "another boot" },
};

struct html_axes {
	struct html_axis x;
	struct html_axis y;
};

static double x_of(const struct html_axes *axes, s64 ns)
{
	return html_axis_percent(&axes->x, (double)ns);
}

static double y_of(const struct html_axes *axes, double value)
{
	return 100 - html_axis_percent(&axes->y, value);
}

static double y_of_length(const struct html_axes *axes, s64 ns)
{
	return y_of(axes, (double)MAX(ns, HTML_SHORTEST_NS));
}

void html_plot_patterns(struct text *out)
{
	static const struct {
		const char *id;
		const char *path;
	} patterns[] = {
		{ "unrecorded", "M0 8L8 0" },
		{ "lost", "M0 8L8 0M0 0L8 8" },
		{ "clock", "M0 4H4" },
	};

	text_add(out, "<svg class=\"patterns\" aria-hidden=\"true\"><defs>");
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		text_printf(
			out,
			"<pattern id=\"%s\" width=\"8\" height=\"8\" patternUnits=\"userSpaceOnUse\">"
			"<rect width=\"8\" height=\"8\"/><path d=\"%s\"/></pattern>",
			patterns[i].id, patterns[i].path);
	text_add(out, "</defs></svg>\n");
}

/* It has room for the limit, so that the margin can be seen. */
static struct html_axis length_axis(const struct html_plot *plot)
{
	s64 least_ns = plot->limit_ns ?: INT64_MAX, most_ns = plot->limit_ns;

	for (int kind = 0; kind < HTML_KINDS; kind++)
		array_for_each(cell, &plot->cycles->series[kind].cells) {
			const struct html_extremes *lengths =
				&cell->lengths[plot->measure];

			least_ns = MIN(least_ns, lengths->least_ns);
			most_ns = MAX(most_ns, lengths->most_ns);
		}
	return html_axis_of_lengths(least_ns, most_ns);
}

/* Leaves the caption open. */
static void begin_figure(struct text *out, const struct html_plot *plot,
			 const char *class, const char *title)
{
	text_printf(out, "<figure class=\"plot %s\"><figcaption><b>%s</b> %s",
		    class, html_measure_name(plot->measure), title);
}

static void begin_plot(struct text *out)
{
	text_add(out, "</figcaption>\n<svg>\n");
}

static void end_plot(struct text *out, const char *x_title, const char *rest)
{
	text_printf(out, "</svg><p>%s%s</p></figure>\n", x_title, rest);
}

static void draw_axes(struct text *out, const struct html_axes *axes)
{
	html_axis_draw_x(out, &axes->x);
	html_axis_draw_y(out, &axes->y);
	text_add(out,
		 "<rect class=\"frame\" width=\"100%\" height=\"100%\"/>\n");
}

static bool is_in_plot(const struct html_plot *plot,
		       const struct html_cell *cell)
{
	return cell->time.to_ns >= plot->coverage->time.from_ns &&
	       cell->time.from_ns <= plot->coverage->time.to_ns;
}

/* A gap has a width and an outline, however brief it was. */
static void draw_gaps(struct text *out, const struct html_plot *plot,
		      const struct html_axes *axes, enum html_gap_kind kind)
{
	array_for_each(cell, &plot->coverage->gaps[kind].cells) {
		double x = x_of(axes, cell->time.from_ns);

		if (!is_in_plot(plot, cell))
			continue;
		text_printf(
			out,
			"<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"><title>%s",
			gap_styles[kind].class, x,
			MAX(x_of(axes, cell->time.to_ns) - x, 0.01),
			gap_styles[kind].words);
		if (cell->count > 1)
			text_printf(out, ", %s times", html_count(cell->count));
		text_printf(out, ": %s", html_seconds(cell->time.from_ns));
		if (interval_ns(cell->time))
			text_printf(out, " to %s",
				    html_seconds(cell->time.to_ns));
		text_add(out, "</title></rect>\n");
	}
}

/* Each cell is a box around its cycles, which for one cycle is a dot. */
static void draw_boxes(struct text *out, const struct html_plot *plot,
		       const struct html_axes *axes, enum html_cycle_kind kind)
{
	const double scale = PATH_UNITS / 100.0;

	text_printf(
		out,
		"<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\"><path class=\"%s\" d=\"",
		PATH_UNITS, PATH_UNITS, cycle_styles[kind].class);
	array_for_each(cell, &plot->cycles->series[kind].cells) {
		const struct html_extremes *lengths =
			&cell->lengths[plot->measure];
		double x = scale * x_of(axes, cell->time.from_ns);

		text_printf(out, "M%.0f %.0fH%.0fV%.0fH%.0fz", x,
			    scale * y_of_length(axes, lengths->most_ns),
			    scale * x_of(axes, cell->time.to_ns) + 1,
			    scale * y_of_length(axes, lengths->least_ns), x);
	}
	text_add(out, "\"/></svg>\n");
}

static void draw_marks(struct text *out, const struct html_plot *plot,
		       const struct html_axes *axes, enum html_cycle_kind kind)
{
	array_for_each(cell, &plot->cycles->series[kind].cells) {
		const struct html_extremes *lengths =
			&cell->lengths[plot->measure];

		text_printf(
			out,
			"<circle class=\"%s\" cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"4\"><title>%s %s%s %s at %s</title></circle>\n",
			cycle_styles[kind].class,
			x_of(axes, lengths->most_at_ns),
			y_of_length(axes, lengths->most_ns),
			html_count(cell->count), cycle_styles[kind].words,
			cell->count > 1 ? ", the longest" : ":",
			html_duration(lengths->most_ns),
			html_seconds(lengths->most_at_ns));
	}
}

static bool has_level(const struct html_axes *axes, s64 ns)
{
	return (double)ns > axes->y.least && (double)ns < axes->y.most;
}

static void draw_level(struct text *out, const struct html_axes *axes,
		       const char *name, s64 ns)
{
	double y = y_of(axes, (double)ns);

	if (has_level(axes, ns))
		text_printf(
			out,
			"<line class=\"%s\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>\n",
			name, y, y);
}

/* A line is named above the plot, where its words cover no cycle. */
static void name_level(struct text *out, const struct html_axes *axes,
		       const char *name, s64 ns)
{
	if (has_level(axes, ns))
		text_printf(
			out,
			" <span><svg><line class=\"%s\" x2=\"24\" y1=\"5\" y2=\"5\"/></svg> %s %s</span>",
			name, name, html_duration(ns));
}

void html_plot_over_time(struct text *out, const struct html_plot *plot)
{
	struct html_axes axes = { html_axis_of_time(plot->coverage->time, true),
				  length_axis(plot) };

	begin_figure(out, plot, "over-time", "of each cycle, on a log scale");
	name_level(out, &axes, "limit", plot->limit_ns);
	name_level(out, &axes, "period", plot->period_ns);
	begin_plot(out);
	for (int kind = 0; kind < HTML_GAP_KINDS; kind++)
		draw_gaps(out, plot, &axes, kind);
	draw_axes(out, &axes);
	draw_boxes(out, plot, &axes, HTML_ON_TIME);
	draw_level(out, &axes, "limit", plot->limit_ns);
	draw_level(out, &axes, "period", plot->period_ns);
	for (int kind = HTML_UNFINISHED; kind < HTML_KINDS; kind++) {
		draw_boxes(out, plot, &axes, kind);
		draw_marks(out, plot, &axes, kind);
	}
	end_plot(out, "time since the recording began", "");
}

static void draw_bin(struct text *out, const struct html_axes *axes,
		     unsigned int number, const struct html_bin *bin)
{
	double from_ns = html_bin_ns(number), to_ns = html_bin_ns(number + 1);
	double x = html_axis_percent(&axes->x, from_ns);
	double width = html_axis_percent(&axes->x, to_ns) - x;
	const u64 counts[] = { bin->count, bin->late };

	text_printf(out, "<g><title>%s to %s: %s",
		    from_ns > HTML_SHORTEST_NS ? html_duration((s64)from_ns) :
						 "0",
		    html_duration((s64)to_ns), html_count(bin->count));
	if (bin->late)
		text_printf(out, ", %s late", html_count(bin->late));
	text_add(out, "</title>");
	for (int is_late = 0; is_late < 2 && counts[is_late]; is_late++) {
		double y = y_of(axes, (double)counts[is_late]);

		text_printf(
			out,
			"<rect class=\"%s\" x=\"%.2f%%\" y=\"%.1f%%\" width=\"%.2f%%\" height=\"%.1f%%\"/>",
			is_late ? "late" : "usual", x, y, width, 100 - y);
		if (is_late)
			text_printf(
				out,
				"<circle class=\"late\" cx=\"%.2f%%\" cy=\"%.1f%%\" r=\"3.5\"/>",
				x + width / 2, y);
	}
	text_add(out, "</g>\n");
}

static void draw_limit(struct text *out, const struct html_axes *axes, s64 ns)
{
	double x = x_of(axes, ns);

	text_printf(
		out,
		"<line class=\"limit\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
		"<text class=\"tag %s\" x=\"%.2f%%\" dx=\"%d\" y=\"13\">limit %s</text>\n",
		x, x, x > 60 ? "end" : "start", x, x > 60 ? -4 : 4,
		html_duration(ns));
}

void html_plot_histogram(struct text *out, const struct html_plot *plot)
{
	const struct html_bins *bins = &plot->cycles->bins[plot->measure];
	struct html_axes axes = { length_axis(plot) };
	u64 most = 0;

	array_for_each(bin, &bins->all)
		most = MAX(most, bin->count);
	axes.y = html_axis_of_counts(most);
	begin_figure(out, plot, "histogram",
		     "histogram: cycles, on a log scale");
	begin_plot(out);
	draw_axes(out, &axes);
	for (size_t i = 0; i < bins->all.count; i++)
		if (bins->all.at[i].count)
			draw_bin(out, &axes, bins->first + i, &bins->all.at[i]);
	if (plot->limit_ns)
		draw_limit(out, &axes, plot->limit_ns);
	end_plot(out, html_measure_name(plot->measure), ", on a log scale");
}

static void add_key(struct text *out, const struct html_mark_style *style,
		    const char *shape)
{
	text_printf(out, "<li><svg><%s class=\"%s\"/></svg>%s</li>", shape,
		    style->class, style->words);
}

static bool has_gap(const struct html_plot *plot, enum html_gap_kind kind)
{
	array_for_each(cell, &plot->coverage->gaps[kind].cells)
		if (is_in_plot(plot, cell))
			return true;
	return false;
}

void html_plot_legend(struct text *out, const struct html_plot *plot)
{
	text_add(out, "<ul class=\"legend\">");
	for (int kind = 0; kind < HTML_KINDS; kind++)
		if (plot->cycles->series[kind].cells.count)
			add_key(out, &cycle_styles[kind],
				kind == HTML_ON_TIME ?
					"rect y=\"5\" width=\"16\" height=\"3\"" :
					"circle cx=\"8\" cy=\"7\" r=\"4\"");
	for (int kind = 0; kind < HTML_GAP_KINDS; kind++)
		if (has_gap(plot, kind))
			add_key(out, &gap_styles[kind],
				kind < HTML_CUT ?
					"rect width=\"16\" height=\"14\"" :
					"line x1=\"8\" x2=\"8\" y2=\"14\"");
	text_add(out, "</ul>\n");
}
