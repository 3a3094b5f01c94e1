// SPDX-License-Identifier: MIT
/* One scheduler to a CPU, among all programs: a lock on its directory in sysfs. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "libfrs/scheduler.h"

static pthread_mutex_t claims_lock;
static int claims[CPU_SETSIZE];
static int claim_count;

static void lock_claims(void)
{
	pthread_mutex_lock(&claims_lock);
}

static void unlock_claims(void)
{
	pthread_mutex_unlock(&claims_lock);
}

/* A child's copies would keep the CPUs from everyone after we are killed. */
static void close_inherited(void)
{
	while (claim_count)
		close(claims[--claim_count]);
	unlock_claims();
}

__attribute__((constructor(101))) static void set_up_claims(void)
{
	pthread_mutex_init(&claims_lock, NULL);
	pthread_atfork(lock_claims, unlock_claims, close_inherited);
}

static int lock_directory(int cpu)
{
	char path[48];
	int fd;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d", cpu);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT || errno == EACCES ? CLAIM_NONE : -errno;
	if (flock(fd, LOCK_EX | LOCK_NB)) {
		close(fd);
		return -EBUSY;
	}
	claims[claim_count++] = fd;
	return fd;
}

int claim_cpu(int cpu)
{
	int claim;

	lock_claims();
	claim = lock_directory(cpu);
	unlock_claims();
	return claim;
}

void claim_release(int claim)
{
	if (claim == CLAIM_NONE)
		return;
	lock_claims();
	for (int i = 0; i < claim_count; i++)
		if (claims[i] == claim)
			claims[i] = claims[--claim_count];
	/* A new child may not have closed its copy yet. */
	flock(claim, LOCK_UN);
	close(claim);
	unlock_claims();
}
