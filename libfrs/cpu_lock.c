// SPDX-License-Identifier: MIT
/*
 * Allows one scheduler on each CPU, among all programs, by a lock on the CPU's
 * directory in sysfs.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "libfrs/scheduler.h"

static pthread_mutex_t held_mutex;
static int held[CPU_SETSIZE];
static int held_count;

static void lock_held(void)
{
	pthread_mutex_lock(&held_mutex);
}

static void unlock_held(void)
{
	pthread_mutex_unlock(&held_mutex);
}

/*
 * A child's copies of the descriptors would keep the locks after its parent
 * dies.
 */
static void close_inherited(void)
{
	while (held_count)
		close(held[--held_count]);
	unlock_held();
}

__attribute__((constructor(101))) static void set_up_held(void)
{
	pthread_mutex_init(&held_mutex, NULL);
	pthread_atfork(lock_held, unlock_held, close_inherited);
}

static int lock_directory(int cpu)
{
	char path[48];
	int fd;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d", cpu);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT || errno == EACCES ? CPU_LOCK_NONE :
							    -errno;
	if (flock(fd, LOCK_EX | LOCK_NB)) {
		close(fd);
		return -EBUSY;
	}
	held[held_count++] = fd;
	return fd;
}

int cpu_lock_take(int cpu)
{
	int cpu_lock;

	lock_held();
	cpu_lock = lock_directory(cpu);
	unlock_held();
	return cpu_lock;
}

void cpu_lock_release(int cpu_lock)
{
	if (cpu_lock == CPU_LOCK_NONE)
		return;
	lock_held();
	for (int i = 0; i < held_count; i++)
		if (held[i] == cpu_lock)
			held[i] = held[--held_count];
	/* A new child may not have closed its copy yet. */
	flock(cpu_lock, LOCK_UN);
	close(cpu_lock);
	unlock_held();
}
