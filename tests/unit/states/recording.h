/* SPDX-License-Identifier: MIT */
/* A complete ftrace recording, with the true states after each of its lines. */
#ifndef TESTS_STATES_RECORDING_H
#define TESTS_STATES_RECORDING_H

#include "lib/base/alloc.h"
#include "lib/model/row.h"

#define MOST_CPUS 4
#define MOST_TIDS 48

/* The names of the two kinds of line that are not events. */
#define STACK_LINE "stack"
#define FUNCTION_LINE "function"

struct trace_line {
	char *text; /* ends with a newline; a stack's has several */
	s64 ns;
	u32 cpu;
	u32 tid; /* of the current task */
	u32 target; /* the next, woken, migrated or new task; or 0 */
	u32 kind; /* an index into the recording's kinds */
	u32 flags_at; /* where in @text the flags begin */
	u64 enters; /* a bit for the kind of interrupt that it begins */
	u64 exits; /* the same for one that it ends */
};

/*
 * A task is ACT_NONE, ACT_RUNNING, ACT_READY or ACT_BLOCKED, and @who is its
 * CPU.  A CPU is ACT_IDLE or ACT_RUNNING, and @who is the tid.  ACT_UNKNOWN
 * agrees with anything.
 */
struct true_state {
	u8 activity;
	bool interrupted;
	s32 who;
};

struct moment {
	struct true_state cpus[MOST_CPUS];
	struct true_state tasks[MOST_TIDS]; /* by recording_slot() */
};

struct recording {
	u32 cpus;
	u32 tid_count;
	u32 tids[MOST_TIDS];
	ARRAY(char *) kinds; /* the names of its events */
	ARRAY(char *) interrupts; /* a vector, an irq or a softirq each */
	ARRAY(struct trace_line) lines;
	ARRAY(struct moment) truth; /* one for each line */
};

/* Takes over @text, which is an event as tracefs prints it. */
void recording_add(struct recording *recording, char *text);
/* Reads the lines of a file, which may be compressed.  The truth stays empty. */
void recording_read(struct recording *recording, const char *path);
void recording_free(struct recording *recording);

/* Numbers the tids from 0.  The tasks that have had one tid share a slot. */
u32 recording_slot(struct recording *recording, u32 tid);

static inline bool line_is(const struct recording *recording,
			   const struct trace_line *line, const char *kind)
{
	return !strcmp(recording->kinds.at[line->kind], kind);
}

#endif
