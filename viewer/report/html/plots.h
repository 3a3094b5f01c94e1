/* SPDX-License-Identifier: MIT */
/* A thread's latencies or responses as two plots: over time, and as a histogram. */
#ifndef HTML_PLOTS_H
#define HTML_PLOTS_H

#include "viewer/report/html/coverage.h"
#include "viewer/report/html/markup.h"

struct html_plot {
	const struct html_cycles *cycles; /* at least one */
	const struct html_coverage *coverage;
	enum cycle_measure measure;
	s64 limit_ns; /* or 0 */
	s64 period_ns; /* or 0 */
};

/* The hatchings that the plots refer to.  A page has them once. */
void html_plot_patterns(struct text *out);
void html_plot_over_time(struct text *out, const struct html_plot *plot);
void html_plot_histogram(struct text *out, const struct html_plot *plot);
/* Names each kind of mark that the plots of these cycles have. */
void html_plot_legend(struct text *out, const struct html_plot *plot);

static inline const char *html_measure_name(enum cycle_measure measure)
{
	return measure == BY_LATENCY ? "latency" : "response";
}

#endif
