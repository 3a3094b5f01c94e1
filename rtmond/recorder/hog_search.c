// SPDX-License-Identifier: MIT
/*
 * The kernel's events show who ran, and outlive a task that has exited.  Without
 * them, /proc shows which real-time thread is likely.
 */
#include "rtmond/recorder/hog_search.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/prefix.h"
#include "rtmond/core/machine.h"

/* The columns of /proc/PID/stat, as proc(5) numbers them. */
enum {
	STAT_STATE = 3,
	STAT_USER_TIME = 14,
	STAT_SYSTEM_TIME,
	STAT_CPU = 39,
	STAT_RT_PRIORITY,
	STAT_POLICY,
};

void hog_search_begin(struct hog_search *search, enum rtmon_clock clock,
		      u64 from, u64 to, const int cpus[2])
{
	*search = (struct hog_search){ clock, from, to };
	for (int i = 0; i < 2; i++)
		search->cpus[i] = (struct hog_cpu){ cpus[i], NO_TID, from };
}

static struct hog_task *task_of(struct hog_search *search, u32 tid)
{
	u32 place = map_get(&search->places, tid);

	if (place == MAP_NONE) {
		place = search->tasks.count;
		map_put(&search->places, tid, place);
		*array_push(&search->tasks) =
			(struct hog_task){ .tid = tid, .policy = UNKNOWN_8 };
	}
	return &search->tasks.at[place];
}

static void set_name(struct hog_search *search, u32 tid, const char *comm)
{
	memcpy(task_of(search, tid)->comm, comm, RECORD_COMM_SIZE - 1);
}

static void set_policy(struct hog_search *search, u32 tid, u8 policy, u8 prio)
{
	struct hog_task *task = task_of(search, tid);

	task->policy = policy;
	task->prio = prio;
}

static void learn(struct hog_search *search, const void *record)
{
	const struct rec_context *context = record;
	const struct rec_switch *change = record;
	const struct rec_rename *rename = record;
	const struct rec_fork *fork = record;

	if (record_id(record) == EV_CONTEXT)
		set_name(search, context->tid, context->comm);
	else if (record_id(record) == EV_RENAME)
		set_name(search, rename->target, rename->comm);
	else if (record_id(record) == EV_FORK)
		set_name(search, fork->child, fork->comm);
	else if (record_id(record) == EV_SWITCH)
		set_policy(search, change->next, change->next_policy,
			   change->next_prio);
}

/* Gives the time up to @clock to the task that is on the CPU. */
static void advance(struct hog_search *search, struct hog_cpu *cpu, u64 clock,
		    bool is_seen)
{
	struct hog_task *task;

	clock = MIN(clock, search->to);
	if (clock <= cpu->since)
		return;
	if (cpu->tid && cpu->tid != NO_TID) {
		task = task_of(search, cpu->tid);
		task->cpu = cpu->cpu;
		*(is_seen ? &task->seen : &task->assumed) += clock - cpu->since;
	}
	cpu->since = clock;
}

static struct hog_cpu *our_cpu(struct hog_search *search, int cpu)
{
	for (int i = 0; i < 2; i++)
		if (search->cpus[i].cpu == cpu)
			return &search->cpus[i];
	return NULL;
}

/*
 * The module loses a buffer's newest events, and ftrace older ones.  The time of a
 * loss is credited to the tasks on both sides, so the events that were kept decide.
 */
static void follow_cpu(struct hog_search *search, struct hog_cpu *cpu,
		       const struct run_place *place)
{
	const struct rec_dropped *loss = place->record;

	if (record_id(loss) == EV_DROPPED) {
		u64 began = cpu->since;

		advance(search, cpu, loss->to_ns, false);
		if (loss->to_ns >= search->to)
			return;
		*cpu = (struct hog_cpu){ cpu->cpu, NO_TID, began, true };
	} else if (place->tid != NO_TID) {
		cpu->tid = place->tid;
		advance(search, cpu, place->walker.clock, !cpu->is_after_loss);
		cpu->tid = place->walker.tid;
		cpu->is_after_loss = false;
	}
}

void hog_search_run(struct hog_search *search, const struct origin *origin,
		    const struct run *run)
{
	struct hog_cpu *cpu = our_cpu(search, origin->cpu);

	if (origin->kind != ORIGIN_CPU || origin->clock != search->clock)
		return;
	for_each_record(place, origin, run) {
		learn(search, place.record);
		if (cpu)
			follow_cpu(search, cpu, &place);
	}
}

static bool is_ours(u32 tid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/task/%u", tid);
	return !access(path, F_OK);
}

static u64 time_of(const struct hog_task *task)
{
	return task->seen + task->assumed;
}

/* A task that had less than a quarter of the wait is not its cause. */
static struct hog_task longest_in_events(struct hog_search *search)
{
	struct hog_task longest = { .seen = (search->to - search->from) / 4 };

	for (int i = 0; i < 2; i++)
		advance(search, &search->cpus[i], search->to, false);
	array_for_each(task, &search->tasks)
		if (time_of(task) > time_of(&longest) && !is_ours(task->tid))
			longest = *task;
	return longest;
}

/*
 * /proc gives the task's CPU time since it began, in clock ticks.  That may or
 * may not bear on the wait, so it counts as assumed.
 */
static struct hog_task read_stat(const char *path)
{
	char *line = machine_read_line(path), *rest = strrchr(line, ')');
	struct hog_task task = { .tid = strtoul(line, NULL, 10),
				 .policy = UNKNOWN_8 };
	const char *word;

	for (int column = STAT_STATE - 1; (word = strsep(&rest, " "));
	     column++) {
		u64 value = strtoull(word, NULL, 10);

		if (column == STAT_USER_TIME || column == STAT_SYSTEM_TIME)
			task.assumed += value;
		else if (column == STAT_CPU)
			task.cpu = (int)value;
		else if (column == STAT_RT_PRIORITY)
			task.prio = RECORD_PRIO(99 - value);
		else if (column == STAT_POLICY)
			task.policy = value;
	}
	free(line);
	return task;
}

static bool has_rt_priority(const struct hog_task *task)
{
	return task->policy == POLICY_FIFO || task->policy == POLICY_RR;
}

/* The stopper threads show as FIFO 99, and their time is mostly from boot. */
static bool is_stopper(u32 tid)
{
	char *name = machine_task_name(tid);
	bool found = has_prefix(name, "migration/");

	free(name);
	return found;
}

static struct hog_task likeliest_in_proc(struct hog_search *search,
					 s64 waited_ns)
{
	struct hog_task likeliest = {
		.assumed = waited_ns / 4 * sysconf(_SC_CLK_TCK) / NSEC_PER_SEC
	};
	glob_t found = {};

	glob("/proc/[1-9]*/task/*/stat", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct hog_task task = read_stat(found.gl_pathv[i]);

		if ((has_rt_priority(&task) ||
		     task.policy == POLICY_DEADLINE) &&
		    our_cpu(search, task.cpu) &&
		    task.assumed > likeliest.assumed && !is_ours(task.tid) &&
		    !is_stopper(task.tid))
			likeliest = task;
	}
	globfree(&found);
	return likeliest;
}

static char *describe(struct hog_task *task)
{
	char *name = machine_task_name(task->tid), *words;
	char path[32], policy[24] = "";
	struct hog_task now;

	/* A task may take its priority after the last switch to it. */
	snprintf(path, sizeof(path), "/proc/%u/stat", task->tid);
	now = read_stat(path);
	if (now.tid) {
		task->policy = now.policy;
		task->prio = now.prio;
	}
	if (has_rt_priority(task))
		snprintf(policy, sizeof(policy), " (%s %d)",
			 task->policy == POLICY_RR ? "RR" : "FIFO",
			 RECORD_PRIO(99) - task->prio);
	else if (task->policy == POLICY_DEADLINE)
		strcpy(policy, " (deadline)");
	words = new_string("%s%s %u%s had CPU %d",
			   task->assumed > task->seen ? "probably " : "",
			   *name       ? name :
			   *task->comm ? task->comm :
					 "task",
			   task->tid, policy, task->cpu);
	free(name);
	return words;
}

char *hog_search_result(struct hog_search *search, s64 waited_ns)
{
	struct hog_task hog = longest_in_events(search);

	if (!hog.tid)
		hog = likeliest_in_proc(search, waited_ns);
	return hog.tid ? describe(&hog) : NULL;
}

void hog_search_free(struct hog_search *search)
{
	free(search->tasks.at);
	map_free(&search->places);
	*search = (struct hog_search){};
}
