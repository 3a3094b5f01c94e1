/* SPDX-License-Identifier: MIT */
/* Words for the facts that say how the scheduler was set. */
#ifndef TEXT_SCHEDULER_H
#define TEXT_SCHEDULER_H

#include "lib/log/scheduler_facts.h"
#include "viewer/text/text.h"

/* "950 ms of every 1.00 s"; false if the two are unknown. */
bool text_rt_limit(struct text *text, struct rt_limit limit);

/* Adds a line that begins with @label for each setting that is known. */
void text_scheduler(struct text *text, const struct log_fact *facts,
		    const char *label);

#endif
