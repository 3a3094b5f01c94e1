/* SPDX-License-Identifier: MIT */
/* A loop's cycles, summed up in bounded memory: its counts, its worst, its spread. */
#ifndef CYCLES_LOOP_H
#define CYCLES_LOOP_H

#include "lib/cycles/finder.h"
#include "lib/cycles/spread.h"

struct cycle_options {
	s64 from_ns; /* cycles outside these count only for the spread */
	s64 to_ns;
	/* Nor do those released outside this, which another log has; or NULL. */
	const struct interval *owned;
	const cpu_set_t *cpus; /* or NULL for all */
	s64 deadline_ns; /* for the response; or 0 */
	s64 max_latency_ns; /* or 0 */
	enum cycle_measure measure; /* by which cycles are ranked */
	unsigned int worst; /* how many to keep */
	struct cycle_marks marks;
	/* Says whose cycles to keep for cycle_scan_read(), as they come; or NULL. */
	bool (*keeps)(void *arg, const struct loop_info *loop);
	/* Lets the scan leave out the loops of other threads, for speed; or NULL. */
	wants_task_fn *wants;
	void *keeps_arg; /* for both */
	/* The scan sets these, from the log. */
	struct anomalies doubts;
	s64 trigger_ns; /* of a snapshot, or NO_TIME */
};

/* The values are the order of the ranking. */
enum lateness { NOT_LATE, CANNOT_TELL, LATE };

/* Why a loop that shows no late cycle may have one. */
enum loop_doubt {
	DOUBT_NONE,
	DOUBT_CLOCK,
	DOUBT_WAKEUPS, /* the log lacks some */
	DOUBT_FLAGS,
	DOUBT_LOSS,
	DOUBT_SWITCHES, /* the log was filtered */
	DOUBT_PAIRS, /* an item was dropped, or cannot be told from another */
	DOUBT_POSSIBLE, /* what may be a cycle is long enough to be late */
	DOUBT_CUT, /* a cycle was unusually long already, where the log cuts it */
	DOUBT_TIMERS, /* a wake-up is off its period, and the log has no timers */
	DOUBT_ALONE, /* it has one gap, and nothing to compare that with */
	DOUBT_SILENCE, /* for a run: it lives on, but its timer has stopped */
	DOUBT_RESPONSE, /* its latency is ranked, but a response is late */
};

/* A cycle that is all zeros stands for none. */
struct loop {
	struct loop_info info;
	const struct cycle_options *options;

	/* These count the cycles that the options choose. */
	u64 cycles;
	u64 missed; /* of the options' deadline, or else of the thread's own */
	u64 faults[CYCLE_FAULTS]; /* by enum cycle_fault */
	u64 skipped;
	u64 timed; /* released by a timer of the thread's own */
	u64 chained; /* released through other threads */
	u64 unrooted; /* released by no timer or interrupt that is known */
	u64 cut; /* by a loss or by an edge of the log */
	u64 possible; /* no part of @cycles */
	u64 doubted; /* a wrong clock may have made them */
	u64 unwoken;
	u64 flagless;
	u64 dropped; /* items that no user event ends; they are among @cut */
	u64 guessed; /* items that no qualifier tells from another */

	ARRAY(struct cycle) worst; /* worst first; one for each overrun */
	struct cycle longest; /* by response */
	struct cycle slowest_start; /* by latency */
	struct cycle longest_alone; /* without its time behind faster loops */
	struct cycle most_delayed; /* by slower threads */
	struct cycle longest_cut;
	struct cycle longest_doubted;
	struct cycle longest_possible;
	struct cycle longest_start_up;
	struct cycle
		longest_gap; /* the one after the longest time between releases */
	struct cycle first; /* of a new thread, if it is not among @worst */
	struct cycle last; /* if it ends with the loop */
	struct cycle opening; /* the very first, of any kind and any selection */
	struct cycle
		before_trigger[2]; /* the last overruns or cycles, latest first */
	struct cycle overrun; /* the worst cycle of the present overrun */
	s64 overrun_began_ns;
	struct spread spread;
	struct sampled_cycle unsampled; /* the last, which others may follow */
	bool has_punctual;
	bool is_cut_by_end; /* the log ends in a cycle, which is one of @cut */
	u64 all_cycles;
	u64 behind_faster; /* those of them that a faster loop preempted */
	s64 ran_ns; /* in all of them */
	s64 first_from_ns;
	s64 last_to_ns;

	/* loop_finish() sets these. */
	struct cycle usual; /* the median */
	s64 period_ns;
	bool keeps_period;
	struct spread_limit limits[CYCLE_MEASURES];
	/* The scan sets these. */
	bool counts; /* for its thread, which may have several such */
	bool has_unkept; /* a cycle that the options' filter left out */
	u32 losses;
	u64 other_cycles; /* in the thread's other loops */
	u64 side_cycles; /* those of them that share its wait */
	enum loop_doubt doubt;
	enum lateness lateness;
};

/* Returns whether the cycle counts: it is chosen, and no start-up or mere guess. */
bool loop_add_cycle(struct loop *loop, const struct cycle *cycle);
/* The loop's opening cycle may have been released as early as @ns. */
void loop_doubt_opening(struct loop *loop, s64 ns);
/* Call it after the last cycle.  Returns false if it is no loop after all. */
bool loop_finish(struct loop *loop);
void loop_free(struct loop *loop);

/* The part of @cycle by which it is ranked. */
static inline struct interval loop_interval(const struct loop *loop,
					    const struct cycle *cycle)
{
	return (struct interval){ cycle->from_ns,
				  loop->options->measure == BY_LATENCY ?
					  cycle->started_ns :
					  cycle->to_ns };
}

static inline s64 loop_measure_ns(const struct loop *loop,
				  const struct cycle *cycle)
{
	return interval_ns(loop_interval(loop, cycle));
}

/* The options' deadline, or else a SCHED_DEADLINE thread's own; or 0. */
static inline s64 loop_deadline_ns(const struct loop *loop)
{
	return loop->options->deadline_ns ?: loop->info.reservation.deadline_ns;
}

static inline bool loop_is_realtime(const struct loop *loop)
{
	return prio_is_realtime(loop->info.prio);
}

/* A frame scheduler's activity counts as a real-time thread, whatever its policy. */
static inline bool loop_is_urgent(const struct loop_info *info)
{
	return prio_is_realtime(info->prio) || info->kind == CYCLE_BY_FRAME;
}

static inline bool loop_is_timed(const struct loop *loop)
{
	return 2 * loop->timed > loop->cycles;
}

static inline bool loop_is_brief(const struct loop *loop)
{
	return loop->all_cycles <= BRIEF_CYCLES;
}

/* A loop that is not may be a mere exchange of messages, as at a program's start. */
static inline bool loop_is_paced(const struct loop *loop)
{
	return loop->info.kind != CYCLE_BY_STARVATION &&
	       ((loop->keeps_period && !loop_is_brief(loop)) ||
		2 * loop->unrooted <= loop->cycles);
}

/* Such loops of normal threads are judged in a log that has no real-time one. */
static inline bool loop_is_steady(const struct loop *loop)
{
	return loop_is_paced(loop) &&
	       (loop->keeps_period ||
		(loop_is_timed(loop) && loop->info.is_steady));
}

/* Only then is a doubted cycle listed as the loop's worst. */
static inline bool loop_is_all_doubted(const struct loop *loop)
{
	return loop->doubted && loop->doubted >= loop->cycles;
}

/* lateness.c, for a finished loop.  doc/reference/cycles.md gives these rules. */
bool lateness_of_cycle(const struct loop *loop, const struct cycle *cycle);
/* Whether @cycle is over the options' limit for @measure, or the thread's own. */
bool lateness_is_over(const struct loop *loop, const struct cycle *cycle,
		      enum cycle_measure measure);
/* The part of a late @cycle that made it so. */
enum cycle_measure lateness_measure(const struct loop *loop,
				    const struct cycle *cycle);
/* Whether @cycle, which counts, is surely late. */
bool lateness_is_in_tail(const struct loop *loop, const struct cycle *cycle);
/* Sets the loop's doubt and lateness. */
void lateness_judge(struct loop *loop, const struct model *model);
/*
 * A cycle that may have been late ranks as if it was, and a doubt about a thread that
 * hardly loops does not come before all others.
 */
enum lateness lateness_for_ranking(const struct loop *loop);
/* Returns more than 0 if the worst cycle of @a is later than that of @b. */
int lateness_compare(const struct loop *a, const struct loop *b);
/* Whether a steady loop's release, which is no timer's, once came late itself. */
bool lateness_has_long_gap(const struct loop *loop);
/* Whether the log lacks cycles of the loop, or times of them. */
bool lateness_is_unknown(const struct loop *loop);
/* Whether the last cycle would be late with all that followed it, and only so. */
bool lateness_of_last_may_differ(const struct loop *loop);
/* Whether it would, and that may hide a miss. */
bool lateness_of_last_is_unknown(const struct loop *loop);
/*
 * For how long a steady loop has had no release where the log ends; or 0.
 * @last_to_ns is of all its thread's loops.
 */
s64 lateness_silence_ns(const struct loop *loop, const struct model *model,
			s64 last_to_ns);
/* For a @cycle that started in time: the late response that denies it an all-clear, or NULL. */
const struct cycle *lateness_late_response(const struct loop *loop,
					   const struct cycle *cycle);
/* How many cycles are not known to have kept or missed a deadline, at least. */
u64 lateness_count_unknown(const struct loop *loop);
/* The cycle that tells most of the loop's lateness or of its doubt. */
const struct cycle *lateness_witness(const struct loop *loop);

/* Whether a SCHED_DEADLINE thread used more than its runtime. */
static inline bool loop_overran_runtime(const struct loop *loop,
					const struct cycle *cycle)
{
	return loop->info.reservation.runtime_ns &&
	       cycle->ran_ns > loop->info.reservation.runtime_ns;
}

/* loop_choice.c.  Returns the one of a thread's loops that stands for it, or NULL. */
struct loop *loop_choose(struct loop *const *loops, size_t count);

#endif
