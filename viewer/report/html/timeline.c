// SPDX-License-Identifier: MIT
#include "viewer/report/html/timeline.h"

#include "viewer/report/html/axis.h"
#include "viewer/report/html/lanes.h"
#include "viewer/text/describe.h"

/* One lane always fits in this. */
#define LANES_BYTES 36000
/* A narrower bar has no room for a word, even on a wide screen. */
#define LABELLED_PERCENT 4

static const struct {
	const char *class;
	const char *words;
} states[HTML_STATES] = {
	[HTML_ABSENT] = { "absent", "does not exist" },
	[HTML_RUNNING] = { "running", "running" },
	[HTML_OTHER_TASK] = { "other", "running another task" },
	[HTML_FAULT] = { "fault", "stalled on memory" },
	[HTML_READY] = { "ready", "ready, without a CPU" },
	[HTML_INTERRUPT] = { "interrupt", "interrupt" },
	[HTML_ASLEEP] = { "asleep", "waiting" },
	[HTML_IO] = { "io", "waiting for I/O" },
	[HTML_STOPPED] = { "io", "stopped" },
	[HTML_IDLE] = { "idle", "idle" },
	[HTML_UNKNOWN] = { "unknown", "unknown" },
};

struct html_drawing {
	struct text *out;
	const struct html_timeline *timeline;
	const struct model *model;
	struct html_axis axis; /* from the release */
	bool has_state[HTML_STATES];
	bool has_mixed_bar;
};

static double percent_of(const struct html_drawing *drawing, s64 ns)
{
	return html_axis_percent(
		&drawing->axis,
		(double)(ns - drawing->timeline->cycle->from_ns));
}

/* Leaves the tag open, and returns the bar's width. */
static double begin_bar(struct html_drawing *drawing, const char *class,
			const char *more, struct interval time)
{
	double left = percent_of(drawing, time.from_ns);
	double width = percent_of(drawing, time.to_ns) - left;

	text_printf(drawing->out,
		    "<i class=\"%s%s\" style=\"left:%.2f%%;width:%.2f%%\"",
		    class, more, left, width);
	return width;
}

static void text_bar(struct text *text, const struct model *model,
		     const struct html_lane *lane, const struct html_bar *bar)
{
	bool of_cpu = lane->task == NO_TASK;

	if (of_cpu && bar->state == HTML_INTERRUPT && bar->who != NO_LABEL) {
		text_add(text, "interrupt: ");
		text_label(text, model, bar->who);
	} else if (of_cpu && (bar->state == HTML_RUNNING ||
			      bar->state == HTML_OTHER_TASK)) {
		text_task(text, model, bar->who, bar->time.from_ns);
	} else if (!of_cpu && bar->who != (u32)NO_CPU) {
		text_printf(text, "%s, CPU %u",
			    bar->state == HTML_READY ? "ready" :
						       states[bar->state].words,
			    bar->who);
	} else {
		text_add(text, states[bar->state].words);
	}
}

/* Time that is unknown shows, however small a part of the bar it is. */
static void draw_mixed_bar(struct html_drawing *drawing,
			   const struct html_bar *bar)
{
	enum html_state state = bar->ns[HTML_UNKNOWN] ? HTML_UNKNOWN :
							bar->state;

	drawing->has_state[state] = drawing->has_mixed_bar = true;
	begin_bar(drawing, states[state].class, " mixed", bar->time);
	text_printf(drawing->out, " title=\"%s changes in %s; %s: %s\"></i>",
		    html_count(bar->changes),
		    html_duration(interval_ns(bar->time)), states[state].words,
		    html_duration(bar->ns[state]));
}

static void draw_bar(struct html_drawing *drawing, const struct html_lane *lane,
		     const struct html_bar *bar)
{
	struct html_name words = html_escaped_output(html_escape_name, text_bar,
						     drawing->model, lane, bar);
	double width =
		begin_bar(drawing, states[bar->state].class, "", bar->time);

	drawing->has_state[bar->state] = true;
	text_printf(drawing->out, " title=\"%s: %s\">%s</i>", words.at,
		    html_duration(interval_ns(bar->time)),
		    width < LABELLED_PERCENT ? "" : words.at);
}

static void draw_lane(struct html_drawing *drawing,
		      const struct html_lane *lane)
{
	struct text *out = drawing->out;

	if (lane->task == NO_TASK)
		text_printf(out, "<div class=\"lane\"><b>CPU %d</b><div>",
			    lane->cpu);
	else
		text_printf(out, "<div class=\"lane\"><b>%s</b><div>",
			    html_name_of(text_task, drawing->model, lane->task,
					 drawing->timeline->cycle->to_ns));
	for (size_t i = 0; i < lane->count; i++)
		if (lane->bars[i].changes)
			draw_mixed_bar(drawing, &lane->bars[i]);
		else if (lane->bars[i].state != HTML_ABSENT)
			draw_bar(drawing, lane, &lane->bars[i]);
	text_add(out, "</div></div>\n");
}

static void draw_span(struct html_drawing *drawing, const char *class,
		      const char *name, struct interval time)
{
	bool runs_on = percent_of(drawing, time.to_ns) >= 100;

	text_printf(drawing->out,
		    "<div class=\"lane span\"><b>%s <span>%s</span></b><div>",
		    name, html_duration(interval_ns(time)));
	begin_bar(drawing, class, runs_on ? " open" : "", time);
	text_add(drawing->out, "></i></div></div>\n");
}

static void draw_spans(struct html_drawing *drawing)
{
	const struct html_timeline *timeline = drawing->timeline;
	const struct cycle *cycle = timeline->cycle;
	const struct part *cause = timeline->cause;

	draw_span(drawing, "measure", "response",
		  (struct interval){ cycle->from_ns, cycle->to_ns });
	if (timeline->has_latency)
		draw_span(drawing, "measure", "latency",
			  (struct interval){ cycle->from_ns,
					     cycle->started_ns });
	if (cause)
		draw_span(drawing, "delay",
			  interval_ns(cause->longest) < cause->ns ?
				  "cause at its longest" :
				  "main cause",
			  cause->longest);
}

static void draw_axis(struct html_drawing *drawing)
{
	s64 limit_ns = drawing->timeline->limit_ns;
	double x = html_axis_percent(&drawing->axis, (double)limit_ns);

	text_add(drawing->out, "<svg aria-hidden=\"true\">");
	html_axis_draw_x(drawing->out, &drawing->axis);
	if (limit_ns && x < 100)
		text_printf(
			drawing->out,
			"<line class=\"limit\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
			"<text class=\"x\" x=\"%.2f%%\" y=\"-4\">limit %s</text>",
			x, x, x, html_duration(limit_ns));
	text_add(drawing->out, "</svg>\n");
}

static void draw_legend(const struct html_drawing *drawing)
{
	text_add(drawing->out, "<ul class=\"legend\">");
	for (int state = HTML_RUNNING; state < HTML_STATES; state++)
		if (drawing->has_state[state])
			text_printf(drawing->out,
				    "<li><i class=\"%s\"></i>%s</li>",
				    states[state].class, states[state].words);
	if (drawing->has_mixed_bar)
		text_add(
			drawing->out,
			"<li><i class=\"running mixed\"></i>many changes, shown as the longest state</li>");
	text_add(drawing->out, "</ul>\n");
}

void html_timeline_draw(struct text *out, const struct html_timeline *timeline)
{
	struct html_lanes *lanes = html_lanes_read(timeline->explanation);
	s64 release_ns = timeline->cycle->from_ns;
	struct interval time = { lanes->time.from_ns - release_ns,
				 lanes->time.to_ns - release_ns };
	struct html_drawing drawing = { out, timeline,
					timeline->explanation->model,
					html_axis_of_time(time, false) };
	bool lacks_lanes = lanes->lacks_lanes;
	struct html_room room;

	text_add(out, "<figure class=\"timeline\"><div class=\"lanes\">\n");
	draw_spans(&drawing);
	room = html_room_of(out, LANES_BYTES);
	for (size_t i = 0; i < lanes->count; i++) {
		draw_lane(&drawing, &lanes->all[i]);
		lacks_lanes |= !html_room_keep(&room);
	}
	draw_axis(&drawing);
	text_add(out, "</div><p>time since the release</p>");
	draw_legend(&drawing);
	html_paragraph(
		out, "small",
		lacks_lanes ?
			"More tasks or CPUs had a part in this cycle than are drawn." :
			"");
	html_paragraph(
		out, "small",
		model_infers_any(drawing.model) ?
			"The log omits some events, so some of these states are inferred." :
			"");
	text_add(out, "</figure>\n");
	free(lanes);
}
