// SPDX-License-Identifier: MIT
/* A thread at FIFO 50 waits for a priority-inheriting lock held at FIFO 10. */
#include "workload.h"

static pthread_mutex_t lock;

static void *wait_for_lock(void *unused)
{
	fifo(50);
	fact("waiter", gettid());
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	return NULL;
}

int main(void)
{
	pthread_mutexattr_t attributes;
	pthread_t waiter;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&lock, &attributes);
	pin(1);
	fifo(10);
	fact("holder", getpid());

	pthread_mutex_lock(&lock);
	waiter = spawn(wait_for_lock, NULL);
	/* FUTEX_WAITERS, which the kernel sets, is the word's sign bit. */
	while (__atomic_load_n(&lock.__data.__lock, __ATOMIC_RELAXED) > 0)
		usleep(1000);
	pthread_mutex_unlock(&lock);
	pthread_join(waiter, NULL);
	return 0;
}
