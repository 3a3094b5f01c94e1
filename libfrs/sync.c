// SPDX-License-Identifier: MIT
#include "libfrs/sync.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static __thread volatile int locks_held
	__attribute__((tls_model("initial-exec")));

u64 sync_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static long futex(_Atomic u32 *word, int operation, u32 value,
		  const struct timespec *deadline)
{
	return syscall(SYS_futex, word, operation, value, deadline, NULL,
		       FUTEX_BITSET_MATCH_ANY);
}

void sync_wait(_Atomic u32 *word, u32 seen, u64 deadline)
{
	struct timespec until = { deadline / NSEC_PER_SEC,
				  deadline % NSEC_PER_SEC };

	futex(word, FUTEX_WAIT_BITSET, seen,
	      deadline == FOREVER ? NULL : &until);
}

bool sync_wake(_Atomic u32 *word)
{
	return futex(word, FUTEX_WAKE, INT_MAX, NULL) > 0;
}

/* The kernel hands a dead owner's lock on only if someone was waiting for it. */
static bool take_over(struct lock *lock, u32 seen, pid_t self)
{
	u32 now = lock->owner;

	return !((now ^ seen) & FUTEX_TID_MASK) &&
	       atomic_compare_exchange_strong(&lock->owner, &now, self);
}

void lock_take(struct lock *lock, pid_t self)
{
	_Atomic u32 never_woken = 0;

	locks_held++;
	for (;;) {
		u32 seen = 0;

		if (atomic_compare_exchange_strong(&lock->owner, &seen, self) ||
		    !futex(&lock->owner, FUTEX_LOCK_PI, 0, NULL) ||
		    (errno == ESRCH && take_over(lock, seen, self)))
			return;
		/*
		 * A dead owner's heir must run before the lock makes sense again.  A
		 * plain waiter on the lock's own word would make its unlocking fail.
		 */
		if (errno != ESRCH)
			sync_wait(&never_woken, 0,
				  sync_now() + 50 * NSEC_PER_USEC);
	}
}

void lock_drop(struct lock *lock, pid_t self)
{
	u32 uncontended = self;

	if (!atomic_compare_exchange_strong(&lock->owner, &uncontended, 0))
		futex(&lock->owner, FUTEX_UNLOCK_PI, 0, NULL);
	locks_held--;
}

bool lock_is_held_here(void)
{
	return locks_held;
}

void life_lock_take(struct life_lock *life)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&life->mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
	pthread_mutex_lock(&life->mutex);
}

void life_lock_drop(struct life_lock *life)
{
	pthread_mutex_unlock(&life->mutex);
}

/* Reads the futex itself: a trylock would make it seem held to other lookers. */
bool life_lock_is_held(const struct life_lock *life)
{
	return __atomic_load_n(&life->mutex.__data.__lock, __ATOMIC_ACQUIRE) &
	       FUTEX_TID_MASK;
}

void life_lock_await_drop(struct life_lock *life)
{
	if (pthread_mutex_lock(&life->mutex) == EOWNERDEAD)
		pthread_mutex_consistent(&life->mutex);
	pthread_mutex_unlock(&life->mutex);
}
