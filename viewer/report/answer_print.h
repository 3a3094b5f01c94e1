/* SPDX-License-Identifier: MIT */
/* Prints one explained cycle or interval, as text or as JSON. */
#ifndef REPORT_ANSWER_PRINT_H
#define REPORT_ANSWER_PRINT_H

#include "viewer/text/json.h"
#include "viewer/text/why/answer.h"

/* Advice and notes that the @first answer has are not repeated, unless it is that one. */
void text_answer(struct text *out, const struct answer *answer,
		 const struct answer *first);
/* The members of an object, without its braces. */
void json_answer(struct text *out, const struct explanation *explanation,
		 struct symbols *symbols);
/* The task's tid and its name at @ns; null for NO_TASK. */
void json_task(struct text *out, const char *key, const struct model *model,
	       u32 task, s64 ns);

#endif
