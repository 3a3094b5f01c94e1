// SPDX-License-Identifier: MIT
#include "rtmond/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/oom.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "rtmond/core/machine.h"
#include "rtmond/core/report.h"

#define OOM_SCORE "/proc/self/oom_score_adj"
#define CGROUP_ROOT "/sys/fs/cgroup"
#define UNLIMITED UINT64_MAX

/* A margin is left for programs' own code, which the kernel counts as free. */
#define MARGIN_SHARE 16
#define LARGEST_MARGIN (256UL << 20)

static int first_oom_score, first_thp_disable;

/* The rest of the first line of the file that starts with @key, to free. */
static char *text_after(const char *directory, const char *name,
			const char *key)
{
	char *path = new_string("%s/%s", directory, name);
	FILE *file = fopen(path, "re");
	char *line = NULL, *rest = NULL;
	size_t room = 0;

	while (file && !rest && getline(&line, &room, file) > 0)
		if (!strncmp(line, key, strlen(key)))
			rest = must(strndup(line + strlen(key),
					    strcspn(line, "\n") - strlen(key)));
	if (file)
		fclose(file);
	free(line);
	free(path);
	return rest;
}

static u64 number_after(const char *directory, const char *name,
			const char *key, u64 otherwise)
{
	char *text = text_after(directory, name, key), *end = text;
	u64 number = text ? strtoull(text, &end, 10) : 0;
	bool found = end != text;

	free(text);
	return found ? number : otherwise;
}

static u64 less_margin(u64 available, u64 total)
{
	return available -
	       MIN(available, MIN(total / MARGIN_SHARE, LARGEST_MARGIN));
}

static u64 spare_in_machine(void)
{
	u64 total = number_after("/proc", "meminfo", "MemTotal:", 0);
	u64 available = number_after("/proc", "meminfo", "MemAvailable:", 0);

	return total ? less_margin(available << 10, total << 10) : UNLIMITED;
}

/* A cgroup is charged for its files' cached pages, but can give them back. */
static u64 spare_in_cgroup(const char *group)
{
	u64 limit = number_after(group, "memory.max", "", UNLIMITED), used,
	    cached;

	if (limit == UNLIMITED)
		return UNLIMITED;
	used = number_after(group, "memory.current", "", 0);
	cached = number_after(group, "memory.stat", "active_file ", 0) +
		 number_after(group, "memory.stat", "inactive_file ", 0);
	used -= MIN(used, cached);
	return less_margin(limit - MIN(limit, used), limit);
}

static u64 spare_within_cgroups(u64 spare)
{
	char *own = text_after("/proc/self", "cgroup", "0::");
	char *group = new_string(CGROUP_ROOT "%s/", own ?: "");

	/* The limit of each cgroup above ours binds us too. */
	for (char *slash;
	     (slash = strrchr(group + strlen(CGROUP_ROOT), '/'));) {
		u64 in_group;

		*slash = '\0';
		in_group = spare_in_cgroup(group);
		spare = MIN(spare, in_group);
	}
	free(group);
	free(own);
	return spare;
}

u64 memory_spare(void)
{
	return spare_within_cgroups(spare_in_machine());
}

u64 memory_spare_unmovable(void)
{
	u64 for_devices = number_after("/proc", "meminfo", "CmaFree:", 0) << 10;
	u64 machine = spare_in_machine();

	return spare_within_cgroups(machine - MIN(machine, for_devices));
}

static int check(u64 bytes, u64 spare, const char *options, struct error *err)
{
	if (bytes <= spare)
		return 0;
	return error_set(
		err, -ENOMEM,
		"this recording needs %s of memory, and only %s is free: give a smaller %s",
		figure_bytes(bytes).text, figure_bytes(spare).text, options);
}

int memory_check(u64 bytes, const char *options, struct error *err)
{
	return check(bytes, memory_spare(), options, err);
}

int memory_check_unmovable(u64 bytes, const char *options, struct error *err)
{
	return check(bytes, memory_spare_unmovable(), options, err);
}

static void set_oom_score(int score)
{
	int fd = open(OOM_SCORE, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	dprintf(fd, "%d", score);
	close(fd);
}

void memory_set_policy(void)
{
	char *score = machine_read_line(OOM_SCORE);

	first_oom_score = (int)strtol(score, NULL, 10);
	free(score);
	set_oom_score(OOM_SCORE_ADJ_MAX);
	/* A huge page is copied in one go, and may displace a program's pages. */
	first_thp_disable = prctl(PR_GET_THP_DISABLE, 0L, 0L, 0L, 0L);
	prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
}

void memory_restore_policy(void)
{
	set_oom_score(first_oom_score);
	/* Since Linux 6.18, the upper bits are the flags of the third argument. */
	prctl(PR_SET_THP_DISABLE, first_thp_disable & 1L,
	      first_thp_disable & ~1L, 0L, 0L);
}
