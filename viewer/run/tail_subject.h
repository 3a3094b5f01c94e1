/* SPDX-License-Identifier: MIT */
/* What an answer blames, in words that have no tid and no address. */
#ifndef RUN_TAIL_SUBJECT_H
#define RUN_TAIL_SUBJECT_H

#include "viewer/text/why/answer.h"

/* Each text may be empty, and is safe to print. */
struct tail_subject {
	struct text who; /* the culprit */
	struct text source; /* an interrupt or a signal */
	struct text
		code; /* a function with its module, a system call or a span */
	struct text caller; /* the program's function, if @code is the kernel's */
	struct text function;
	struct text victim; /* a third task, which the thread waited for */
	u8 prio; /* the culprit's, if that let it run instead; else UNKNOWN_8 */
	u8 policy;
	bool is_own; /* the thread itself is the culprit */
	bool is_sampled; /* @code is of one moment of the delay */
	bool is_inferred;
	bool is_inversion;
	bool has_others; /* other tasks or interrupts had much of the same delay */
};

struct tail_subject tail_subject_of(const struct answer *answer);
/* Returns "irq/41-eth0 (FIFO 90)", which the caller frees. */
char *tail_subject_words(struct tail_subject *subject);
void tail_subject_free(struct tail_subject *subject);

#endif
