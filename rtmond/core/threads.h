/* SPDX-License-Identifier: MIT */
/* Starting a thread, and waiting for one by CLOCK_MONOTONIC. */
#ifndef RTMOND_CORE_THREADS_H
#define RTMOND_CORE_THREADS_H

#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "lib/base/error.h"

static inline int thread_start(pthread_t *thread, void *(*run)(void *arg),
			       void *arg, struct error *err)
{
	int ret = -pthread_create(thread, NULL, run, arg);

	return ret < 0 ? error_set(err, ret, "cannot start a thread: %m") : 0;
}

static inline struct timespec thread_deadline(s64 ns)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	ns += now.tv_nsec;
	return (struct timespec){ now.tv_sec + ns / NSEC_PER_SEC,
				  ns % NSEC_PER_SEC };
}

/* Waits for @changed, and returns false once the time @until has come. */
static inline bool thread_wait_until(pthread_cond_t *changed,
				     pthread_mutex_t *lock,
				     const struct timespec *until)
{
	return pthread_cond_clockwait(changed, lock, CLOCK_MONOTONIC, until) !=
	       ETIMEDOUT;
}

#endif
