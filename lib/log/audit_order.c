// SPDX-License-Identifier: MIT
/* Finds CPUs whose clocks differ, by effects that come before their causes. */
#include "lib/log/audit.h"

/* A wake-up may be missing from a log, so a few early runs prove nothing. */
#define EARLY_RUNS_NEEDED 8
/* A wake-up is for the run before it, if the run after it is this much further. */
#define NEARER_BY 4

static u32 place_of(struct audit *audit, u32 tid)
{
	u32 place = map_get(&audit->task_places, tid);

	if (likely(place != MAP_NONE))
		return place;
	map_put(&audit->task_places, tid, audit->tasks.count);
	*array_push(&audit->tasks) = (struct audited_task){ .tid = tid,
							    .cpu = NO_CPU,
							    .asleep = true };
	return audit->tasks.count - 1;
}

/* Which of the two CPUs is wrong cannot be told. */
static void add_offset(const struct log *log, const struct log_record *record,
		       s64 from_ns, s64 to_ns)
{
	if (to_ns - from_ns >= CLOCK_TOLERANCE_NS)
		audit_add(log, record,
			  (struct anomaly){ from_ns, to_ns, to_ns - from_ns, 1,
					    NO_TID, NO_CPU, ANOMALY_OFFSET });
}

static void leave(const struct log *log, const struct log_record *record)
{
	const struct rec_switch *event = record->data;
	struct audit *audit = log->audit;
	struct audited_cpu *cpu = &audit->cpus[record->cpu];
	struct audited_task *task;

	if (!cpu->task || audit->tasks.at[cpu->task - 1].tid != record->tid)
		return;
	task = &audit->tasks.at[cpu->task - 1];
	/* A thread's exec gives it the tid of a leader that may still be exiting. */
	if (unlikely(cpu->taken_ns) && event->prev_state != STATE_DEAD &&
	    event->prev_state != STATE_ZOMBIE)
		add_offset(log, record, cpu->taken_ns, record->ns);
	task->asleep = event->prev_state == STATE_SLEEPING;
	task->losses = audit->losses;
}

/*
 * If a waker's CPU is ahead, each wake-up comes just after its run, and seems to
 * be for the next one, although the task's CPU then idles for long.
 */
static bool was_woken_after_running(const struct audited_task *task, s64 ns)
{
	return task->unwoken_ns && task->woken_remotely &&
	       (task->woken_ns - task->unwoken_ns) * NEARER_BY <
		       ns - task->woken_ns;
}

static void check_wake_up(const struct log *log,
			  const struct log_record *record,
			  struct audited_task *task)
{
	bool from_idle = !record->tid && task->asleep &&
			 task->losses == log->audit->losses;
	bool was_early = from_idle && was_woken_after_running(task, record->ns);

	task->early_runs =
		was_early ? MIN(task->early_runs + 1, EARLY_RUNS_NEEDED) : 0;
	if (unlikely(task->early_runs == EARLY_RUNS_NEEDED))
		add_offset(log, record, task->unwoken_ns, task->woken_ns);
	task->unwoken_ns =
		was_early || (from_idle && !task->woken_ns) ? record->ns : 0;
	task->woken_ns = 0;
	task->woken_remotely = task->asleep = false;
}

void audit_switch(const struct log *log, const struct log_record *record)
{
	const struct rec_switch *event = record->data;
	struct audit *audit = log->audit;
	struct audited_cpu *cpu = &audit->cpus[record->cpu];
	struct audited_task *task;
	u32 place;

	leave(log, record);
	cpu->task = 0;
	cpu->taken_ns = 0;
	if (!event->next)
		return;
	place = place_of(audit, event->next);
	task = &audit->tasks.at[place];
	if (unlikely(task->cpu != NO_CPU &&
		     audit->cpus[task->cpu].task == place + 1))
		audit->cpus[task->cpu].taken_ns = record->ns;
	check_wake_up(log, record, task);
	task->cpu = record->cpu;
	cpu->task = place + 1;
}

void audit_waking(const struct log *log, const struct log_record *record,
		  u32 tid)
{
	u32 place = place_of(log->audit, tid);
	struct audited_task *task = &log->audit->tasks.at[place];

	task->woken_remotely = !task->woken_ns && task->cpu != record->cpu;
	task->woken_ns = task->woken_ns ?: record->ns;
}

void audit_loss(const struct log *log, const struct log_record *record)
{
	log->audit->cpus[record->cpu].task = 0;
	log->audit->losses++;
}
