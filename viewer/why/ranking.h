/* SPDX-License-Identifier: MIT */
/* Which thread and which cycle to explain first, for the report and for the screen. */
#ifndef WHY_RANKING_H
#define WHY_RANKING_H

#include "viewer/why/explain.h"

struct ranked {
	u32 task;
	const struct loop *loop;
	bool is_urgent; /* a real-time thread, or one that such a thread starved */
	bool is_blamed; /* it has a part in another thread's lateness */
	bool explained; /* so the rest is known */
	enum cause cause;
	u32 culprit;
};

struct ranking {
	ARRAY(struct ranked) threads; /* the first to be explained comes first */
	bool has_urgent;
	u32 overran; /* a normal thread that is left out, but overran its period; or NO_TASK */
	/* The first thread's cycle that a snapshot was taken for, or NULL. */
	const struct cycle *triggered;
};

/*
 * Ranks the threads that @tasks has, by their ids.  Without it, the urgent ones are
 * ranked, or else all of the user's.  The caller frees ranking->threads.at.
 */
void ranking_make(struct ranking *ranking, const struct cycle_scan *scan,
		  const bool *tasks);
void ranking_take_cause(struct ranked *thread,
			const struct explanation *explanation);
/* Puts first the thread that a snapshot was taken for, if the log is one. */
void ranking_begin_at_trigger(struct ranking *ranking,
			      const struct cycle_scan *scan);

#endif
