/* SPDX-License-Identifier: MIT */
/*
 * An open log, with the tasks, interrupts and names that it refers to.
 * Replaying the log discovers them, so counts grow and pointers are good only
 * until the next replay or call into the index.  Ids never change.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "lib/base/cpulist.h"
#include "lib/base/times.h"
#include "lib/log/reader.h"

#define NO_TASK UINT32_MAX
#define NO_LABEL UNKNOWN_16
#define NO_TIME INT64_MIN
#define END_OF_TIME INT64_MAX

#define DEADLINE_PRIO RECORD_PRIO(-1)
#define LOWEST_RT_PRIO RECORD_PRIO(99)

static inline bool prio_is_realtime(u8 prio)
{
	return prio <= LOWEST_RT_PRIO;
}

struct model;

/* A (tid, birth) pair: a reused tid is another task.  Each CPU has an idle one. */
struct task {
	s64 first_ns; /* when the log first shows it */
	s64 gone_ns; /* or END_OF_TIME */
	u32 tid; /* its last: an exec can change it */
	u32 pid; /* or NO_TID */
	u32 parent; /* the task that forked it, or NO_TASK */
	u32 birth; /* as in CONTEXT, or UNKNOWN_32 */
	u32 track;
	u32 naming; /* private: its last name */
	u32 note; /* private: its last TASK note */
	s16 idle_cpu; /* NO_CPU unless it is an idle task */
	u8 policy; /* the last seen; or UNKNOWN_8 */
	u8 prio; /* the last seen, as in RECORD_PRIO(); or UNKNOWN_8 */
	bool kernel;
};

/* An interrupt or a kernel function. */
struct label {
	char *name; /* not safe to print; NULL if the log does not define it */
	u32 irq; /* or UNKNOWN_32 */
	u16 vector; /* or UNKNOWN_16 */
	u8 kind; /* LABEL_*, or UNKNOWN_8 */
	u8 level; /* LEVEL_*, or UNKNOWN_8 */
};

/* With @follow, the log may still be growing. */
int model_open(const char *path, bool follow, struct model **model,
	       struct error *err);
void model_close(struct model *model);

/* Takes in what a followed log has gained.  A viewer leaves it to the index. */
bool model_refresh(struct model *model);
/* Takes in the rest of a followed log whose writer has gone. */
void model_stop_following(struct model *model);

const struct log *model_log(const struct model *model);
const struct dictionary *model_dictionary(const struct model *model);
s64 model_end_ns(const struct model *model);
/* When a snapshot was triggered; NO_TIME for any other log. */
s64 model_trigger_ns(const struct model *model);
/* The CPUs that were recorded; empty for a log of user events alone. */
const cpu_set_t *model_cpus(const struct model *model);
bool model_has_class(const struct model *model, enum record_class class);

/* Tasks are numbered from 0, as they are found. */
u32 model_task_count(const struct model *model);
const struct task *model_task(const struct model *model, u32 task);
/*
 * The task's name at @ns, or NULL if that is unknown; END_OF_TIME gives its last.
 * The name is not safe to print.  NULs pad it to more than RECORD_COMM_SIZE.
 */
const char *model_task_name(const struct model *model, u32 task, s64 ns);
/* Returns false if no snapshot of tasks gives the affinity. */
bool model_task_affinity(const struct model *model, u32 task, cpu_set_t *cpus);
/* The task that had @tid at @ns, else the nearest that did, else NO_TASK. */
u32 model_find_task(const struct model *model, u32 tid, s64 ns);
/* Whether its last name matches @name, as comm_matches() has it. */
bool model_task_ends_as(const struct model *model, u32 task, const char *name);
/* Whether the task ever had @thread, as a user typed it, for its name or tid. */
bool model_task_matches(const struct model *model, u32 task,
			const char *thread);
/* Sets in @tasks, by id, those that the user means by @thread.  Returns whether any. */
bool model_choose_tasks(const struct model *model, const char *thread,
			bool *tasks);

/* A label that the log does not define has no name, but is never NULL. */
const struct label *model_label(const struct model *model, u32 label);
/* The name of a span or a counter; not safe to print. */
const char *model_string(const struct model *model, u32 string);

/*
 * Reads a time from the log's start, or after an @ one of CLOCK_MONOTONIC.  A
 * NULL @text, as of an option that was not given, leaves @ns as it is.
 */
int model_parse_time(const struct model *model, const char *text, s64 *ns,
		     struct error *err);

#endif
