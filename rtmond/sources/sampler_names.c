// SPDX-License-Identifier: MIT
#include "rtmond/sources/sampler_names.h"

#include <search.h>

#include "lib/base/sorted.h"
#include "rtmond/sources/proc_tasks.h"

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

static void add_note(const struct sample_head *sample, const char *comm,
		     struct run_builder *notes)
{
	struct rec_task *note = proc_tasks_note_thread(
		notes, sample->time, sample->pid, sample->tid);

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
	if (proc_tasks_thread_name(sample->pid, sample->tid, now.comm) &&
	    strcmp(now.comm, (*node)->comm) != 0)
		add_note(sample, now.comm, notes);
	**node = now;
}

void task_names_free(struct task_names *names)
{
	tdestroy(names->tree, free);
}
