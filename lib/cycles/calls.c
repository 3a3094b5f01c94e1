// SPDX-License-Identifier: MIT
#include "lib/cycles/calls.h"

#include <fnmatch.h>
#include <linux/futex.h>
#include <time.h>

#include "lib/model/syscalls.h"

#define ABIS 4
#define CALLS_PER_ABI 512
/* The futex word of a contended mutex, and of a contended rwlock, in glibc. */
#define CONTENDED_MUTEX 2
#define CONTENDED_RWLOCK 3

static const struct {
	const char *names;
	enum call_kind kind;
} patterns[] = {
	{ "clock_nanosleep*", CALL_SLEEP_UNTIL },
	{ "nanosleep", CALL_SLEEP_FOR },
	{ "futex?(_time64)", CALL_FUTEX },
	{ "@(pause|*sigsuspend|rt_sigtimedwait*)", CALL_SIGNAL_WAIT },
	{ "sched_yield", CALL_YIELD },
	{ "@(flock|fcntl*)", CALL_FILE_LOCK },
	{ "?(p)@(read|write)?(v|v2|64)", CALL_DESCRIPTOR },
	{ "@(recv*|send*|accept*|connect|ioctl|epoll_*wait*|f*sync|mq_timed*)",
	  CALL_DESCRIPTOR },
};

static enum call_kind kind_by_name(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i].names, name, FNM_EXTMATCH))
			return patterns[i].kind;
	return CALL_OTHER;
}

static enum call_kind kind_by_number(u32 number)
{
	static u8 known[ABIS][CALLS_PER_ABI];
	u8 *kind;

	number = syscall_in_table(number);
	if (CALL_ABI(number) >= ABIS || CALL_NR(number) >= CALLS_PER_ABI)
		return CALL_OTHER;
	kind = &known[CALL_ABI(number)][CALL_NR(number)];
	if (*kind == CALL_UNSEEN)
		*kind = kind_by_name(syscall_name(number));
	return *kind;
}

/* A robust mutex's word is its holder's tid, and musl's is EBUSY, with this flag. */
static bool is_mutex_word(u32 value)
{
	return value == CONTENDED_MUTEX ||
	       (value & FUTEX_WAITERS && value & FUTEX_TID_MASK &&
		value != UINT32_MAX);
}

/* Barriers, semaphores and atomics use the same operations, with other values. */
static enum call_kind futex_kind(const u64 args[CALL_ARGS])
{
	u32 value = args[2];

	switch (args[1] & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
		return args[2] == NO_ARG || is_mutex_word(value) ? CALL_MUTEX :
								   CALL_FUTEX;
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return CALL_PI_MUTEX;
	case FUTEX_WAIT_BITSET:
		return value == CONTENDED_MUTEX || value == CONTENDED_RWLOCK ?
			       CALL_MUTEX :
			       CALL_FUTEX;
	default:
		return CALL_FUTEX;
	}
}

struct call call_classify(u32 number, const u64 args[CALL_ARGS])
{
	struct call call = { .number = number };

	if (CALL_ABI(number) == UNKNOWN_8)
		return call;
	call.kind = kind_by_number(number);
	if (call.kind == CALL_DESCRIPTOR || call.kind == CALL_FILE_LOCK)
		call.object = (u32)args[0];
	if (call.kind == CALL_SLEEP_UNTIL && !(args[1] & TIMER_ABSTIME))
		call.kind = CALL_SLEEP_FOR;
	if (call.kind == CALL_FUTEX) {
		call.object = args[0];
		call.kind = futex_kind(args);
	}
	return call;
}

u64 call_signature(const struct call *call)
{
	/* A condition variable takes turns between two adjacent words. */
	u64 object = call->kind == CALL_FUTEX ? call->object / 8 : call->object;

	if (call->kind == CALL_UNSEEN)
		return 0;
	return object << 16 ^ CALL_NR(call->number) << 4 ^ call->kind;
}
