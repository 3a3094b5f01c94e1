/* SPDX-License-Identifier: MIT */
/*
 * Looks for what a right clock could not have written.  The audit takes no pass
 * of its own: whichever cursor is the first to reach a record shows it here.
 */
#ifndef LOG_AUDIT_H
#define LOG_AUDIT_H

#include <pthread.h>

#include "lib/base/map.h"
#include "lib/log/log.h"

/* The last record of a source whose time the reader moved. */
struct hold {
	s64 ns;
	s32 moved_us;
};

/* Each time here is one for which the scheduler's tick was programmed. */
struct audited_tick {
	s64 due_ns; /* the last */
	s64 before_ns; /* the one before that */
	s64 right_ns; /* one from when the counter was right */
	s64 period_ns; /* the shortest seen, or 0 */
	s64 jump_ns; /* the size of a jump that has not returned, or 0 */
	u8 steady; /* so many in a row, until the CPU's tick is trusted */
	bool was_in_phase; /* the last, with the one before it */
	bool has_stepped; /* the last left a phase that two had kept */
};

struct audited_cpu {
	struct hold hold;
	struct audited_tick tick;
	s64 taken_ns; /* when another CPU switched to its task, or 0 */
	u32 chunk; /* of its last event, plus one */
	u32 task; /* its place in the tasks, plus one; 0 if idle or unknown */
};

struct audited_task {
	s64 unwoken_ns; /* when it last ran with no wake-up to explain it, or 0 */
	s64 woken_ns; /* its first wake-up since it last got a CPU, or 0 */
	u32 tid;
	u32 losses; /* the audit's count when it last left a CPU */
	s16 cpu; /* where it last ran */
	u8 early_runs; /* in a row, that came just before their wake-ups */
	bool woken_remotely;
	bool asleep;
};

struct audit {
	pthread_mutex_t lock;
	u64 records; /* that it has been shown, from the log's first */
	struct anomalies in_records;
	struct anomalies all; /* those, and what the syncs show */
	bool is_stale; /* @all is */

	u32 notes_read;
	struct map labels; /* those that matter here, as enum audited_label */
	struct hold hold; /* of the sources that are no CPU */
	struct audited_cpu cpus[MAX_CPUS];

	ARRAY(struct audited_task) tasks;
	struct map task_places; /* by tid */
	u32 losses;
};

/* audit.c */
struct audit *audit_new(void);
void audit_free(struct audit *audit);
/* @first is the number of the records that come before these. */
void audit_records(const struct log *log, const struct log_record *records,
		   size_t count, u64 first);
void audit_keep(const struct log *log, struct anomaly anomaly);
/* Keeps one that @record shows, with the interval of audit_place(). */
void audit_add(const struct log *log, const struct log_record *record,
	       struct anomaly anomaly);

/* audit_order.c: these take a CPU's records. */
void audit_switch(const struct log *log, const struct log_record *record);
/* @record makes the task @tid ready. */
void audit_waking(const struct log *log, const struct log_record *record,
		  u32 tid);
void audit_loss(const struct log *log, const struct log_record *record);

/* audit_ticks.c */
/* @record is the timer of the scheduler's tick. */
void audit_tick(const struct log *log, const struct log_record *record);
/* Whether @anomaly is a step in the tick's phase that a recorded slew explains. */
bool audit_tick_was_slewed(const struct audit *audit,
			   const struct anomaly *anomaly);

/* audit_syncs.c */
void audit_syncs(const struct log *log, struct anomalies *anomalies);
/* When the rings were last drained before @chunk, which must follow a sync. */
s64 audit_drained_ns(const struct log *log, const struct chunk *chunk);
/*
 * Gives its interval to what a record of @chunk, at @ns, shows of the counter.
 * False beside a suspend, over which the counter means nothing.
 */
bool audit_place(const struct log *log, const struct chunk *chunk, s64 ns,
		 struct anomaly *anomaly);

#endif
