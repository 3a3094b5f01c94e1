/* SPDX-License-Identifier: MIT */
/* An explanation in English: a verdict, a table of its parts, and notes. */
#ifndef TEXT_WHY_ANSWER_H
#define TEXT_WHY_ANSWER_H

#include "viewer/text/describe.h"
#include "viewer/why/explain.h"

/* A part as it is shown.  Its children follow it, and add up to it. */
struct answer_line {
	const struct part *part; /* NULL if it stands for several, or for none */
	char *text;
	s64 ns;
	s64 usual_ns; /* in the median cycle, or NO_TIME */
	/* In the table's last digits, rounded so that they add up as printed. */
	s64 shown;
	s64 usual_shown;
	enum cause cause;
	int depth;
};

/* Something to change.  advice.def has the ids. */
struct answer_advice {
	const char *id;
	char *text;
	char *command; /* for a shell; or NULL */
	const char *call; /* in C; or NULL */
};

/* All of its text is safe to print.  One that is all zeros may be freed. */
struct answer {
	const struct explanation *explanation;
	struct symbols *symbols;
	bool ascii;

	char *verdict;
	ARRAY(struct answer_line) lines;
	ARRAY(struct answer_advice) advice; /* best first */
	ARRAY(char *) notes;
};

/* @explanation must outlast the answer. */
void answer_write(struct answer *answer, const struct explanation *explanation,
		  struct symbols *symbols, bool ascii);
void answer_free(struct answer *answer);

/*
 * The lines as a table: row 0 has the titles, and the last row the sums.  A
 * row's columns are added to @text, and the words that follow are returned.
 */
size_t answer_rows(const struct answer *answer);
const char *text_answer_row(struct text *text, const struct answer *answer,
			    size_t row);

bool answer_has_advice(const struct answer *answer,
		       const struct answer_advice *advice);

/* Whether both are surely late, and have the same cause, culprit and code. */
bool answers_are_alike(const struct explanation *a, const struct explanation *b,
		       struct symbols *symbols);

/* The finding at the end of the main chain; NULL if nothing can be blamed. */
const struct finding *blamed_finding(const struct explanation *explanation);
/* The reason's tag in lower case. */
void text_reason_name(struct text *text, enum reason reason);
const char *cause_name(enum cause cause);
/* What follows "cannot tell, since ".  DOUBT_RESPONSE has no such words. */
const char *loop_doubt_words(enum loop_doubt doubt);

#endif
