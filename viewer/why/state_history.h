/* SPDX-License-Identifier: MIT */
/* What every task and CPU did in a slice of time, held for random access. */
#ifndef WHY_STATE_HISTORY_H
#define WHY_STATE_HISTORY_H

#include "lib/cycles/scan.h"
#include "lib/base/map.h"

#define NO_INDEX UINT32_MAX
#define NO_CODE UINT64_MAX
/* Long enough to see throttling begin, with the kernel's default settings. */
#define LOOK_BACK_NS (100 * NSEC_PER_MSEC)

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
	u32 handler; /* an index into the history's handlers, or NO_INDEX */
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

struct task_history {
	ARRAY(struct task_phase) phases; /* the last is the present */
	ARRAY(struct code_sample) samples;
	u32 donor; /* the task that last lent it a priority, plus one */
	/* These outlasted the last slice, and are kept to save reading on again. */
	struct sleep long_sleep;
	struct signal_handler long_handler;
};

struct cpu_history {
	ARRAY(struct cpu_phase) phases;
	ARRAY(u32) preempted; /* real-time tasks that have lost this CPU */
	/* From an entry that has no exit to the next event, or the like before an exit. */
	ARRAY(struct interval) half_interrupts;
	s64 last_event_ns;
	bool after_lone_entry;
	s64 timer_ns; /* of the last timer outside a recorded interrupt */
	s64 timers_began_ns; /* of the first in its interrupt */
	s64 softirq_ns; /* when the last softirq began */
	s64 switched_ns;
	/* The last answer of state_history_budget(). */
	s64 budget_asked_ns;
	s64 budget_ns;
	u32 budget_task;
};

struct state_history {
	const struct cycle_scan *scan;
	struct model *model;
	s64 from_ns;
	s64 to_ns;
	ARRAY(struct task_history) tasks;
	ARRAY(struct cpu_history) cpus;
	ARRAY(struct sleep) sleeps;
	ARRAY(struct signal_handler) handlers;

	struct replay *replay; /* stopped just after to_ns */
	struct sleeps sleep_states;
	struct map senders; /* by process and signal */
	size_t size;
	bool faults_are_endless; /* so the model gives them no lane */
};

void state_history_init(struct state_history *history,
			const struct cycle_scan *scan);
void state_history_free(struct state_history *history);

/* Loads as much of the interval as its memory allows: up to history->to_ns. */
void state_history_load(struct state_history *history, s64 from_ns, s64 to_ns);

/*
 * The signal handler that @task is in during @phase, or NULL.  One that is never
 * seen to return does not count: it may have left by siglongjmp at any time.
 */
const struct signal_handler *
state_history_handler(struct state_history *history, u32 task,
		      const struct task_phase *phase);

/* The sleep of a blocked @phase, with its wake-up if the log has that. */
struct sleep state_history_sleep(struct state_history *history, u32 task,
				 const struct task_phase *phase);

/* The real-time task that ran longest on @cpu in the second up to @ns. */
u32 state_history_budget(struct state_history *history, int cpu, s64 ns,
			 s64 *ran_ns);

/* The last of @count items that begins by @ns, else the first. */
size_t state_history_find(const void *items, size_t count, size_t size, s64 ns);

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
