// SPDX-License-Identifier: MIT
/* Gives one of three answers for a loop: late, not late, or cannot tell. */
#include "lib/base/sorted.h"
#include "lib/cycles/doubts.h"

static bool response_is_late(const struct loop *loop, const struct cycle *cycle)
{
	s64 ns = cycle_ns(cycle);

	if (loop->options->deadline_ns)
		return ns > loop->options->deadline_ns;
	if (loop_deadline_ns(loop) &&
	    (ns > loop_deadline_ns(loop) || loop_overran_runtime(loop, cycle)))
		return true;
	return ns > loop->limits_ns[BY_RESPONSE] ||
	       (loop_is_timed(loop) && loop->info.is_steady &&
		loop->period_ns && loop->info.rank != RANK_EVENT &&
		ns > loop->period_ns);
}

bool lateness_of_cycle(const struct loop *loop, const struct cycle *cycle)
{
	const struct cycle_options *options = loop->options;

	if (cycle->fault ||
	    (loop->info.kind == CYCLE_BY_STARVATION && !options->deadline_ns))
		return true;
	if (options->measure == BY_LATENCY && !options->deadline_ns)
		return cycle_latency_ns(cycle) > loop->limits_ns[BY_LATENCY];
	return response_is_late(loop, cycle);
}

static bool is_surely_late(const struct loop *loop, const struct cycle *cycle)
{
	return lateness_of_cycle(loop, cycle) && !cycle->is_possible &&
	       !(cycle->inferences & INFERS_WAKEUP) &&
	       !doubt_of_cycle(loop->options, loop, cycle);
}

/* Without its timer's programmed time, a cycle that is woken late looks punctual. */
static bool may_hide_late_timer(const struct loop *loop,
				const struct model *model)
{
	const struct cycle *cycle = &loop->longest_gap;
	s64 excess_ns = loop->limits_ns[BY_RESPONSE] - cycle_ns(&loop->usual);

	return cycle->release == RELEASE_INTERRUPT && loop->info.is_steady &&
	       !model_has_class(model, CLASS_TIMER) &&
	       model_label(model, cycle->label)->irq == UNKNOWN_32 &&
	       cycle->gap_ns - loop->period_ns >
		       (loop->options->deadline_ns ?
				loop->options->deadline_ns - cycle_ns(cycle) :
				MAX(excess_ns,
				    loop->period_ns / ON_PERIOD_SHARE));
}

static enum loop_doubt find_doubt(const struct loop *loop,
				  const struct model *model)
{
	const struct cycle_options *options = loop->options;

	if (doubt_between(options, loop, options->from_ns, options->to_ns))
		return DOUBT_CLOCK;
	if (loop->unwoken)
		return DOUBT_WAKEUPS;
	if (loop->flagless)
		return DOUBT_FLAGS;
	if (loop->losses)
		return DOUBT_LOSS;
	if (!cycle_kind_is_marked(loop->info.kind) &&
	    model_omits(model, OMITS_ANY_STATE))
		return DOUBT_SWITCHES;
	if (response_is_late(loop, &loop->longest_possible))
		return DOUBT_POSSIBLE;
	if (cycle_ns(&loop->longest_cut) > loop->limits_ns[BY_RESPONSE])
		return DOUBT_CUT;
	if (may_hide_late_timer(loop, model))
		return DOUBT_TIMERS;
	if (loop->all_cycles < FEWEST_CYCLES && !options->deadline_ns &&
	    loop->info.kind == CYCLE_BY_GAP)
		return DOUBT_ALONE;
	return options->measure == BY_LATENCY &&
			       response_is_late(loop, &loop->longest) ?
		       DOUBT_RESPONSE :
		       DOUBT_NONE;
}

void lateness_judge(struct loop *loop, const struct model *model)
{
	loop->doubt = find_doubt(loop, model);
	if (is_surely_late(loop, loop->worst.at))
		loop->lateness = LATE;
	else
		loop->lateness = loop->doubt ? CANNOT_TELL : NOT_LATE;
}

static s64 excess_ns(const struct loop *loop)
{
	s64 ns = loop_measure_ns(loop, loop->worst.at);

	return loop->info.kind == CYCLE_BY_STARVATION ?
		       ns :
		       ns - loop_measure_ns(loop, &loop->usual);
}

enum lateness lateness_for_ranking(const struct loop *loop)
{
	const struct cycle *worst = loop->worst.at;

	if (loop->lateness != CANNOT_TELL)
		return loop->lateness;
	if (loop->all_cycles <= HABIT_VOTES)
		return NOT_LATE;
	return worst->inferences & INFERS_WAKEUP &&
			       lateness_of_cycle(loop, worst) ?
		       LATE :
		       CANNOT_TELL;
}

int lateness_compare(const struct loop *a, const struct loop *b)
{
	return COMPARE(a->worst.at->fault, b->worst.at->fault) ?:
		       COMPARE(lateness_for_ranking(a), lateness_for_ranking(b)) ?:
		       COMPARE(loop_is_all_doubted(b), loop_is_all_doubted(a)) ?:
		       COMPARE(excess_ns(a), excess_ns(b));
}

bool lateness_is_unknown(const struct loop *loop)
{
	return loop->doubt && loop->doubt != DOUBT_RESPONSE;
}

bool lateness_of_last_is_unknown(const struct loop *loop)
{
	struct cycle longest = loop->last;

	longest.to_ns = longest.latest_ns;
	return !response_is_late(loop, &loop->last) &&
	       response_is_late(loop, &longest);
}

u64 lateness_count_unknown(const struct loop *loop)
{
	return MAX(loop->cut, loop->losses) + loop->possible + loop->doubted +
	       loop->unwoken + loop->flagless +
	       lateness_of_last_is_unknown(loop);
}

const struct cycle *lateness_witness(const struct loop *loop)
{
	if (loop->lateness == LATE || loop->options->measure == BY_LATENCY)
		return loop->worst.at;
	return response_is_late(loop, &loop->longest_possible) &&
			       cycle_ns(&loop->longest_possible) >
				       cycle_ns(loop->worst.at) ?
		       &loop->longest_possible :
		       loop->worst.at;
}
