// SPDX-License-Identifier: MIT
/*
 * Writes threads' births and deaths, and an unbroken chain of switches on each
 * CPU.
 */
#include "convert/export/perfetto/perfetto.h"

/*
 * This is MAX_PRIO, which no task has.  A missing field would read as the
 * highest.
 */
#define UNKNOWN_PRIO 140

/* This bit is set in a process's count of threads once its leader has exited. */
#define LEADER_GONE (1U << 31)

/* One side of a switch. */
struct switch_side {
	u32 task;
	u32 tid;
	u8 prio;
};

static s64 kernel_prio(u8 prio)
{
	return prio == UNKNOWN_8 ? UNKNOWN_PRIO : prio - RECORD_PRIO(0);
}

/*
 * ftrace has no bit for "unknown", so that becomes a sleep, which Perfetto
 * leaves blank.
 */
static u32 state_bits(const struct perfetto *trace, u8 state)
{
	static const struct {
		u16 now;
		u16 before_4_14;
	} bits[] = {
		[STATE_RUNNABLE] = { 0, 0 },	[STATE_SLEEPING] = { 1, 1 },
		[STATE_BLOCKED] = { 2, 2 },	[STATE_STOPPED] = { 4, 4 },
		[STATE_TRACED] = { 8, 8 },	[STATE_DEAD] = { 16, 16 },
		[STATE_ZOMBIE] = { 32, 32 },	[STATE_PARKED] = { 64, 1 },
		[STATE_IDLE] = { 128, 1 },	[STATE_IO] = { 2, 2 },
		[STATE_PREEMPTED] = { 256, 0 },
	};

	if (state >= ARRAY_SIZE(bits))
		state = STATE_SLEEPING;
	return trace->has_new_states ? bits[state].now :
				       bits[state].before_4_14;
}

static u32 thread_count(const struct perfetto *trace, u32 pid)
{
	u32 count = map_get(&trace->thread_counts, pid);

	return count == MAP_NONE ? 0 : count;
}

static void add_to_process(struct perfetto *trace, u32 task, u32 pid)
{
	map_put(&trace->pids, task, pid);
	map_put(&trace->thread_counts, pid, thread_count(trace, pid) + 1);
}

static void put_process(struct perfetto *trace, u32 task)
{
	struct text *out = &trace->walk.out;
	size_t process = pb_open(out, TREE_PROCESS);
	u32 parent = walk_parent_pid(&trace->walk, task);

	pb_number(out, PROCESS_PID, model_task(trace->walk.model, task)->pid);
	if (parent != NO_TID)
		pb_number(out, PROCESS_PPID, parent);
	pb_string(out, PROCESS_CMDLINE, walk_comm(&trace->walk, task));
	pb_close(out, process);
}

/* A thread is described once, as soon as its process is known. */
void perfetto_thread_describe(struct perfetto *trace, u32 id)
{
	struct text *out = &trace->walk.out;
	size_t packet, tree, thread;
	const struct task *task;

	if (!walk_is_thread(trace->walk.model, id))
		return;
	task = model_task(trace->walk.model, id);
	if (task->pid == NO_TID || map_get(&trace->pids, id) != MAP_NONE)
		return;
	add_to_process(trace, id, task->pid);
	packet = perfetto_packet_open(trace, MAIN_SEQUENCE);
	tree = pb_open(out, PACKET_PROCESS_TREE);
	if (task->tid == task->pid)
		put_process(trace, id);
	thread = pb_open(out, TREE_THREAD);
	pb_number(out, THREAD_TID, task->tid);
	pb_string(out, THREAD_NAME, walk_comm(&trace->walk, id));
	pb_number(out, THREAD_TGID, task->pid);
	pb_close(out, thread);
	pb_close(out, tree);
	pb_close(out, packet);
}

static void put_free(struct perfetto *trace, int cpu, u32 tid)
{
	struct perfetto_ftrace ftrace =
		perfetto_ftrace_open(trace, cpu, 0, NESTING_TASK, FTRACE_FREE);

	pb_number(ftrace.out, FREE_PID, tid);
	perfetto_ftrace_close(trace, &ftrace);
}

/* Perfetto ends a process with its leader, so the leader is freed last. */
static void free_thread(struct perfetto *trace, int cpu, u32 task, u32 tid)
{
	u32 pid = map_get(&trace->pids, task), count;

	if (tid != pid)
		put_free(trace, cpu, tid);
	if (pid == MAP_NONE)
		return;
	count = (thread_count(trace, pid) - 1) | (tid == pid ? LEADER_GONE : 0);
	if (count == LEADER_GONE)
		put_free(trace, cpu, pid);
	map_put(&trace->thread_counts, pid,
		count == LEADER_GONE ? MAP_NONE : count);
	map_put(&trace->pids, task, MAP_NONE);
}

static void put_switch(struct perfetto *trace, int number,
		       struct switch_side prev, u8 state,
		       struct switch_side next)
{
	struct perfetto_ftrace ftrace = perfetto_ftrace_open(
		trace, number, prev.tid, NESTING_TASK, FTRACE_SWITCH);
	struct perfetto_cpu *cpu = perfetto_cpu(trace, number);
	const struct export_walk *walk = &trace->walk;
	struct text *out = ftrace.out;

	pb_string(out, SWITCH_PREV_COMM, walk_comm(walk, prev.task));
	pb_number(out, SWITCH_PREV_PID, prev.tid);
	pb_number(out, SWITCH_PREV_PRIO, kernel_prio(prev.prio));
	pb_number(out, SWITCH_PREV_STATE, state_bits(trace, state));
	pb_string(out, SWITCH_NEXT_COMM, walk_comm(walk, next.task));
	pb_number(out, SWITCH_NEXT_PID, next.tid);
	pb_number(out, SWITCH_NEXT_PRIO, kernel_prio(next.prio));
	perfetto_ftrace_close(trace, &ftrace);
	cpu->task = next.task;
	cpu->tid = next.tid;
	cpu->has_switched = true;
}

static struct switch_side side_of(const struct perfetto *trace, u32 id)
{
	const struct task *task;

	if (id == NO_TASK)
		return (struct switch_side){ NO_TASK, 0, UNKNOWN_8 };
	task = model_task(trace->walk.model, id);
	return (struct switch_side){ id, task->tid, task->prio };
}

/* Adds a switch that the log does not have.  An unknown task is shown as idle. */
static void add_switch(struct perfetto *trace, int number, u32 task, u8 state)
{
	struct perfetto_cpu *cpu = perfetto_cpu(trace, number);
	struct switch_side prev = side_of(trace, cpu->task);
	struct switch_side next = side_of(trace, task);

	prev.tid = cpu->tid;
	if (!prev.tid && !next.tid)
		return;
	put_switch(trace, number, prev, state, next);
	perfetto_track_remark(trace, number, TRACK_EVENT_INSTANT,
			      "added switch");
}

static void show_first_task(struct perfetto *trace, int number, u32 task)
{
	struct perfetto_cpu *cpu = perfetto_cpu(trace, number);

	if (cpu->shows_first_task)
		perfetto_track_remark(trace, number, TRACK_EVENT_END, NULL);
	cpu->shows_first_task = walk_is_thread(trace->walk.model, task);
	if (!cpu->shows_first_task)
		return;
	text_clear(&trace->scratch);
	text_task(&trace->scratch, trace->walk.model, task, trace->walk.ns);
	perfetto_track_remark(trace, number, TRACK_EVENT_BEGIN,
			      text_string(&trace->scratch));
}

/* A whole log that lost nothing keeps exactly its own switches. */
void perfetto_set_cpu_task(struct perfetto *trace, int number, u32 task)
{
	if (trace->walk.job->has_from ||
	    perfetto_cpu(trace, number)->has_switched)
		add_switch(trace, number, task, UNKNOWN_8);
	else
		show_first_task(trace, number, task);
}

static void take_switch(struct perfetto *trace, const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	struct switch_side prev = { event->task, event->record.tid,
				    record->prev_prio };
	struct switch_side next = { event->other, record->next,
				    record->next_prio };
	int number = event->record.cpu;
	struct perfetto_cpu *cpu = perfetto_cpu(trace, number);

	show_first_task(trace, number, NO_TASK);
	if (cpu->has_switched && cpu->task != event->task)
		add_switch(trace, number, event->task, UNKNOWN_8);
	/*
	 * An exec may have changed the tid, and Perfetto ends a slice only by
	 * the old one.
	 */
	if (cpu->has_switched || prev.tid == NO_TID)
		prev.tid = cpu->tid;
	put_switch(trace, number, prev, record->prev_state, next);
	if (walk_is_last_switch(record) && prev.tid)
		free_thread(trace, number, event->task, prev.tid);
	perfetto_thread_describe(trace, event->other);
}

static void take_waking(struct perfetto *trace, const struct event *event)
{
	struct perfetto_ftrace ftrace =
		perfetto_ftrace_open_as(trace, event, FTRACE_WAKING);
	const struct rec_waking *record = event->record.data;

	pb_string(ftrace.out, WAKING_COMM,
		  walk_comm(&trace->walk, event->other));
	pb_number(ftrace.out, WAKING_PID, record->target);
	pb_number(ftrace.out, WAKING_PRIO, kernel_prio(record->prio));
	if (record->target_cpu != UNKNOWN_16)
		pb_number(ftrace.out, WAKING_CPU, record->target_cpu);
	perfetto_ftrace_close(trace, &ftrace);
}

/* Perfetto's event must say whether it makes a thread or a process. */
static bool take_fork(struct perfetto *trace, const struct event *event)
{
	const struct rec_fork *record = event->record.data;
	u32 pid = model_task(trace->walk.model, event->other)->pid;
	struct perfetto_ftrace ftrace;

	if (record->thread == UNKNOWN_8)
		return false;
	ftrace = perfetto_ftrace_open_as(trace, event, FTRACE_NEWTASK);
	pb_number(ftrace.out, NEWTASK_PID, record->child);
	pb_string(ftrace.out, NEWTASK_COMM,
		  walk_comm(&trace->walk, event->other));
	pb_number(ftrace.out, NEWTASK_CLONE_FLAGS,
		  record->thread ? CLONE_THREAD : 0);
	perfetto_ftrace_close(trace, &ftrace);
	if (!record->thread)
		map_put(&trace->thread_counts, pid, MAP_NONE);
	if (pid != NO_TID)
		add_to_process(trace, event->other, pid);
	return true;
}

bool perfetto_thread_event(struct perfetto *trace, const struct event *event)
{
	if (event->other == NO_TASK)
		return false;
	if (event->record.id == EV_SWITCH)
		take_switch(trace, event);
	else if (event->record.id == EV_WAKING)
		take_waking(trace, event);
	else
		return event->record.id == EV_FORK && take_fork(trace, event);
	return true;
}

void perfetto_threads_finish(struct perfetto *trace)
{
	for (int cpu = 0; cpu < trace->cpus.count; cpu++) {
		show_first_task(trace, cpu, NO_TASK);
		if (trace->walk.job->has_to)
			add_switch(trace, cpu, NO_TASK, STATE_RUNNABLE);
	}
	map_free(&trace->pids);
	map_free(&trace->thread_counts);
}
