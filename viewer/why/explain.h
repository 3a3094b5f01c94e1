/* SPDX-License-Identifier: MIT */
/* The answer to "why was my thread late?", for a cycle or any interval. */
#ifndef WHY_EXPLAIN_H
#define WHY_EXPLAIN_H

#include "viewer/why/parts.h"
#include "viewer/text/describe.h"

/* A part as it is shown.  Its children follow it, and add up to it. */
struct line {
	const struct part *part; /* NULL if it stands for several, or for none */
	char *text; /* safe to print */
	s64 ns;
	s64 usual_ns; /* in the median cycle, or NO_TIME */
	/* In the table's last digits, rounded so that they add up as printed. */
	s64 shown;
	s64 usual_shown;
	enum cause cause;
	int depth;
};

struct explanation {
	const struct cycle_scan *scan;
	const struct model *model;
	u32 task;
	struct piece time;
	const struct loop *loop; /* or NULL */
	struct cycle cycle;
	bool is_cycle;
	bool compared; /* with the median cycle */
	bool unusual;
	bool untrusted; /* a wrong clock may have made the whole cycle */
	bool by_excess; /* causes are weighed by what they added to it */

	/* What the answer is subject to: in its time if any is, else elsewhere. */
	const struct anomaly *doubt;

	struct parts parts;
	struct parts usual;
	enum cause cause;
	u32 culprit; /* or NO_TASK */
	/* From the thread to the main cause, and to a second if one matters. */
	struct chain {
		const struct part *links[MAX_PATH];
		size_t count;
	} chains[2];
	s16 idle_cpu; /* another, which the thread could have used; or NO_CPU */

	char *verdict; /* these are safe to print */
	ARRAY(struct line) lines;
	ARRAY(char *) notes;
	bool ascii;
};

/* @explanation must be all zeros, but for its member ascii. */
void explain_cycle(struct explanation *explanation,
		   const struct cycle_scan *scan, u32 task,
		   const struct cycle *cycle);
void explain_interval(struct explanation *explanation,
		      const struct cycle_scan *scan, u32 task,
		      struct piece time);
void explanation_free(struct explanation *explanation);

/* Whether a wrong clock leaves it unknown if there was a late cycle. */
static inline bool explanation_is_open(const struct explanation *explanation)
{
	return explanation->doubt && !explanation->unusual;
}

/* words.c */
/* "was ready for 45 ms behind hog", or without the time if @ns is NO_TIME. */
void text_part(struct text *text, const struct explanation *explanation,
	       const struct part *part, s64 ns);
void text_policy(struct text *text, u8 policy, u8 prio); /* "FIFO 80" */
void text_actor(struct text *text, const struct explanation *explanation,
		u32 task);

/* verdict.c, lines.c and notes.c */
void write_verdict(struct explanation *explanation);
void write_lines(struct explanation *explanation);
void write_notes(struct explanation *explanation);

/*
 * The breakdown as a table: row 0 has the titles, and the last row the sums.
 * A row's columns are added to @text, and the words that follow are returned.
 */
size_t explanation_rows(const struct explanation *explanation);
const char *text_explanation_row(struct text *text,
				 const struct explanation *explanation,
				 size_t row);

#endif
