// SPDX-License-Identifier: MIT
/* Makes schedulers, and starts their dispatchers. */
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "libfrs/timebase.h"

/* Above the kernel's interrupt threads, with room left for a watchdog. */
#define DISPATCHER_PRIORITY 90

/* What a controller lends its dispatcher until that has posted @is_done. */
struct launch {
	struct frs *frs;
	int fd; /* of the time base, or -1 */
	sem_t is_done;
	int ret;
};

/* Moves the dispatcher to its CPU, and returns the result of cpu_lock_take(). */
static int occupy_cpu(struct frs *frs)
{
	char name[RECORD_COMM_SIZE];
	int cpu_lock = cpu_lock_take(frs->cpu);

	if (cpu_lock < 0)
		return cpu_lock;
	if (task_pin(0, frs->cpu)) {
		cpu_lock_release(cpu_lock);
		return -EINVAL;
	}
	snprintf(name, sizeof(name), "frs/%d", frs->cpu);
	prctl(PR_SET_NAME, name);
	task_drop_timer_slack();
	rtmon_frames_prepare();
	frs->dispatcher = task_self();
	life_lock_take(&frs->dispatcher_life);
	frs->magic = SCHEDULER_MAGIC;
	frs->is_created = true;
	return cpu_lock;
}

static void *run_dispatcher(void *argument)
{
	struct launch *launch = argument;
	struct frs *frs = launch->frs;
	int fd = launch->fd, cpu_lock = occupy_cpu(frs);

	launch->ret = MIN(cpu_lock, 0);
	sem_post(&launch->is_done);
	if (cpu_lock < 0)
		return NULL;
	if (frs == master_of(frs->group))
		dispatcher_run_master(frs, fd);
	else
		dispatcher_run_slave(frs);
	if (fd >= 0)
		close(fd);
	cpu_lock_release(cpu_lock);
	task_set_priority(0, 0);
	life_lock_drop(&frs->dispatcher_life);
	return NULL;
}

static int launch_dispatcher(struct frs *frs, int cpu, int fd)
{
	struct launch launch = { frs, fd };
	int ret, cancel_state;

	frs->cpu = cpu;
	frs->controller = task_self();
	/* Makes the process's pool here, and not at real-time priority. */
	rtmon_frames_prepare();
	activity_install_handler();
	life_lock_take(&frs->controller_life);
	sem_init(&launch.is_done, 0, 0);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	ret = task_spawn(run_dispatcher, &launch, frs->group->priority + 1);
	while (!ret && sem_wait(&launch.is_done))
		;
	pthread_setcancelstate(cancel_state, NULL);
	sem_destroy(&launch.is_done);
	ret = ret ?: launch.ret;
	if (ret)
		life_lock_drop(&frs->controller_life);
	return ret;
}

/* Without the capability, RLIMIT_RTPRIO may still allow a lower priority. */
static int launch_master(struct frs_group *group, int cpu, int fd)
{
	struct rlimit limit;
	int ret;

	group->priority = DISPATCHER_PRIORITY - 1;
	ret = launch_dispatcher(master_of(group), cpu, fd);
	if (ret != -EPERM || getrlimit(RLIMIT_RTPRIO, &limit) ||
	    limit.rlim_cur < 2 || limit.rlim_cur >= DISPATCHER_PRIORITY)
		return ret;
	group->priority = (int)limit.rlim_cur - 1;
	return launch_dispatcher(master_of(group), cpu, fd);
}

/* Whether it is online, and in our cpuset, is found by moving there. */
static bool is_cpu(int cpu)
{
	return cpu >= 0 && cpu < MIN(get_nprocs_conf(), CPU_SETSIZE);
}

static bool is_time_base(int source, int qualifier)
{
	return source == FRS_INTRSOURCE_CCTIMER ?
		       qualifier > 0 :
		       source == FRS_INTRSOURCE_USER ||
			       source == FRS_INTRSOURCE_FD;
}

static frs_t *refuse(int ret)
{
	errno = -ret;
	return NULL;
}

frs_t *frs_create_master(int cpu, int intr_source, int intr_qualifier,
			 int n_minors, int num_slaves)
{
	struct frs_group *group;
	int fd = -1, ret;

	if (!is_cpu(cpu) || !is_time_base(intr_source, intr_qualifier) ||
	    n_minors < 1 || n_minors > FRS_MAX_MINORS || !is_cpu(num_slaves))
		return refuse(-EINVAL);
	if (intr_source == FRS_INTRSOURCE_FD) {
		fd = timebase_open_fd(intr_qualifier);
		if (fd < 0)
			return refuse(fd);
	}
	group = group_map(1 + num_slaves, n_minors);
	if (!group) {
		ret = -errno;
		goto err_close;
	}
	group->source = intr_source;
	group->period_ns = intr_source == FRS_INTRSOURCE_CCTIMER ?
				   (u64)intr_qualifier * NSEC_PER_USEC :
				   UNKNOWN_NS;
	ret = launch_master(group, cpu, fd);
	if (!ret) {
		group_remember(group);
		return master_of(group);
	}

	group_unmap(group);
err_close:
	if (fd >= 0)
		close(fd);
	return refuse(ret);
}

static struct frs *claim_slave(struct frs_group *group)
{
	for (u32 i = 1; i < group->count; i++)
		if (!atomic_exchange(&group->schedulers[i].is_claimed, true))
			return &group->schedulers[i];
	return NULL;
}

frs_t *frs_create_slave(int cpu, frs_t *master)
{
	KEEP_GROUPS;
	int ret = group_check_running(master);
	struct frs *slave;

	if (ret)
		return refuse(ret);
	if (!is_cpu(cpu) || master != master_of(master->group))
		return refuse(-EINVAL);
	for_each_scheduler(other, master->group)
		if (other->is_created && other->cpu == cpu)
			return refuse(-EBUSY);
	slave = claim_slave(master->group);
	if (!slave)
		return refuse(-ENOSPC);
	slave->signals = master->signals;
	ret = launch_dispatcher(slave, cpu, -1);
	if (!ret)
		return slave;
	slave->is_claimed = false;
	return refuse(ret);
}
