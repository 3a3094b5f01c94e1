// SPDX-License-Identifier: MIT
/* The frame scheduler's lock, while the kernel finds its state inconsistent. */
#include <criterion/criterion.h>

#include "libfrs/sync.c" /* NOLINT(bugprone-suspicious-include) */

#define OBSTACLE_BIT 1U

static struct lock lock;

static long on_word(int operation, u32 value, u32 bits)
{
	return syscall(SYS_futex, &lock.owner, operation, value, NULL, NULL,
		       bits);
}

/* A plain waiter makes FUTEX_LOCK_PI fail with EINVAL, as a dead owner can. */
static void *obstruct(void *unused)
{
	on_word(FUTEX_WAIT_BITSET, lock.owner, OBSTACLE_BIT);
	return NULL;
}

/* Moves every plain waiter to where it already is, and so counts them. */
static long plain_waiters(void)
{
	return syscall(SYS_futex, &lock.owner, FUTEX_REQUEUE, 0, INT_MAX,
		       &lock.owner);
}

static void *contend(void *unused)
{
	lock_take(&lock, gettid());
	lock_drop(&lock, gettid());
	return NULL;
}

/* If it were, the owner could fail to unlock, and would spin at its next turn. */
Test(frs_lock, one_who_must_try_again_is_no_plain_waiter)
{
	pthread_t obstacle, contender;
	long woken = 0;

	lock_take(&lock, gettid());
	pthread_create(&obstacle, NULL, obstruct, NULL);
	while (plain_waiters() != 1)
		usleep(100);
	pthread_create(&contender, NULL, contend, NULL);
	for (int i = 0; i < 500; i++) {
		usleep(100);
		woken += on_word(FUTEX_WAKE_BITSET, INT_MAX, ~OBSTACLE_BIT);
	}
	cr_assert_eq(woken, 0);

	on_word(FUTEX_WAKE_BITSET, 1, OBSTACLE_BIT);
	pthread_join(obstacle, NULL);
	lock_drop(&lock, gettid());
	pthread_join(contender, NULL);
	cr_expect_eq(lock.owner, 0);
}
