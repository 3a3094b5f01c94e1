/* SPDX-License-Identifier: MIT */
/*
 * The sections of a report.  Whatever a log can make long is a list with a room of its
 * own, so the size of the page is at most the sum of those and of the fixed text.
 */
#ifndef HTML_PAGE_H
#define HTML_PAGE_H

#include "viewer/report/html/plots.h"
#include "viewer/report/html/worst.h"
#include "viewer/run/run_text.h"

#define HTML_CARDS_BYTES 200000
#define HTML_TABLE_BYTES 80000
#define HTML_THREADS_BYTES 620000
#define HTML_WORST_BYTES 880000
#define HTML_MACHINE_BYTES 48000
#define HTML_LOGS_BYTES 30000
/* The style, the headings, the glossary, and sentences that are each cut to size. */
#define HTML_FIXED_BYTES 80000

_Static_assert(HTML_CARDS_BYTES + HTML_TABLE_BYTES + HTML_THREADS_BYTES +
			       HTML_WORST_BYTES + HTML_MACHINE_BYTES +
			       HTML_LOGS_BYTES + HTML_FIXED_BYTES <
		       2000000,
	       "a report stays under 2 MB");

struct html_page {
	struct text out;
	struct whole_run run;
	bool is_redacted;
	ARRAY(struct html_cycles) cycles; /* by the thread's number */
	struct html_coverage coverage;
	struct html_worst worst;
	ARRAY(u64) began_ns; /* each part's CLOCK_REALTIME, or 0 */
	size_t plotted; /* this many of the first threads have a section */
};

extern const char html_style[];

/* Writes the whole of page->out, once the run has been read. */
void html_write_page(struct html_page *page);

/* What goes before the length of a cycle that may have been longer. */
static inline const char *html_at_least(const struct cycle_place *place)
{
	return html_cycle_is_cut(&place->cycle) ? "≥ " : "";
}

/* Among several logs, one without cycles may be of a program that had died. */
static inline bool html_part_lacks_cycles(const struct whole_run *run,
					  const struct run_part *part)
{
	return run->parts.count > 1 && part->is_selected && !part->cycles;
}

/* summary.c */
void html_write_title(struct html_page *page);
void html_write_summary(struct html_page *page);
/* A word and a sign, since colour alone would not do. */
const char *html_badge(enum lateness lateness);

/* cards.c.  Returns how many threads have one. */
size_t html_write_cards(struct html_page *page);

/* threads.c.  The table links to the sections, so those are made first. */
void html_write_threads(struct html_page *page, struct text *out);
void html_write_thread_table(struct html_page *page);
struct html_plot html_plot_of(const struct html_page *page,
			      const struct run_thread *thread,
			      enum cycle_measure measure);
/* Its name, its priority and its verdict. */
void html_write_thread_heading(struct text *out,
			       const struct run_thread *thread);

/* causes.c.  "masked: netmgr, in badcard_poll_fifo" */
void html_write_cause(struct text *out, const struct tail_group *group);
/* "3.10 ms", and of what, if that is not the measure that the user chose. */
void html_write_group_worst(struct text *out, const struct whole_run *run,
			    const struct tail_group *group);
void html_write_tail(struct text *out, const struct html_page *page,
		     const struct run_thread *thread);
void html_write_stages(struct text *out, const struct run_thread *thread);

/* machine.c */
void html_write_machines(struct html_page *page);
void html_write_logs(struct html_page *page);
/* One line: how long the run was, and where and when it was recorded. */
void html_write_provenance(struct html_page *page);

#endif
