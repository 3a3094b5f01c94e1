// SPDX-License-Identifier: MIT
#include "lib/cycles/loop.h"

#include "lib/cycles/doubts.h"

static int severity_of(const struct loop *loop, const struct cycle *cycle)
{
	if (cycle->fault)
		return cycle->fault;
	return loop->options->measure == BY_RESPONSE &&
	       !loop->options->deadline_ns && loop_deadline_ns(loop) &&
	       (cycle_ns(cycle) > loop_deadline_ns(loop) ||
		loop_overran_runtime(loop, cycle));
}

static bool is_worse(const struct loop *loop, const struct cycle *a,
		     const struct cycle *b)
{
	int difference = severity_of(loop, a) - severity_of(loop, b);

	return difference ? difference > 0 :
			    loop_measure_ns(loop, a) > loop_measure_ns(loop, b);
}

static bool is_among_worst(const struct loop *loop, const struct cycle *cycle)
{
	return loop->worst.count < loop->options->worst ||
	       is_worse(loop, cycle, &loop->worst.at[loop->worst.count - 1]);
}

static void keep_if_bad(struct loop *loop, const struct cycle *cycle)
{
	size_t at;

	if (!loop_measure_ns(loop, cycle) || !is_among_worst(loop, cycle))
		return;
	if (loop->worst.count < loop->options->worst)
		array_push(&loop->worst);
	for (at = loop->worst.count - 1;
	     at && is_worse(loop, cycle, &loop->worst.at[at - 1]); at--)
		loop->worst.at[at] = loop->worst.at[at - 1];
	loop->worst.at[at] = *cycle;
}

static void end_overrun(struct loop *loop)
{
	struct cycle *overrun = &loop->overrun;

	if (!cycle_ns(overrun))
		return;
	/* Only its spread tells whether a first cycle merely ran cold. */
	if (overrun->is_first && !overrun->followers && !overrun->skipped &&
	    !loop_deadline_ns(loop))
		loop->first = *overrun;
	else
		keep_if_bad(loop, overrun);
	if (unlikely(loop->overrun_began_ns <= loop->options->trigger_ns)) {
		loop->before_trigger[1] = loop->before_trigger[0];
		loop->before_trigger[0] = *overrun;
	}
	*overrun = (struct cycle){};
}

static void take_as_overrun(struct loop *loop, const struct cycle *cycle)
{
	u32 followers = loop->overrun.followers;

	loop->overrun = *cycle;
	loop->overrun.followers = followers;
}

/*
 * The cycles that begin late because of one are listed with it, once.  Items that
 * user events bound may end in any order, so each stands for itself.
 */
static void rank_cycle(struct loop *loop, const struct cycle *cycle)
{
	if (cycle_ns(&loop->overrun) && loop->info.kind != CYCLE_BY_EVENTS &&
	    (cycle->behind || cycle->from_ns <= loop->overrun.from_ns)) {
		loop->overrun.followers += cycle->release != RELEASE_UNSEEN;
		if (is_worse(loop, cycle, &loop->overrun))
			take_as_overrun(loop, cycle);
		return;
	}
	end_overrun(loop);
	loop->overrun_began_ns = cycle->from_ns;
	take_as_overrun(loop, cycle);
}

static void keep_longer(struct cycle *kept, const struct cycle *cycle)
{
	if (cycle_ns(cycle) > cycle_ns(kept))
		*kept = *cycle;
}

static s64 alone_ns(const struct loop *loop, const struct cycle *cycle)
{
	return loop_measure_ns(loop, cycle) - cycle->rivals.faster_ns;
}

/* Either of these may be late, when the worst cycle is not. */
static void keep_by_rivals(struct loop *loop, const struct cycle *cycle)
{
	if (alone_ns(loop, cycle) > alone_ns(loop, &loop->longest_alone))
		loop->longest_alone = *cycle;
	if (cycle->rivals.slower_ns > loop->most_delayed.rivals.slower_ns)
		loop->most_delayed = *cycle;
}

static void count_kinds(struct loop *loop, const struct cycle *cycle)
{
	bool is_own = cycle->root == loop->info.task;

	loop->cycles += cycle->release != RELEASE_UNSEEN;
	loop->timed += cycle->release == RELEASE_TIMER && is_own;
	loop->chained += cycle->release != RELEASE_UNSEEN && !is_own;
	loop->unwoken += !!(cycle->inferences & INFERS_WAKEUP);
	loop->flagless += cycle->is_flagless;
	loop->dropped += cycle->end == ENDS_DROPPED;
	loop->guessed += !!(cycle->inferences & INFERS_PAIR);
	loop->unrooted += cycle->release == RELEASE_WAKEUP;
	loop->skipped += cycle->skipped;
}

static bool count_cycle(struct loop *loop, const struct cycle *cycle)
{
	s64 deadline_ns = loop_deadline_ns(loop);

	count_kinds(loop, cycle);
	if (unlikely(loop->options->doubts.list.count) &&
	    doubt_of_cycle(loop->options, loop, cycle)) {
		loop->doubted += cycle->release != RELEASE_UNSEEN;
		keep_longer(&loop->longest_doubted, cycle);
		return false;
	}
	if (cycle->end == ENDS_WITH_LOOP) {
		loop->last = *cycle;
	} else if (!cycle_is_whole(cycle)) {
		loop->cut++;
		loop->is_cut_by_end |= cycle->end == ENDS_WITH_LOG &&
				       cycle->release != RELEASE_UNSEEN;
		keep_longer(&loop->longest_cut, cycle);
	} else if (cycle->gap_ns > loop->longest_gap.gap_ns && !cycle->behind &&
		   cycle->from_ns - loop->last_to_ns > cycle->gap_ns / 2 &&
		   !doubt_between(loop->options, loop, loop->last_to_ns,
				  cycle->from_ns)) {
		loop->longest_gap = *cycle;
	}
	loop->faults[cycle->fault]++;
	loop->missed += deadline_ns && cycle_ns(cycle) > deadline_ns;
	if (!cycle->is_first || deadline_ns)
		keep_longer(&loop->longest, cycle);
	if (!cycle->is_first)
		keep_by_rivals(loop, cycle);
	if (cycle_latency_ns(cycle) > cycle_latency_ns(&loop->slowest_start))
		loop->slowest_start = *cycle;
	if (cycle_ns(cycle))
		rank_cycle(loop, cycle);
	return true;
}

static struct sampled_cycle sampled_from(const struct cycle *cycle, s64 from_ns)
{
	return (struct sampled_cycle){
		from_ns,
		{ [BY_RESPONSE] = cycle->to_ns - from_ns,
		  [BY_LATENCY] = MAX(cycle->started_ns - from_ns, 0) },
		cycle->rivals.slower_ns,
		cycle->gap_ns,
		cycle->wakeup_ns,
	};
}

/*
 * An overrun is one incident, so only its worst cycle goes into the spread.  The first
 * is left as it began, since an overloaded loop may have no other.
 */
static void sample_follower(struct loop *loop, const struct cycle *cycle)
{
	struct sampled_cycle follower = sampled_from(cycle, cycle->from_ns);
	enum cycle_measure measure = loop->options->measure;
	struct sampled_cycle *kept = &loop->unsampled;

	if (!cycle_is_whole(cycle) || !loop->spread.count)
		return;
	if (follower.ns[measure] > kept->ns[measure])
		kept->from_ns = follower.from_ns;
	for (size_t m = 0; m < CYCLE_MEASURES; m++)
		kept->ns[m] = MAX(kept->ns[m], follower.ns[m]);
}

/* Until a cycle is on time, each counts from the end of the last. */
static void sample(struct loop *loop, const struct cycle *cycle)
{
	s64 from_ns = cycle->from_ns;

	if (!cycle->behind && cycle_is_whole(cycle)) {
		if (loop->has_punctual)
			spread_add(&loop->spread, loop->unsampled);
		else
			spread_free(&loop->spread);
		loop->unsampled = sampled_from(cycle, from_ns);
		loop->has_punctual = true;
	} else if (loop->has_punctual) {
		sample_follower(loop, cycle);
	} else {
		if (cycle->behind && loop->last_to_ns < cycle->to_ns)
			from_ns = MAX(from_ns, loop->last_to_ns);
		spread_add(&loop->spread, sampled_from(cycle, from_ns));
	}
}

/* A release that this log does not show may lie anywhere before its cycle's end. */
static bool is_owned(const struct cycle_options *options,
		     const struct cycle *cycle)
{
	const struct interval *owned = options->owned;

	if (likely(!owned))
		return true;
	return cycle->from_ns < owned->to_ns &&
	       (cycle->is_possible ? cycle->to_ns : cycle->from_ns) >=
		       owned->from_ns;
}

/* The log before may have all of such a cycle, or none. */
static bool crosses_in_unseen(const struct cycle_options *options,
			      const struct cycle *cycle)
{
	return cycle->release == RELEASE_UNSEEN && options->owned &&
	       cycle->from_ns < options->owned->from_ns &&
	       cycle->to_ns >= options->owned->from_ns;
}

static bool is_chosen(const struct cycle_options *options,
		      const struct cycle *cycle)
{
	return cycle->latest_ns > options->from_ns &&
	       cycle->from_ns <= options->to_ns && is_owned(options, cycle) &&
	       (!options->cpus || cycle->cpu == NO_CPU ||
		CPU_ISSET(cycle->cpu, options->cpus));
}

static void add_possible(struct loop *loop, const struct cycle *cycle)
{
	if (!is_chosen(loop->options, cycle))
		return;
	keep_longer(&loop->longest_possible, cycle);
	loop->possible++;
}

void loop_doubt_opening(struct loop *loop, s64 ns)
{
	struct cycle longer = loop->opening;

	longer.from_ns = ns;
	longer.release = RELEASE_UNSEEN;
	longer.is_possible = true;
	add_possible(loop, &longer);
}

bool loop_add_cycle(struct loop *loop, const struct cycle *cycle)
{
	bool chosen = is_chosen(loop->options, cycle), counts = false;

	if (unlikely(!cycle_ns(&loop->opening)))
		loop->opening = *cycle;
	if (unlikely(cycle->is_possible)) {
		add_possible(loop, cycle);
	} else if (unlikely(crosses_in_unseen(loop->options, cycle))) {
		struct cycle possible = *cycle;

		possible.is_possible = true;
		add_possible(loop, &possible);
	} else if (unlikely(cycle->is_start_up)) {
		if (chosen)
			keep_longer(&loop->longest_start_up, cycle);
	} else {
		if (!loop->all_cycles)
			loop->first_from_ns = cycle->from_ns;
		loop->all_cycles += cycle->release != RELEASE_UNSEEN;
		loop->behind_faster += cycle->rivals.faster_ns > 0;
		loop->ran_ns += cycle->ran_ns;
		if (cycle_ns(cycle))
			sample(loop, cycle);
		counts = chosen && count_cycle(loop, cycle);
	}
	loop->last_to_ns = cycle->to_ns;
	return counts;
}

/* The time between a burst's wake-ups is no period, and a tick may come in any cycle. */
static s64 noise_of(const struct loop *loop, s64 wakeup_ns)
{
	s64 jitter_ns = loop->period_ns / ON_PERIOD_SHARE;
	bool has_period = loop->info.kind != CYCLE_BY_WAIT ||
			  loop->keeps_period || loop_is_timed(loop);

	if (wakeup_ns <= 0 || wakeup_ns > NSEC_PER_SEC)
		return jitter_ns;
	if (!has_period || wakeup_ns * NOISE_WAKEUPS < jitter_ns)
		return wakeup_ns * NOISE_WAKEUPS;
	return MAX(jitter_ns, 2 * wakeup_ns);
}

static void find_limits(struct loop *loop)
{
	struct spread *spread = &loop->spread;
	struct sampled_cycle median =
		spread_median(spread, loop->options->measure);
	s64 noise_ns;

	loop->usual = (struct cycle){ median.from_ns,
				      median.from_ns + median.ns[BY_LATENCY],
				      median.from_ns + median.ns[BY_RESPONSE] };
	loop->period_ns = spread_period_ns(spread, &loop->keeps_period);
	noise_ns = noise_of(loop, spread_wakeup_ns(spread, loop->info.kind));
	for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
		loop->limits[m] =
			spread_limit(spread, m, noise_ns, loop->period_ns);
		if (loop->all_cycles < FEWEST_CYCLES &&
		    loop->info.main_period_ns)
			loop->limits[m].ns = loop->info.main_period_ns;
	}
}

/* A first cycle stays apart if it is late only by its own work, which ran cold. */
static void judge_first(struct loop *loop)
{
	struct cycle waiting = loop->first;

	waiting.to_ns -= MAX(waiting.ran_ns - cycle_ns(&loop->usual), 0);
	if (loop->worst.count && lateness_of_cycle(loop, &loop->first) &&
	    !lateness_of_cycle(loop, &waiting))
		return;
	keep_if_bad(loop, &loop->first);
	loop->first = (struct cycle){};
}

bool loop_finish(struct loop *loop)
{
	const struct cycle_marks *marks = &loop->options->marks;
	enum cycle_kind kind = loop->info.kind;
	bool may_be_alone = marks->span || marks->begin || loop->info.is_side ||
			    (kind != CYCLE_BY_WAIT && kind != CYCLE_BY_SPAN);

	if (loop->has_punctual)
		spread_add(&loop->spread, loop->unsampled);
	if (loop->info.is_superseded || !loop->spread.count ||
	    (!may_be_alone && loop->all_cycles < FEWEST_CYCLES))
		return false;
	end_overrun(loop);
	find_limits(loop);
	spread_free(&loop->spread);
	if (cycle_ns(&loop->first))
		judge_first(loop);
	if (!loop->worst.count)
		keep_if_bad(loop, &loop->longest_doubted);
	if (!loop->worst.count)
		keep_if_bad(loop, &loop->longest_possible);
	return true;
}

void loop_free(struct loop *loop)
{
	free(loop->worst.at);
	spread_free(&loop->spread);
}
