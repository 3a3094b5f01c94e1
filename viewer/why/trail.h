/* SPDX-License-Identifier: MIT */
/* The findings that lead from a thread to a piece of its time, and the blame. */
#ifndef WHY_TRAIL_H
#define WHY_TRAIL_H

#include "viewer/why/parts.h"

/* The root and a FOR_CAUSE come before the first finding. */
#define PATH_START 2

struct trail {
	struct history *history;
	struct parts *parts;
	size_t depth;
	struct finding path[MAX_PATH];
};

/* Adds a finding, for the caller to fill in further and later to drop. */
struct finding *trail_push(struct trail *trail, enum reason reason, u32 task);
/* Gives @piece to the findings so far, and drops the last. */
void trail_end(struct trail *trail, struct piece piece);
/* Whether the trail has come through @task. */
bool trail_has(const struct trail *trail, u32 task);

static inline const struct task *task_of(const struct trail *trail, u32 task)
{
	return model_task(trail->history->model, task);
}

static inline bool is_idle(const struct trail *trail, u32 task)
{
	return task == NO_TASK || task_of(trail, task)->idle_cpu != NO_CPU;
}

static inline struct cpu_history *cpu_of(const struct trail *trail, s16 cpu)
{
	return cpu >= 0 && cpu < trail->history->cpus.count ?
		       &trail->history->cpus.at[cpu] :
		       NULL;
}

static inline s64 within(struct piece piece, s64 ns)
{
	return MIN(MAX(ns, piece.from_ns), piece.to_ns);
}

static inline void give(struct trail *trail, enum reason reason, u32 task,
			struct piece piece)
{
	trail_push(trail, reason, task);
	trail_end(trail, piece);
}

/* attribute.c */
void share_out(struct trail *trail, u32 task, struct piece whole);
/* Asks about the task that the last finding waited for, and drops that. */
void follow(struct trail *trail, u32 task, struct piece piece);

/* contention.c */
void share_cpu(struct trail *trail, u32 task, const struct phase *phase,
	       struct piece whole);
void give_to_interrupt(struct trail *trail, u32 task, s16 cpu,
		       const struct turn *turn, struct piece piece);

/* waits.c */
void share_sleep(struct trail *trail, u32 task, const struct phase *phase,
		 struct piece piece);
void share_spin(struct trail *trail, u32 task, const struct phase *phase,
		struct piece piece);
struct piece share_yield(struct trail *trail, u32 task,
			 const struct phase *phase, struct piece piece);

#endif
