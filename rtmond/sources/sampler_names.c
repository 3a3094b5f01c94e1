// SPDX-License-Identifier: MIT
#include "rtmond/sources/sampler_names.h"

#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/sorted.h"

/* A task can take another name at any time. */
#define RECHECK_NS (NSEC_PER_SEC / 10)

struct task_name {
	u32 tid;
	u64 checked;
	char comm[RECORD_COMM_SIZE];
};

static int compare_names(const void *a, const void *b)
{
	const struct task_name *left = a, *right = b;

	return COMPARE(left->tid, right->tid);
}

static bool read_comm(const struct sample_head *sample,
		      char comm[RECORD_COMM_SIZE])
{
	char path[64];
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/comm", sample->pid,
		 sample->tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = read(fd, comm, RECORD_COMM_SIZE);
	close(fd);
	if (size > 0)
		comm[size - 1] = '\0';
	return size > 0;
}

static void add_note(const struct sample_head *sample, const char *comm,
		     struct run_builder *notes)
{
	struct rec_task *note = run_add(notes, EV_TASK, sample->time);

	note->tid = note->ns_tid = sample->tid;
	note->pid = sample->pid;
	note->parent = note->birth = UNKNOWN_32;
	note->state = note->policy = UNKNOWN_8;
	note->cpu = UNKNOWN_16;
	memcpy(note->comm, comm, sizeof(note->comm));
}

void task_names_check(struct task_names *names,
		      const struct sample_head *sample,
		      struct run_builder *notes)
{
	struct task_name now = { sample->tid, sample->time, "" }, **node;

	node = must(tsearch(&now, &names->tree, compare_names));
	if (*node == &now)
		*node = new_zeroed(struct task_name, 1);
	else if (sample->time < (*node)->checked + RECHECK_NS)
		return;
	if (read_comm(sample, now.comm) && strcmp(now.comm, (*node)->comm) != 0)
		add_note(sample, now.comm, notes);
	**node = now;
}

void task_names_free(struct task_names *names)
{
	tdestroy(names->tree, free);
}
