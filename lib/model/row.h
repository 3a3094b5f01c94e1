/* SPDX-License-Identifier: MIT */
/* What a timeline can show: rows, and the states that they pass through. */
#ifndef MODEL_ROW_H
#define MODEL_ROW_H

#include "lib/model/event.h"

enum activity {
	ACT_NONE, /* not yet born, gone, or an empty lane */
	ACT_UNKNOWN, /* the log does not say */
	ACT_LOST, /* a CPU's or a lane's events were dropped or damaged */
	ACT_IDLE, /* a CPU */
	ACT_RUNNING, /* a task; a CPU in a user task; a lane in use */
	ACT_KERNEL, /* a CPU in a kernel thread */
	ACT_INTERRUPT, /* a CPU in one; a task that is ready, under one */
	ACT_READY,
	ACT_BLOCKED,
	ACT_IO,
	ACT_STOPPED,
	ACT_COUNT
};

enum row_kind {
	/* Kind		   id, sub	who */
	ROW_ALL, /*	   -		a task; the sum of all CPUs */
	ROW_CPU, /*	   CPU		its task, outside interrupts */
	ROW_INTERRUPTS, /* CPU		a label */
	ROW_LEVEL, /*	   CPU, level	a label */
	ROW_IRQ, /*	   label	a label; the sum of all CPUs */
	/* RUNNING until all have yielded, then IDLE; READY from an overrun on. */
	ROW_FRAMES, /*	   CPU		the minor frame */
	ROW_TASK, /*	   task		its CPU, while it has or awaits one */
	/* These are a task's lanes, which row_is_lane() lists. */
	ROW_SYSCALL, /*	   task		a call, for text_syscall() */
	ROW_HANDLER, /*	   task, depth	a signal */
	ROW_SPAN, /*	   task, depth	a string */
	ROW_COUNTER, /*	   task, string	its value */
};

#define NO_WHO (-1)

static inline bool activity_is_asleep(enum activity activity)
{
	return activity == ACT_BLOCKED || activity == ACT_IO ||
	       activity == ACT_STOPPED;
}

static inline bool row_is_lane(enum row_kind kind)
{
	return kind == ROW_SYSCALL || kind == ROW_HANDLER || kind == ROW_SPAN ||
	       kind == ROW_COUNTER;
}

/* Whether the row's id is a task. */
static inline bool row_is_of_task(enum row_kind kind)
{
	return kind == ROW_TASK || row_is_lane(kind);
}

struct row {
	enum row_kind kind;
	u32 id;
	u32 sub;
};

const char *activity_name(enum activity activity);

/*
 * The rows found so far, in order of discovery: the list only grows.  A task's
 * row comes before its lanes, and a CPU's before its levels.
 */
u32 model_row_count(const struct model *model);
struct row model_row(const struct model *model, u32 number);

/*
 * A task's row has what the task did and what was done to it.  What happens in
 * an interrupt is in the interrupt's rows, not in that of the task under it.
 */
bool row_has_event(const struct model *model, struct row row,
		   const struct event *event);

#endif
