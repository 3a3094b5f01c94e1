/* SPDX-License-Identifier: MIT */
/* What `rtview why` says of one cycle, as markup, with its timeline and its stacks. */
#ifndef HTML_EXPLAINED_H
#define HTML_EXPLAINED_H

#include "viewer/report/html/worst.h"
#include "viewer/text/why/answer.h"

/* Unless the report is redacted, the two explanations are one. */
struct html_sources {
	const struct explanation *original; /* only its numbers may be shown */
	struct symbols *original_symbols;
	const struct explanation *shown;
	struct symbols *symbols; /* of the shown one's log */
	bool agree; /* on the verdict, the cause and the culprit */
};

/* Fills in the markup of @explained. */
void html_explained_write(struct html_explained *explained,
			  const struct run_options *options,
			  const struct html_sources *sources);

/* stacks.c: the stacks that the verdict rests on, in about @bytes. */
void html_stacks_write(struct text *out, const struct answer *answer,
		       size_t bytes);

#endif
