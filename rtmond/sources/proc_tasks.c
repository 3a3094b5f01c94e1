// SPDX-License-Identifier: MIT
#include "rtmond/sources/proc_tasks.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/ftrace/states.h"

#define KERNEL_THREAD_FLAG 0x00200000 /* PF_KTHREAD */

/* The columns of /proc/PID/stat, as proc(5) numbers them. */
enum { STAT_STATE = 3, STAT_PARENT, STAT_FLAGS = 9, STAT_CPU = 39 };

/* Returns the size of @text, which is empty if the task has gone. */
static size_t read_text(const char *path, char *text, size_t room)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, text, room - 1);

	if (fd >= 0)
		close(fd);
	size = MAX(size, 0);
	text[size] = '\0';
	return size;
}

bool proc_tasks_thread_name(u32 pid, u32 tid, char comm[RECORD_COMM_SIZE])
{
	char path[48], line[RECORD_COMM_SIZE + 1] = "";
	size_t size;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/comm", pid, tid);
	size = read_text(path, line, sizeof(line));
	if (!size)
		return false;
	/* The newline, or what a kernel thread's longer name has in its place. */
	line[size - 1] = '\0';
	memcpy(comm, line, RECORD_COMM_SIZE);
	return true;
}

static bool read_stat(const char *path, char *line, size_t room)
{
	read_text(path, line, room);
	return strchr(line, '(') && strrchr(line, ')');
}

static void take_columns(struct rec_task *task, char *rest)
{
	struct kernel_traits traits = { .new_states = true };
	const char *word;

	for (int column = STAT_STATE; (word = strsep(&rest, " ")); column++) {
		if (column == STAT_STATE)
			task->state = ftrace_state_of_letters(word, &traits);
		else if (column == STAT_PARENT)
			task->parent = strtoul(word, NULL, 10);
		else if (column == STAT_FLAGS)
			task->kernel = !!(strtoul(word, NULL, 10) &
					  KERNEL_THREAD_FLAG);
		else if (column == STAT_CPU)
			task->cpu = strtoul(word, NULL, 10);
	}
	/* /proc does not tell running from ready, and events soon will. */
	task->running = task->state == STATE_RUNNABLE;
}

/* The policy is left unknown, since no event would tell of a change. */
static struct rec_task *note_task(struct run_builder *notes, u64 clock,
				  const char *path, char *line)
{
	u32 tid = strtoul(line, NULL, 10);
	char *name = strchr(line, '(') + 1, *end = strrchr(line, ')');
	size_t size = sizeof(cpu_set_t);
	struct rec_task *task;
	cpu_set_t cpus = {};

	sched_getaffinity((pid_t)tid, size, &cpus);
	while (size && !((u8 *)&cpus)[size - 1])
		size--;
	task = run_add_tail(notes, EV_TASK, clock, &cpus, size);
	task->tid = tid;
	task->pid = strtoul(path + strlen("/proc/"), NULL, 10);
	task->birth = UNKNOWN_32;
	task->policy = UNKNOWN_8;
	memcpy(task->comm, name, MIN(end - name, sizeof(task->comm) - 1));
	take_columns(task, end + strlen(") "));
	return task;
}

void proc_tasks_note(struct run_builder *notes, u64 clock, proc_task_fn *fn,
		     void *arg)
{
	glob_t found = {};
	char line[1024];

	glob("/proc/[1-9]*/task/*/stat", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (read_stat(found.gl_pathv[i], line, sizeof(line)))
			fn(note_task(notes, clock, found.gl_pathv[i], line),
			   arg);
	globfree(&found);
}

struct rec_task *proc_tasks_note_thread(struct run_builder *notes, u64 clock,
					u32 pid, u32 tid)
{
	struct rec_task *note = run_add(notes, EV_TASK, clock);

	note->tid = note->ns_tid = tid;
	note->pid = pid;
	note->parent = note->birth = UNKNOWN_32;
	note->state = note->policy = UNKNOWN_8;
	note->cpu = UNKNOWN_16;
	return note;
}
