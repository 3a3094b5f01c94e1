/* SPDX-License-Identifier: MIT */
/* Waiting and locking between processes, any of which may die at any moment. */
#ifndef LIBFRS_SYNC_H
#define LIBFRS_SYNC_H

#include <pthread.h>
#include <sys/types.h>

#include "lib/base/base.h"

#pragma GCC visibility push(hidden)

#define FOREVER 0

/* Nanoseconds of CLOCK_MONOTONIC. */
u64 sync_now(void);

/* Sleeps while *@word is @seen, until @deadline at most.  It may return early. */
void sync_wait(_Atomic u32 *word, u32 seen, u64 deadline);
/* Returns whether anyone was asleep on @word. */
bool sync_wake(_Atomic u32 *word);

/*
 * A lock that inherits priority, and passes on from a dead owner.  Unlike a
 * robust pthread mutex, it may be taken in a signal handler.  @self is the
 * caller's tid.
 */
struct lock {
	_Atomic u32 owner;
};

void lock_take(struct lock *lock, pid_t self);
void lock_drop(struct lock *lock, pid_t self);
/* If this thread holds a lock, the caller is a signal handler and must not wait. */
bool lock_is_held_here(void);

/*
 * A lock that a thread holds while it lives, so that others can tell when it
 * has died: the kernel drops it at the thread's exit or exec.
 */
struct life_lock {
	pthread_mutex_t mutex;
};

void life_lock_take(struct life_lock *life);
/* Does nothing unless the caller holds @life. */
void life_lock_drop(struct life_lock *life);
bool life_lock_is_held(const struct life_lock *life);
void life_lock_await_drop(struct life_lock *life);

#pragma GCC visibility pop

#endif
