/* SPDX-License-Identifier: MIT */
/* An interval's time, as a tree in which a part's children add up to it. */
#ifndef WHY_PARTS_H
#define WHY_PARTS_H

#include "viewer/why/reasons.h"
#include "viewer/why/state_history.h"

#define MAX_PATH 96

/* One step of the reasoning about one piece of time. */
struct finding {
	/* Findings that agree in these add up to one part.  See reasons.def. */
	struct {
		enum reason reason;
		enum cause cause;
		u32 task;
		u32 other;
		u64 id;
	} is;
	s64 began_ns; /* tells one occurrence from the next */
	s64 other_ns; /* how much of the budget the other used */
	struct sleep sleep;
	u64 address; /* of a fault */
	u64 code; /* of a fault or a handler; or NO_CODE */
	const char *cgroup; /* its path, not safe to print; or NULL */
	struct code_stack *stack; /* that explains it; or NULL */
	struct code_stack *
		end_stack; /* the waker's, or that of the late switch; or NULL */
	s64 steal_ns; /* that the hypervisor took about then, if that is much */
	s64 lead_ns; /* of an absence: how much sooner it may have begun */
	u32 smis; /* that came about then */
	u32 cleared; /* a task that ran its own code meanwhile; or NO_TASK */
	u32 faults; /* counted in a run, if more than usual; else 0 */
	u32 khz; /* a run's mean frequency, if lower than usual; else 0 */
	u32 usual_khz;
	u32 repeats; /* further faults at the same moment, by a coarse clock */
	s16 cpu;
	u8 prio;
	u8 policy;
	u8 other_prio;
	u8 other_policy;
	u8 idle_state; /* its index, if the log names it; else UNKNOWN_8 */
	bool locked; /* a count of faults shows that it has called mlockall */
	bool untimed; /* the faults are somewhere in this time, which is a run's */
	u8 first_frame; /* of @stack, from which its function is sought */
	bool is_sampled; /* @stack is of one moment, and no other agrees with it */
	bool is_sent; /* the other task asked for the interrupt */
	bool inferred;
};

struct tallied_time {
	s64 ns;
	u32 id;
};

/* Time, by system call, span or callback. */
struct time_tally {
	ARRAY(struct tallied_time) entries;
};

/* What may have made a run long.  long_runs.c judges it. */
struct run_evidence {
	struct process_fork
		fork; /* the last before its end; the task may be NO_TASK */
	u64 faults; /* that FAULT_COUNT events give */
	double khz_ns; /* frequency times time */
	s64 clocked_ns; /* for which the frequency is known */
	bool locked;
};

struct place_count {
	u64 code;
	u64 count;
	bool kernel;
};

struct part {
	struct finding finding; /* of its longest occurrence */
	u64 key; /* equal in parts of two trees that have the same findings */
	s64 ns;
	s64 inferred_ns;
	u64 count;
	struct interval longest;
	struct interval latest;
	s64 latest_began_ns;
	u64 low; /* the range of its faults' addresses */
	u64 high;
	/* With TRAIT_OTHER_HAD_CPU, these five are the other task's. */
	ARRAY(struct place_count) places; /* of faults, or of samples */
	struct time_tally spans;
	struct time_tally calls;
	struct time_tally callbacks; /* by label */
	ARRAY(struct code_stack *) samples;
	struct run_evidence run;
	char *cgroup; /* the part's own copy, for its finding */
	u32 culprit; /* of a leaf; or NO_TASK */
	s16 idle_cpu; /* one that was idle in its longest preemption; or NO_CPU */
	ARRAY(u32) children; /* in the end, longest first */
};

/* Where a task was a link in the chain. */
struct chain_link {
	struct interval time;
	u32 task;
};

/* A tree that is all zeros is empty.  The first part is the root. */
struct parts {
	ARRAY(struct part) all;
	ARRAY(struct chain_link) links;
	struct map numbers; /* by key */
	struct map last_links; /* by task */
	bool has_late_timer; /* one came in the running that is counted here */
};

/* Adds @piece to the part for each finding of @path.  Returns their numbers. */
void parts_add(struct parts *parts, const struct finding *path, size_t depth,
	       struct interval piece, u32 *numbers);
void parts_link(struct parts *parts, u32 task, struct interval piece);
void part_count_place(struct part *part, u64 code, bool kernel);
void part_add_sample(struct part *part, struct code_stack *stack);
void time_tally_add(struct time_tally *tally, u32 id, s64 ns);
s64 time_tally_ns(const struct time_tally *tally, u32 id);
void parts_sort(struct parts *parts);
/*
 * The time that @parts has for the same findings as @part, which may be of
 * another tree.
 */
s64 parts_like(const struct parts *parts, const struct part *part);
/* That part itself, or NULL. */
const struct part *parts_find_like(const struct parts *parts,
				   const struct part *part);
/* Empties the tree, but keeps its memory for the next. */
void parts_clear(struct parts *parts);
/* The time that the thread itself slept on its timers, in @part. */
s64 part_own_sleep_ns(const struct parts *parts, const struct part *part);
void parts_free(struct parts *parts);

/* task_time.c: divides all of @task's time in @whole among @parts. */
void parts_attribute(struct state_history *history, u32 task,
		     struct interval whole, struct parts *parts);
/* Gives all of @whole to one @reason, whatever the task did. */
void parts_attribute_whole(struct state_history *history, u32 task,
			   enum reason reason, struct interval whole,
			   struct parts *parts);

/* Whether firmware took @part from code that seemed to run, and not from a sleep. */
static inline bool part_is_absence(const struct part *part)
{
	return part->finding.is.reason == REASON_FIRMWARE &&
	       part->finding.is.id;
}

static inline const struct part *part_child(const struct parts *parts,
					    const struct part *part, size_t n)
{
	return &parts->all.at[part->children.at[n]];
}

#endif
