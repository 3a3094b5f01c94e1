// SPDX-License-Identifier: MIT
#include "rtmond/sources/perf.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "rtmond/core/machine.h"

struct perf_event_attr perf_attr(u32 type, u64 config)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = type,
		.config = config,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		/* We poll: a wake-up is an interrupt on the CPU that writes. */
		.watermark = 1,
		.wakeup_watermark = INT32_MAX,
	};
}

int perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu,
	      int leader, unsigned long flags)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, leader,
			      flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Where a group is opened. */
struct perf_target {
	pid_t pid; /* a tid, a cgroup's descriptor, or -1 */
	int cpu;
	bool inherit;
	unsigned long flags;
};

/* Fills @fds; or returns a negative errno, with the index in @failed. */
static int open_group(const struct perf_group *group,
		      const struct perf_target *place, int *fds, size_t *failed)
{
	for (size_t i = 0; i < group->count; i++) {
		struct perf_event_attr attr = group->attrs[i];

		attr.inherit = place->inherit && !group->no_inherit;
		fds[i] = perf_open(&attr, place->pid, place->cpu,
				   i ? fds[0] : -1, place->flags);
		if (fds[i] >= 0)
			continue;
		*failed = i;
		while (i--)
			close(fds[i]);
		return fds[*failed];
	}
	return 0;
}

/*
 * A second after a task's last event closes, the kernel patches its hook out of
 * the scheduler, which interrupts every CPU.  A CPU's event needs no hook.
 */
int perf_try(const struct perf_group *group, bool inherit, size_t *failed)
{
	struct perf_target self = { .cpu = -1, .inherit = inherit };
	struct perf_target here = { .pid = -1, .cpu = sched_getcpu() };
	int fds[PERF_GROUP_MAX] = {};
	int ret = open_group(group, inherit ? &self : &here, fds, failed);

	if (!inherit && (ret == -EACCES || ret == -EPERM))
		ret = open_group(group, &self, fds, failed);
	for (size_t i = 0; !ret && i < group->count; i++)
		close(fds[i]);
	return ret;
}

void perf_set_add_thread(struct perf_set *set, pid_t tid, bool inherit)
{
	array_for_each(task, &set->tasks) {
		if (task->tid == tid) {
			task->inherit |= inherit;
			return;
		}
	}
	*array_push(&set->tasks) = (struct perf_task){ tid, inherit };
}

void perf_set_add_process(struct perf_set *set, pid_t pid, bool inherit)
{
	struct dirent *entry;
	char path[32];
	DIR *threads;

	/*
	 * The leader is added even if it is gone: a set with no tasks takes
	 * whole CPUs.
	 */
	perf_set_add_thread(set, pid, inherit);
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return;
	while ((entry = readdir(threads))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid > 0)
			perf_set_add_thread(set, tid, inherit);
	}
	closedir(threads);
}

/* The kernel makes this directory anew each time that the CPU comes online. */
static ino_t cpu_life(int cpu)
{
	struct stat status;
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology",
		 cpu);
	return stat(path, &status) ? 0 : status.st_ino;
}

static int join_ring(struct perf_set *set, struct perf_lane *lane, int fd,
		     struct error *err)
{
	int ret = 0;

	if (!lane->ring.page)
		ret = perf_ring_map(&lane->ring, fd, set->ring_size);
	else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, lane->fds.at[0]))
		ret = -errno;
	if (ret < 0)
		return error_set(
			err, ret,
			"cannot map %zu KiB of perf buffer for CPU %d: %m; try a smaller -b, or raise ulimit -l",
			set->ring_size / 1024, lane->cpu);
	return 0;
}

static int explain(int code, const struct perf_target *place, struct error *err)
{
	const char *cure = "";

	if (code == -EMFILE)
		cure = "; each thread needs a descriptor on each CPU: raise ulimit -n";
	else if (code == -EACCES || code == -EPERM)
		cure = "; run as root, or lower kernel.perf_event_paranoid";
	else if (code == -ENOENT && place->flags)
		cure = "; it lacks the perf_event controller, which comes with any other in its parent's cgroup.subtree_control, unless cgroup v1 has it";
	if (place->flags)
		return error_set(err, code,
				 "cannot open perf events on the cgroup: %m%s",
				 cure);
	if (place->pid < 0)
		return error_set(err, code,
				 "cannot open perf events on CPU %d: %m%s",
				 place->cpu, cure);
	return error_set(err, code, "cannot open perf events on task %d: %m%s",
			 place->pid, cure);
}

static int open_place(struct perf_set *set, struct perf_lane *lane,
		      const struct perf_target *place, struct error *err)
{
	const struct perf_group *group = &set->groups.at[lane->group];
	int fds[PERF_GROUP_MAX] = {};
	size_t failed;
	int ret = open_group(group, place, fds, &failed);

	/* The task has exited, or the CPU is offline. */
	if (ret == -ESRCH || ret == -ENODEV)
		return 0;
	if (ret < 0)
		return explain(ret, place, err);
	for (size_t i = 0; i < group->count; i++)
		*array_push(&lane->fds) = fds[i];
	ret = join_ring(set, lane, fds[0], err);
	if (!ret && group->attrs[0].disabled)
		ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);
	return ret;
}

static int open_cgroup(struct perf_set *set, struct perf_lane *lane,
		       struct error *err)
{
	struct perf_target place = { .cpu = lane->cpu,
				     .flags = PERF_FLAG_PID_CGROUP };
	int ret;

	place.pid = open(set->cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (place.pid < 0)
		return error_set(err, -errno, "cannot open %s: %m",
				 set->cgroup);
	ret = open_place(set, lane, &place, err);
	close(place.pid);
	return ret;
}

static int open_lane(struct perf_set *set, struct perf_lane *lane,
		     struct error *err)
{
	struct perf_target place = { .pid = -1, .cpu = lane->cpu };
	int ret = 0;

	lane->life = cpu_life(lane->cpu);
	if (set->cgroup)
		return open_cgroup(set, lane, err);
	if (!set->tasks.count)
		return open_place(set, lane, &place, err);
	for (size_t i = 0; !ret && i < set->tasks.count; i++) {
		place.pid = set->tasks.at[i].tid;
		place.inherit = set->tasks.at[i].inherit;
		ret = open_place(set, lane, &place, err);
	}
	return ret;
}

/* The lane may be opened again after this. */
static void close_lane(struct perf_lane *lane)
{
	perf_ring_unmap(&lane->ring);
	array_for_each(fd, &lane->fds)
		close(*fd);
	lane->fds.count = 0;
	lane->life = 0;
}

int perf_set_open(struct perf_set *set, const cpu_set_t *cpus,
		  struct error *err)
{
	cpu_set_t chosen = cpus ? *cpus : machine_cpus("present");
	int ret = 0;

	set->checked = clock_now(RTMON_CLOCK_MONOTONIC);
	for_each_cpu(cpu, &chosen) {
		for (size_t i = 0; !ret && i < set->groups.count; i++) {
			struct perf_lane *lane = array_push(&set->lanes);

			*lane = (struct perf_lane){ .cpu = cpu, .group = i };
			ret = open_lane(set, lane, err);
		}
	}
	if (!ret && !set->lanes.count)
		return error_set(err, -ENOENT,
				 "cannot list the CPUs: is /sys mounted?");
	return ret;
}

int perf_try_cgroup(const char *cgroup, struct error *err)
{
	struct perf_set set = { .cgroup = cgroup };
	cpu_set_t here = {};
	int ret;

	*array_push(&set.groups) = (struct perf_group){
		{ perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY) },
		.count = 1
	};
	CPU_SET(sched_getcpu(), &here);
	ret = perf_set_open(&set, &here, err);
	perf_set_close(&set);
	return ret;
}

u64 perf_set_revive(struct perf_set *set)
{
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC), since = 0;
	struct error ignored;

	if (set->tasks.count || now - set->checked < NSEC_PER_SEC)
		return 0;
	array_for_each(lane, &set->lanes) {
		if (cpu_life(lane->cpu) == lane->life)
			continue;
		close_lane(lane);
		/* A CPU that is still coming online is tried again later. */
		if (open_lane(set, lane, &ignored) || !lane->ring.page)
			close_lane(lane);
		since = set->checked;
	}
	set->checked = now;
	return since;
}

void perf_set_disable(struct perf_set *set)
{
	array_for_each(lane, &set->lanes)
		for (size_t i = 0; i < lane->fds.count;
		     i += set->groups.at[lane->group].count)
			ioctl(lane->fds.at[i], PERF_EVENT_IOC_DISABLE, 0);
}

void perf_set_close(struct perf_set *set)
{
	array_for_each(lane, &set->lanes) {
		close_lane(lane);
		free(lane->fds.at);
	}
	free(set->lanes.at);
	free(set->tasks.at);
	free(set->groups.at);
	*set = (struct perf_set){};
}
