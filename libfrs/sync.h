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
u64 time_now(void);

/* Sleeps while *@word is @seen, until @deadline at most.  It may return early. */
void word_wait(_Atomic u32 *word, u32 seen, u64 deadline);
/* Returns whether anyone was asleep on @word. */
bool word_wake(_Atomic u32 *word);

/*
 * Inherits priority, and passes on from a dead owner.  Unlike a robust pthread
 * mutex, it may be taken in a signal handler.  @self is the caller's tid.
 */
struct lock {
	_Atomic u32 owner;
};

void lock_take(struct lock *lock, pid_t self);
void lock_drop(struct lock *lock, pid_t self);
/* If so, the caller is a signal handler, and must wait for no lock. */
bool lock_is_held_here(void);

/* A thread holds it while it lives: the kernel lets go at its exit or exec. */
struct lifeline {
	pthread_mutex_t mutex;
};

void lifeline_hold(struct lifeline *line);
/* Does nothing unless the caller holds it. */
void lifeline_let_go(struct lifeline *line);
bool lifeline_is_held(const struct lifeline *line);
void lifeline_await_end(struct lifeline *line);

#pragma GCC visibility pop

#endif
