/* SPDX-License-Identifier: MIT */
/* Two runs side by side: their threads, their causes and their settings. */
#ifndef RUN_COMPARE_H
#define RUN_COMPARE_H

#include "viewer/run/compare_settings.h"
#include "viewer/run/run.h"

struct compared_thread {
	struct run_thread *thread;
	struct run_sample sample;
	/* A cause that makes no cycle longer than this may be outside the tail. */
	s64 longest_punctual_ns[CYCLE_MEASURES];
	/* As settings, from its first log; or NULL. */
	char *affinity;
	char *quota;
	s64 runtime_ns; /* under SCHED_DEADLINE; or 0 */
	bool is_extra; /* it is read only because the other run has its name */
	bool is_matched;
	u64 chief_cycles; /* of the loop whose noise the sample has */
};

/* The CPU time of all normal tasks of one name. */
struct task_load {
	char comm[RECORD_COMM_SIZE + 1];
	s64 ran_ns;
};

struct compared_run {
	struct whole_run run;
	ARRAY(struct compared_thread *) threads; /* by their numbers */
	ARRAY(struct task_load) loads;
	s64 recorded_ns;
	struct machine_view machine; /* of its first log */
	struct setting_changes drift; /* from that log to the others */
};

enum cause_fate {
	CAUSE_WENT,
	CAUSE_CAME,
	/* Chance, a doubt or a wider spread may explain that the other run lacks it. */
	CAUSE_ONLY_OLD,
	CAUSE_ONLY_NEW,
	CAUSE_STAYED,
};

/* A run's groups that are one cause. */
struct cause_side {
	const struct tail_group *worst; /* NULL if it has none */
	u64 cycles;
	u64 incidents;
};

struct compared_cause {
	struct cause_side sides[RUN_SIDES];
	enum cause_fate fate;
};

/* Why it cannot be told whether a thread changed. */
enum pair_doubt {
	PAIR_CERTAIN,
	PAIR_HIDDEN, /* the run may have had worse cycles than it shows */
	PAIR_UNLIKE, /* the two have different kinds of cycle */
	PAIR_RARE, /* the two are the same, but for a rare delay */
	PAIR_MISSES, /* the misses changed, perhaps by chance, and no figure did likewise */
	PAIR_CONTESTED, /* many cycles went one way, and outliers the other */
	PAIR_SHORT, /* the run has too few cycles to show a change */
};

struct thread_pair {
	struct compared_thread *sides[RUN_SIDES];
	struct sample_changes seen; /* in the cycles that the logs have */
	enum run_change change; /* STAYED_SAME if there is a doubt */
	enum pair_doubt doubt;
	enum run_side doubted; /* the run that it is about */
	bool has_limit; /* so its misses mean the same in both runs */
	ARRAY(struct compared_cause)
	causes; /* by fate, and then the worst first */
	struct setting_changes settings;
};

/* All zeros is an empty one. */
struct run_comparison {
	struct compared_run runs[RUN_SIDES];
	/* Real-time threads first; then the worse, the doubtful, the better and the rest. */
	ARRAY(struct thread_pair) pairs;
	ARRAY(struct run_thread *) unmatched[RUN_SIDES];
	struct setting_changes machine;
	struct setting_changes recording;
};

/* Call comparison_free() even if it fails. */
int comparison_make(struct run_comparison *comparison,
		    char *const names[RUN_SIDES],
		    const struct input_options *input,
		    const struct run_options *options, struct error *err);
void comparison_free(struct run_comparison *comparison);

/* Whether losses or doubts may hide the worst cycles of that side. */
bool pair_side_is_doubted(const struct run_comparison *comparison,
			  const struct thread_pair *pair, enum run_side side);

static inline struct run_thread *pair_thread(const struct thread_pair *pair,
					     enum run_side side)
{
	return pair->sides[side]->thread;
}

/* The group with the cause's worst cycle in either run. */
static inline const struct tail_group *
compared_cause_worst(const struct compared_cause *cause)
{
	const struct tail_group *old = cause->sides[OLD_RUN].worst;
	const struct tail_group *new = cause->sides[NEW_RUN].worst;

	return old && (!new || old->worst_ns > new->worst_ns) ? old : new;
}

/* compare_read.c */

/* Reads both runs, and pairs their threads. */
int compare_read(struct run_comparison *comparison,
		 char *const names[RUN_SIDES],
		 const struct input_options *input,
		 const struct run_options *options, struct error *err);
void compared_run_free(struct compared_run *run);

/* compare_threads.c */

/* Whether two tasks' names, which may be NULL, differ at most by an interrupt's number. */
bool compare_names_match(const char *a, const char *b);
/* Whether both keep about the same period, or neither keeps one. */
bool compare_periods_match(const struct run_thread *a,
			   const struct run_thread *b);
/* Fills in the pairs' sides and the unmatched threads, in place of any earlier ones. */
void compare_match_threads(struct run_comparison *comparison);

/* compare_background.c */

void compare_add_loads(struct compared_run *run, const struct run_part *part);
/* As in struct sample_pair.  @pair has its settings. */
bool compare_has_background(const struct run_comparison *comparison,
			    const struct thread_pair *pair, enum run_side side);

/* compare_causes.c.  @pair has its verdict. */
void compare_causes(const struct run_comparison *comparison,
		    struct thread_pair *pair);

#endif
