// SPDX-License-Identifier: MIT
#include "libfrs/task.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Stacks are kept small, since under mlockall all of one is resident. */
#define STACK_SIZE (256 << 10)

u64 task_signal_bits(const sigset_t *set)
{
	u64 bits = 0;

	for (int signal = 1; signal < NSIG; signal++)
		if (sigismember(set, signal) > 0)
			bits |= SIGNAL_BIT(signal);
	return bits;
}

struct frs_task task_self(void)
{
	struct frs_task self = { gettid(), getpid() };
	struct sigaction action;
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	self.blocked = task_signal_bits(&blocked);
	for (int signal = 1; signal < NSIG; signal++)
		if (!sigaction(signal, NULL, &action) &&
		    action.sa_handler != SIG_DFL)
			self.caught |= SIGNAL_BIT(signal);
	return self;
}

void task_read_file(pid_t tid, const char *name, char *text, size_t room)
{
	ssize_t size = 0;
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		size = read(fd, text, room - 1);
		close(fd);
	}
	text[MAX(size, 0)] = '\0';
}

/* A zombie still has its tid. */
bool task_is_alive(pid_t tid)
{
	const char *name_end;
	char stat[128];

	if (sched_getscheduler(tid) < 0)
		return false;
	task_read_file(tid, "stat", stat, sizeof(stat));
	name_end = strrchr(stat, ')');
	return !name_end || (strncmp(name_end, ") Z", 3) != 0 &&
			     strncmp(name_end, ") X", 3) != 0);
}

void task_signal(const struct frs_task *task, int signal)
{
	if (task->pid)
		tgkill(task->pid, task->tid, signal);
	else
		syscall(SYS_tkill, task->tid, signal);
}

int task_set_priority(pid_t tid, int priority)
{
	struct sched_param param = { .sched_priority = priority };
	int policy = priority ? SCHED_FIFO : SCHED_OTHER;

	if (sched_setscheduler(tid, policy | SCHED_RESET_ON_FORK, &param))
		return -errno;
	return 0;
}

int task_pin(pid_t tid, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return sched_setaffinity(tid, sizeof(cpus), &cpus) ? -errno : 0;
}

void task_drop_timer_slack(void)
{
	prctl(PR_SET_TIMERSLACK, 1UL);
}

int task_save_scheduling(struct scheduling *saved)
{
	saved->timer_slack = prctl(PR_GET_TIMERSLACK);
	saved->policy = sched_getscheduler(0);
	if (saved->policy < 0 || sched_getparam(0, &saved->param) ||
	    sched_getaffinity(0, sizeof(saved->cpus), &saved->cpus))
		return -errno;
	return 0;
}

int task_restore_scheduling(const struct frs_task *task,
			    const struct scheduling *saved)
{
	pid_t tid = task->tid;

	/* The tid of a thread that has died may be another program's by now. */
	if (tgkill(task->pid, tid, 0))
		return -errno;
	/*
	 * Affinity goes first: the task may be the caller, about to lose its
	 * priority.
	 */
	sched_setaffinity(tid, sizeof(saved->cpus), &saved->cpus);
	/* Clearing SCHED_RESET_ON_FORK takes a capability. */
	if (sched_setscheduler(tid, saved->policy, &saved->param) &&
	    sched_setscheduler(tid, saved->policy | SCHED_RESET_ON_FORK,
			       &saved->param))
		return -errno;
	return 0;
}

int task_spawn(void *(*function)(void *), void *argument, int priority)
{
	struct sched_param param = { .sched_priority = priority };
	pthread_attr_t attributes;
	sigset_t all, blocked;
	pthread_t thread;
	int error;

	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &param);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &blocked);
	/* The program's thread-local data comes out of the stack, and may not fit. */
	for (size_t size = STACK_SIZE; size <= 1024UL * STACK_SIZE; size *= 4) {
		pthread_attr_setstacksize(&attributes, size);
		error = pthread_create(&thread, &attributes, function,
				       argument);
		if (error != EINVAL)
			break;
	}
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
	pthread_attr_destroy(&attributes);
	return -error;
}
