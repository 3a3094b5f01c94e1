/* SPDX-License-Identifier: MIT */
/* An interval's time, as a tree in which a part's children add up to it. */
#ifndef WHY_PARTS_H
#define WHY_PARTS_H

#include "viewer/why/history.h"

#define MAX_PATH 96

enum cause {
	CAUSE_PREEMPTED,
	CAUSE_INVERSION,
	CAUSE_LOCK,
	CAUSE_WAITING,
	CAUSE_FAULTS,
	CAUSE_SIGNAL,
	CAUSE_THROTTLED,
	CAUSE_RUNNING,
	CAUSE_INTERRUPT,
	CAUSE_TIMER,
	CAUSE_IO,
	CAUSE_UNKNOWN,
};

enum reason {
	/* Reason		other, id */
	FOR_ALL, /*		the root */
	FOR_CAUSE, /*		all that have one cause */
	FOR_RUNNING,
	FOR_CALL, /*		-, a call, or UNKNOWN_32 for its own code */
	FOR_FAULT,
	FOR_RECLAIM,
	FOR_COMPACTION,
	FOR_SPINNING,
	FOR_HANDLER, /*		the sender, a signal */
	FOR_STOP,
	FOR_INTERRUPT, /*	the task that caused it, a label */
	FOR_IRQ_THREAD, /*	the thread */
	FOR_RIVAL, /*		the task that ran instead */
	FOR_LOWER_RIVAL, /*	likewise */
	FOR_IDLE_EXIT,
	FOR_RT_BANDWIDTH, /*	who used the budget */
	FOR_FAIR_SERVER, /*	likewise */
	FOR_DEADLINE_BUDGET,
	FOR_QUOTA,
	FOR_LOCK, /*		its holder, the call's signature */
	FOR_TASK, /*		the waker, likewise */
	FOR_DISK, /*		-, a label and a direction */
	FOR_DEVICE, /*		-, a label */
	FOR_SLEEP,
	FOR_SLACK,
	FOR_LATE_TIMER, /*	the task on its CPU, unless that was idle */
	FOR_TIMER_THREAD, /*	the thread */
	FOR_NO_WAKE,
	FOR_PARENT, /*		the parent */
	FOR_ABSENCE,
	FOR_UNKNOWN,
};

/* One step of the reasoning about one piece of time. */
struct finding {
	/* Findings that agree in these add up to one part. */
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
	s16 cpu;
	u8 prio;
	u8 policy;
	u8 other_prio;
	u8 other_policy;
	bool inferred;
};

struct place_count {
	u64 code;
	u64 count;
	bool kernel;
};

struct part {
	struct finding finding; /* of its longest occurrence */
	u64 key; /* the same for the like part of another tree */
	s64 ns;
	u64 count;
	struct piece longest;
	struct piece latest;
	s64 latest_began_ns;
	u64 low; /* the range of its faults */
	u64 high;
	ARRAY(struct place_count) places; /* of faults, or of samples */
	u32 culprit; /* of a leaf; or NO_TASK */
	ARRAY(u32) children; /* in the end, longest first */
};

/* Where a task was a link in the chain. */
struct chain_link {
	struct piece time;
	u32 task;
};

/* All zeros is an empty one.  The first part is the root. */
struct parts {
	ARRAY(struct part) all;
	ARRAY(struct chain_link) links;
	struct map numbers; /* by key */
	struct map last_links; /* by task */
};

const char *cause_name(enum cause cause);

/* Adds @piece to the part for each finding of @path.  Returns their numbers. */
void parts_add(struct parts *parts, const struct finding *path, size_t depth,
	       struct piece piece, u32 *numbers);
void parts_link(struct parts *parts, u32 task, struct piece piece);
void part_count_place(struct part *part, u64 code, bool kernel);
void parts_sort(struct parts *parts);
/* The time of the part of @parts that is like @part, from any tree. */
s64 parts_like(const struct parts *parts, const struct part *part);
void parts_free(struct parts *parts);

/* Shares out all of @whole, for @task. */
void attribute(struct history *history, u32 task, struct piece whole,
	       struct parts *parts);

static inline s64 piece_ns(struct piece piece)
{
	return piece.to_ns - piece.from_ns;
}

static inline const struct part *part_child(const struct parts *parts,
					    const struct part *part, size_t n)
{
	return &parts->all.at[part->children.at[n]];
}

#endif
