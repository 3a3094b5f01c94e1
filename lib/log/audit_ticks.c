// SPDX-License-Identifier: MIT
/*
 * Finds jumps of the counter between two syncs, by the scheduler's tick.  The tick
 * is programmed for whole milliseconds apart, and its event says how late it was
 * by CLOCK_MONOTONIC.  So its time less its lateness keeps one phase, however long
 * the CPU stalls, unless the counter is wrong.
 */
#include "lib/log/audit.h"

/* This divides the tick's period, if HZ is 100, 250 or 1000. */
#define GRID_NS NSEC_PER_MSEC
#define LONGEST_PERIOD_NS (10 * GRID_NS)
#define NOISE_NS (10 * NSEC_PER_USEC)
#define TICKS_TO_TRUST 8
/* Over a longer time, a slew could move the phase as far as a jump does. */
#define LONGEST_PAUSE_NS (25 * NSEC_PER_MSEC)

/* How far @ns is from the nearest multiple of @period_ns. */
static s64 off_grid(s64 ns, s64 period_ns)
{
	s64 rest = labs(ns) % period_ns;

	return MIN(rest, period_ns - rest);
}

static void learn_period(struct audited_tick *tick, s64 gap_ns)
{
	s64 period_ns = (gap_ns + NOISE_NS) / GRID_NS * GRID_NS;

	if (period_ns > 0 && off_grid(gap_ns, GRID_NS) <= NOISE_NS)
		tick->period_ns = MIN(period_ns, tick->period_ns ?: INT64_MAX);
}

/*
 * With skew_tick, each CPU but the first has one phase while its tick runs, and
 * the first CPU's while it is stopped.  So a CPU is trusted only if its tick runs
 * steadily in the phase of the first CPU's.
 */
static void learn_phase(struct audit *audit, int cpu, s64 due_ns)
{
	struct audited_tick *tick = &audit->cpus[cpu].tick;
	const struct audited_tick *first = &audit->cpus[0].tick;
	s64 gap_ns = due_ns - tick->due_ns;
	bool is_steady = off_grid(gap_ns, GRID_NS) <= NOISE_NS;

	if (cpu)
		is_steady &= gap_ns <= MIN(tick->period_ns, LONGEST_PERIOD_NS) +
					       NOISE_NS &&
			     first->steady == TICKS_TO_TRUST &&
			     off_grid(due_ns - first->right_ns, GRID_NS) <=
				     NOISE_NS;
	tick->steady = is_steady ? tick->steady + 1 : 0;
	tick->right_ns = due_ns;
}

static void add_jump(const struct log *log, const struct log_record *record,
		     const struct audited_tick *tick, bool is_new)
{
	struct anomaly jump = { .size_ns = tick->jump_ns,
				.count = is_new,
				.pid = NO_TID,
				.cpu = record->cpu,
				.cause = ANOMALY_JUMP,
				.is_hidden = true };

	if (!audit_place(log, &log->chunks.at[record->chunk], record->ns,
			 &jump))
		return;
	jump.from_ns = MIN(jump.from_ns, tick->before_ns);
	audit_keep(log, jump);
}

/* A jump is a step in the phase that the next tick keeps. */
static void follow(const struct log *log, const struct log_record *record,
		   struct audited_tick *tick, s64 due_ns)
{
	s64 gap_ns = due_ns - tick->due_ns, step_ns = off_grid(gap_ns, GRID_NS);
	bool is_new = tick->has_stepped && step_ns <= NOISE_NS;

	if (is_new)
		tick->jump_ns = off_grid(tick->due_ns - tick->before_ns,
					 MAX(tick->period_ns, GRID_NS));
	if (tick->jump_ns)
		add_jump(log, record, tick, is_new);
	if (off_grid(due_ns - tick->right_ns, GRID_NS) <= NOISE_NS)
		tick->jump_ns = 0;
	tick->has_stepped = tick->was_in_phase && gap_ns <= LONGEST_PAUSE_NS &&
			    step_ns >= CLOCK_TOLERANCE_NS;
	tick->was_in_phase = step_ns <= NOISE_NS;
	tick->before_ns = tick->due_ns;
}

void audit_tick(const struct log *log, const struct log_record *record)
{
	struct audited_tick *tick = &log->audit->cpus[record->cpu].tick;
	const struct chunk *chunk = &log->chunks.at[record->chunk];
	const struct rec_timer *timer = record->data;
	s64 due_ns = record->ns - timer->late_ns;
	s64 step_ns = off_grid(due_ns - tick->due_ns, GRID_NS);

	if (chunk->header.clock != RTMON_CLOCK_COUNTER || !chunk->syncs_seen ||
	    record->moved_us || timer->late_ns < 0)
		return;
	/* In a log of the first release, a stall in the probe moves the phase too. */
	if (tick->steady == TICKS_TO_TRUST && step_ns > NOISE_NS &&
	    timer->late_ns >= step_ns)
		return;
	learn_period(tick, due_ns - tick->due_ns);
	if (tick->steady < TICKS_TO_TRUST)
		learn_phase(log->audit, record->cpu, due_ns);
	else
		follow(log, record, tick, due_ns);
	tick->due_ns = due_ns;
}

/* A slew is noted only after its ticks, so they cannot be passed over as they come. */
bool audit_tick_was_slewed(const struct audit *audit,
			   const struct anomaly *anomaly)
{
	return anomaly->cause == ANOMALY_JUMP && anomaly->is_hidden &&
	       anomalies_have_slew(&audit->in_records, anomaly->from_ns,
				   anomaly->from_ns + LONGEST_PAUSE_NS,
				   anomaly->size_ns);
}
