/* SPDX-License-Identifier: MIT */
/* The state that a switch leaves a task in, as each kernel and tool spells it. */
#ifndef FTRACE_STATES_H
#define FTRACE_STATES_H

#include "lib/ftrace/translator.h"

/* These return STATE_*, or UNKNOWN_8.  @field is the prev_state of @prev. */
u8 ftrace_state_of_switch(struct translator *translator,
			  const struct ftrace_field *field, u32 prev);
u8 ftrace_state_of_letters(const char *letters, struct kernel_traits *traits);

/*
 * Some kernels misreport states, which only the whole trace may show.  Call this
 * for each run once the last event has been taken.  It changes @run's records.
 */
void ftrace_states_correct(struct translator *translator,
			   const struct origin *origin, const struct run *run);

#endif
