/* SPDX-License-Identifier: MIT */
/* The state that a switch leaves a task in, as each kernel and tool spells it. */
#ifndef FTRACE_STATES_H
#define FTRACE_STATES_H

#include "lib/ftrace/translator.h"

/* STATE_*, or UNKNOWN_8. */
u8 ftrace_state_of_field(const struct ftrace_field *field,
			 struct kernel_traits *traits);
u8 ftrace_state_of_letters(const char *letters, struct kernel_traits *traits);

#endif
