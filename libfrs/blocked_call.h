/* SPDX-License-Identifier: MIT */
/*
 * The signal that stops an activity also breaks into a system call in which it
 * is blocked.  Its handler finishes that call, so that a sleep is not cut short,
 * and so that the activity is known not to have run until the call is done.
 */
#ifndef LIBFRS_BLOCKED_CALL_H
#define LIBFRS_BLOCKED_CALL_H

#include <sys/types.h>
#include <ucontext.h>

#include "lib/base/base.h"

#pragma GCC visibility push(hidden)

#define SYSCALL_ARGS 6

struct blocked_call {
	bool is_known;
	long number;
	unsigned long args[SYSCALL_ARGS];
	unsigned long stack;
	unsigned long next_instruction;
};

/* Just before the signal: the handler cannot find the call's number by itself. */
void blocked_call_find(pid_t tid, struct blocked_call *call);
/* In the handler.  Does nothing unless @context was interrupted in @call. */
void blocked_call_finish(const struct blocked_call *call, ucontext_t *context);

#pragma GCC visibility pop

#endif
