/* SPDX-License-Identifier: MIT */
/* What a system call, with its arguments, says a thread is waiting for. */
#ifndef CYCLES_CALLS_H
#define CYCLES_CALLS_H

#include "lib/model/event.h"

enum call_kind {
	CALL_UNSEEN, /* the log does not say which call, if any */
	CALL_OTHER,
	CALL_DESCRIPTOR, /* its first argument is a file descriptor */
	CALL_SLEEP_UNTIL,
	CALL_SLEEP_FOR,
	CALL_SIGNAL_WAIT,
	CALL_YIELD,
	CALL_FUTEX, /* a condition variable, a semaphore, a join */
	CALL_MUTEX,
	CALL_PI_MUTEX,
	CALL_FILE_LOCK,
};

#define CALL_ARGS 3
/* The third argument, where a log has only two. */
#define NO_ARG (UINT64_MAX - 1)

struct call {
	u64 object; /* the descriptor or the futex's address, else 0 */
	u32 number; /* a CALL() */
	enum call_kind kind;
};

/* The first two arguments are 0 if they were not recorded. */
struct call call_classify(u32 number, const u64 args[CALL_ARGS]);

/* Equal for the sleeps that one place in a program makes; 0 if unseen. */
u64 call_signature(const struct call *call);

static inline bool call_is_lock(const struct call *call)
{
	return call->kind == CALL_MUTEX || call->kind == CALL_PI_MUTEX ||
	       call->kind == CALL_FILE_LOCK;
}

static inline bool call_is_sleep(const struct call *call)
{
	return call->kind == CALL_SLEEP_UNTIL || call->kind == CALL_SLEEP_FOR;
}

#endif
