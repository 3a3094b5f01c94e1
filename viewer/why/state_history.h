/* SPDX-License-Identifier: MIT */
/*
 * What every task and CPU did in a window of time, held for random access.  A
 * history loads what is asked for with a replay of its own, which goes on from one
 * interval to the next, and drops the oldest states to stay within a fixed size.
 *
 * Questions are about a slice of the window.  An answer rests on the events from a
 * checkpoint up to LOOK_AHEAD_NS after the slice, and beyond that only on how a sleep
 * or a handler ends.  The interval alone decides on the checkpoint, so no answer
 * depends on earlier questions.  A replay does not know how the sleeps and turns on
 * a CPU before its checkpoint began, so it may say less of those.
 */
#ifndef WHY_STATE_HISTORY_H
#define WHY_STATE_HISTORY_H

#include "lib/cycles/scan.h"
#include "lib/base/map.h"
#include "viewer/why/absences.h"
#include "viewer/why/code_stack.h"

#define NO_INDEX UINT32_MAX
#define NO_CODE UINT64_MAX
/* The kernel counts steal time and faults at a later tick, so they may come this late. */
#define LOOK_AHEAD_NS (2 * LONGEST_TICK_NS)

enum stall {
	STALL_FAULT = 1,
	STALL_RECLAIM = 2,
	STALL_COMPACT = 4,
	STALL_LOCK = 8
};

struct page_fault {
	s64 from_ns;
	u64 address;
	u64 code; /* or NO_CODE */
	u32 repeats; /* earlier faults that have the same time */
};

enum handler_end {
	HANDLER_OPEN, /* as far as the log has been read */
	HANDLER_RETURNED,
	HANDLER_END_UNKNOWN,
};

struct signal_handler {
	s64 from_ns;
	u64 code; /* or NO_CODE */
	u32 sender; /* or NO_TASK */
	u8 signal; /* 0 outside a handler */
	u8 end;
};

/*
 * A task's state until its next phase.  Here and in the next two structures,
 * from_ns must be the first member, because state_history_find() casts to it.
 */
struct task_phase {
	s64 from_ns;
	struct page_fault fault;
	u32 handler; /* an index into the task's handlers, or NO_INDEX */
	u32 sleep; /* likewise, of its last sleep */
	u32 spin; /* likewise, of the wait for a lock in which it spins */
	u32 call; /* or UNKNOWN_32 */
	s16 cpu;
	u8 activity;
	u8 stalls;
	u8 prio;
	u8 policy;
};

/* A CPU's state until its next phase. */
struct cpu_phase {
	s64 from_ns;
	s64 began_ns; /* when the interrupt began, else the task's time here */
	u32 task; /* under an interrupt too; or NO_TASK */
	/*
	 * A ready task, in whose place the scheduler chose a lower class; or
	 * NO_TASK.
	 */
	u32 passed_over;
	u16 label;
	u8 activity;
	u8 prio;
	u8 policy;
	bool task_raised;
	bool realtime_passed_over;
};

struct code_sample {
	s64 from_ns;
	u64 code;
	bool kernel;
};

/* What a DEADLINE event says of the time until the task's next. */
struct deadline_state {
	s64 from_ns;
	s64 runtime_ns;
	struct interval throttled; /* for lack of runtime; it may be empty */
};

/* A FAULT_COUNT event, at the last moment of the running that it covers. */
struct fault_count {
	s64 from_ns;
	s64 counted_ns; /* the event's own time */
	u32 count;
	bool locked;
};

/* A fork that copied the process's memory. */
struct process_fork {
	s64 from_ns;
	u32 task; /* the thread that forked */
};

/* A task's innermost span, until the next of these. */
struct span_phase {
	s64 from_ns;
	u32 name; /* a model_string(), or UNKNOWN_32 */
};

struct idle_spell {
	s64 from_ns;
	s64 to_ns; /* END_OF_TIME until the CPU is seen to leave it */
	u8 state; /* as the cpuidle driver counts */
};

/* A CPU's frequency, until the next of these. */
struct cpu_speed {
	s64 from_ns;
	u32 khz; /* 0 if unknown */
};

/* The timer of some cgroup's CPU quota has begun a new period. */
struct quota_refill {
	s64 from_ns;
	s16 cpu;
};

struct kept_stack {
	s64 from_ns;
	s64 found_ns; /* when the interrupt that took it began, else @from_ns */
	s64 turn_ns; /* when its task had got the CPU */
	s64 slept_ns; /* when its task's last sleep began */
	s64 delay_ns; /* or 0 */
	struct code_stack *stack;
	u32 target; /* a tid, or UNKNOWN_24 */
	u8 moment; /* MOMENT_TRACED only if its frames show no other */
};

/* A function that is run for other code, until the next of these. */
struct callback_phase {
	s64 from_ns;
	u32 sender; /* of a cross call; or NO_TASK */
	u16 function; /* a label, or NO_LABEL */
};

struct callback_phases {
	struct callback_phase *at;
	size_t count;
	size_t capacity;
};

struct kept_sleep {
	struct sleep sleep;
	s64 signal_ns; /* when the log showed its signal */
};

struct task_history {
	ARRAY(struct task_phase) phases; /* the last is the present */
	ARRAY(struct kept_sleep) sleeps;
	ARRAY(struct sleep) spins;
	ARRAY(struct signal_handler) handlers;
	ARRAY(struct code_sample) samples;
	ARRAY(struct fault_count) fault_counts;
	ARRAY(struct process_fork)
	forks; /* a leader has those of all its threads */
	ARRAY(struct span_phase) spans;
	ARRAY(struct kept_stack) stacks;
	struct callback_phases work;
	s64 wakeable_ns; /* no later wake-up is that of its last sleep */
	ARRAY(struct deadline_state) deadlines;
	u32 donor; /* the task that last lent it a priority, plus one */
	bool is_listed; /* among the history's changed tasks */
};

struct cpu_history {
	ARRAY(struct cpu_phase) phases;
	ARRAY(u32) preempted; /* real-time tasks that have lost this CPU */
	/* From an entry that has no exit to the next event, or the like before an exit. */
	ARRAY(struct interval) half_interrupts;
	ARRAY(struct idle_spell)
	idle_spells; /* only if the log names the states */
	ARRAY(struct cpu_speed) speeds;
	struct callback_phases hard_callbacks;
	struct callback_phases soft_callbacks;
	struct callback_phases requests; /* cross calls that it has yet to run */
	struct cpu_presence presence;
	u32 stacked_task; /* of its last CALL_STACK */
	s64 last_event_ns;
	bool after_lone_entry;
	s64 timer_ns; /* of the last timer outside a recorded interrupt */
	s64 timers_began_ns; /* of the first in its interrupt */
	s64 softirq_ns; /* when the last softirq began */
	s64 switched_ns;
	s64 earlier_switch_ns;
};

/* The last signal of one number that was sent to a process. */
struct sent_signal {
	u64 key;
	u32 target;
	u32 sender; /* or NO_TASK */
};

/* A sleep or a handler that outlasts a slice is kept, to save reading on again. */
struct long_wait {
	u32 task;
	struct sleep sleep;
	struct signal_handler handler;
};

/* Who ran longest in the period up to @asked_ns, of the tasks that share a limit. */
struct budget_user {
	s64 asked_ns;
	s64 period_ns;
	/* A task under the cgroup's quota, or NO_TASK for the real-time budget. */
	u32 member;
	int cpu; /* of the real-time budget, or NO_CPU */
	bool since_refill; /* the period began with the last refill, if that is later */
	/* These are the answer. */
	u32 task; /* or NO_TASK */
	s64 ran_ns;
};

struct history_loader {
	const struct cycle_scan *scan;
	struct replay *replay;
	struct sleeps sleeps;
	s64 checkpoint_ns; /* as state_history_checkpoint_ns() gave it */
	/* It has been read, and is past the window.  NULL at the log's end. */
	const struct event *next;
	bool has_read_ahead; /* so the phases cannot be continued */
	ARRAY(struct long_wait) long_waits;
};

struct state_history {
	const struct model *model;
	const struct replay *replay;
	const struct step *step;
	size_t changes_taken; /* of that step */
	struct sleeps *sleeps;
	struct history_loader loader;

	s64 began_ns; /* where the replay did */
	struct interval window;
	struct interval slice;
	/* Of the last event that changed a time more than LOOK_AHEAD_NS before it. */
	s64 revised_ns;
	ARRAY(struct budget_user) budget_users; /* the answers so far */
	/* Those that the attribution is to allow for; or NULL. */
	const struct cpu_absences *absences;

	ARRAY(struct task_history *) tasks; /* may be NULL outside a life */
	ARRAY(struct cpu_history) cpus;
	ARRAY(u32) changed_tasks; /* only these can have anything to trim */
	ARRAY(struct quota_refill) refills;
	struct frequencies frequencies; /* after the last event */
	ARRAY(struct sent_signal) signals;
	struct map signal_numbers; /* by process and signal */
	size_t signals_kept; /* by the last trim */
	size_t added_bytes; /* since the last trim */
	s64 trimmed_ns; /* the time of the last trim */
	size_t window_bytes; /* about the most that it keeps; 0 for the default */

	bool has_idle_tasks;
	bool has_half_interrupts;
	bool faults_are_endless; /* so the model gives them no lane */
	bool saw_fork;
	bool saw_stack;
	bool names_idle_states;
};

/* The scan must be done. */
void state_history_init(struct state_history *history,
			const struct cycle_scan *scan);
void state_history_free(struct state_history *history);

/* Intervals for whose starts this is equal can share a replay. */
s64 state_history_checkpoint_ns(const struct cycle_scan *scan, s64 from_ns);
/* Comes before the slices of @time, in which the history will be asked about @task. */
void state_history_begin_interval(struct state_history *history, u32 task,
				  struct interval time);
/* Makes the slice as much of @time, from its start, as memory allows. */
void state_history_slice(struct state_history *history, struct interval time);

const struct task_history *state_history_task(struct state_history *history,
					      u32 task);
/* NULL if the log has no such CPU. */
const struct cpu_history *state_history_cpu(struct state_history *history,
					    int cpu);
/* The lowest CPU that was idle for most of @time, or NO_CPU. */
s16 state_history_idle_cpu(struct state_history *history, struct interval time);
/* Whether the log says when faults end. */
bool state_history_ends_faults(struct state_history *history);

/* Whether @phase is in @array, and begins by the end of the slice. */
#define state_history_has(history, array, phase)   \
	((phase) < (array)->at + (array)->count && \
	 (phase)->from_ns <= (history)->slice.to_ns)

/*
 * The signal handler that @task is in during @phase, or NULL.  One that is never
 * seen to return does not count: it may have left by siglongjmp at any time.
 */
const struct signal_handler *
state_history_handler(struct state_history *history, u32 task,
		      const struct task_phase *phase);

/* The last sleep to begin by @phase, with its wake-up if the log has that. */
struct sleep state_history_sleep(struct state_history *history, u32 task,
				 const struct task_phase *phase);

/* The start of that sleep, for what does not depend on its end; or NULL. */
static inline const struct sleep *
state_history_sleep_start(const struct state_history *history, u32 task,
			  const struct task_phase *phase)
{
	return phase->sleep == NO_INDEX ?
		       NULL :
		       &history->tasks.at[task]->sleeps.at[phase->sleep].sleep;
}

/* Fills in the answer to @user. */
void state_history_budget(struct state_history *history,
			  struct budget_user *user);

/* The first thread of @task's process at @ns, or NO_TASK. */
u32 state_history_leader(const struct state_history *history, u32 task, s64 ns);

/* The last of @count items that begins by @ns, else the first. */
static inline size_t state_history_find(const void *items, size_t count,
					size_t size, s64 ns)
{
	size_t at = 0;

	for (; count > 1; count -= count / 2)
		if (*(const s64 *)(items + (at + count / 2) * size) <= ns)
			at += count / 2;
	return at;
}

static inline const struct cpu_phase *
cpu_phase_of(const struct cpu_history *cpu, s64 ns)
{
	return &cpu->phases.at[state_history_find(
		cpu->phases.at, cpu->phases.count, sizeof(struct cpu_phase),
		ns)];
}

static inline const struct task_phase *
task_phase_of(const struct task_history *own, s64 ns)
{
	return &own->phases.at[state_history_find(
		own->phases.at, own->phases.count, sizeof(struct task_phase),
		ns)];
}

static inline bool next_piece(const void *item, const void *end, size_t size,
			      s64 to_ns, struct interval *piece)
{
	if (item >= end || piece->to_ns >= to_ns)
		return false;
	piece->from_ns = piece->to_ns;
	piece->to_ns = item + size < end ?
			       MIN(*(const s64 *)(item + size), to_ns) :
			       to_ns;
	return true;
}

/* Cuts @whole into pieces, one for each phase of @array. */
#define for_each_piece(item, piece, array, whole)                            \
	for (typeof(*(array)->at) const *item =                              \
		     ((piece).to_ns = (whole).from_ns,                       \
		     (array)->at + state_history_find(                       \
					   (array)->at, (array)->count,      \
					   sizeof(*item), (whole).from_ns)); \
	     next_piece(item, (array)->at + (array)->count, sizeof(*item),   \
			(whole).to_ns, &(piece));                            \
	     item++)

#endif
