// SPDX-License-Identifier: MIT
/* Gives one of three answers for a loop: late, not late, or cannot tell. */
#include "lib/base/sorted.h"
#include "lib/cycles/doubts.h"

/* A faster loop that is often in the way is in the spread already. */
static bool is_unusual(const struct loop *loop, const struct cycle *cycle,
		       enum cycle_measure measure, s64 ns)
{
	const struct spread_limit *limit = &loop->limits[measure];

	if (loop->behind_faster <= loop->all_cycles / EXCEPTION_SHARE)
		ns -= cycle->rivals.faster_ns;
	if (cycle->rivals.slower_ns > limit->noise_ns)
		ns += MIN(cycle->rivals.slower_ns, limit->tail_ns);
	return ns > limit->ns;
}

/* A chain may be longer than its period by design, but no stage's work may. */
static bool overruns(const struct loop *loop, const struct cycle *cycle)
{
	const struct loop_info *info = &loop->info;

	if (!loop->period_ns || info->is_relative)
		return false;
	if (loop_is_timed(loop) && info->is_steady && info->rank != RANK_EVENT)
		return cycle_ns(cycle) > loop->period_ns;
	return loop->keeps_period && cycle->ran_ns > loop->period_ns &&
	       (cycle->release == RELEASE_TIMER ||
		cycle->release == RELEASE_INTERRUPT);
}

static bool response_is_late(const struct loop *loop, const struct cycle *cycle)
{
	s64 ns = cycle_ns(cycle);

	if (loop->options->deadline_ns)
		return ns > loop->options->deadline_ns;
	if (loop_deadline_ns(loop) &&
	    (ns > loop_deadline_ns(loop) || loop_overran_runtime(loop, cycle)))
		return true;
	return is_unusual(loop, cycle, BY_RESPONSE, ns) ||
	       overruns(loop, cycle);
}

static bool starts_unusually(const struct loop *loop, const struct cycle *cycle)
{
	return is_unusual(loop, cycle, BY_LATENCY, cycle_latency_ns(cycle));
}

bool lateness_is_over(const struct loop *loop, const struct cycle *cycle,
		      enum cycle_measure measure)
{
	s64 limit_ns = measure == BY_LATENCY ? loop->options->max_latency_ns :
					       loop_deadline_ns(loop);

	return limit_ns && cycle_measure_ns(cycle, measure) > limit_ns;
}

/* The user's limits replace every other rule, but for a frame scheduler's. */
bool lateness_of_cycle(const struct loop *loop, const struct cycle *cycle)
{
	const struct cycle_options *options = loop->options;

	if (cycle->fault)
		return true;
	if (options->deadline_ns || options->max_latency_ns)
		return lateness_is_over(loop, cycle, BY_RESPONSE) ||
		       lateness_is_over(loop, cycle, BY_LATENCY);
	if (loop->info.kind == CYCLE_BY_STARVATION)
		return true;
	return options->measure == BY_LATENCY ? starts_unusually(loop, cycle) :
						response_is_late(loop, cycle);
}

enum cycle_measure lateness_measure(const struct loop *loop,
				    const struct cycle *cycle)
{
	bool by_latency = loop->options->measure == BY_LATENCY;

	if (lateness_is_over(loop, cycle, BY_LATENCY))
		return by_latency || !lateness_is_over(loop, cycle,
						       BY_RESPONSE) ?
			       BY_LATENCY :
			       BY_RESPONSE;
	return by_latency && starts_unusually(loop, cycle) ? BY_LATENCY :
							     BY_RESPONSE;
}

/* A first cycle that merely ran cold was set apart. */
bool lateness_is_in_tail(const struct loop *loop, const struct cycle *cycle)
{
	if (unlikely(cycle->inferences & INFERS_WAKEUP))
		return false;
	if (unlikely(cycle->is_first) && cycle_ns(&loop->first))
		return lateness_is_over(loop, cycle, BY_LATENCY);
	return lateness_of_cycle(loop, cycle) ||
	       lateness_is_over(loop, cycle, BY_RESPONSE);
}

static bool is_surely_late(const struct loop *loop, const struct cycle *cycle)
{
	return lateness_of_cycle(loop, cycle) && !cycle->is_possible &&
	       !(cycle->inferences & INFERS_WAKEUP) &&
	       !doubt_of_cycle(loop->options, loop, cycle);
}

/* How much sooner @cycle can have been released, and still not be late. */
static s64 margin_ns(const struct loop *loop, const struct cycle *cycle)
{
	const struct cycle_options *options = loop->options;
	s64 ns = END_OF_TIME;

	if (options->deadline_ns)
		ns = options->deadline_ns - cycle_ns(cycle);
	if (options->max_latency_ns)
		ns = MIN(ns, options->max_latency_ns - cycle_latency_ns(cycle));
	if (ns != END_OF_TIME)
		return ns;
	return MAX(loop->limits[BY_RESPONSE].ns - cycle_ns(&loop->usual),
		   loop->period_ns / ON_PERIOD_SHARE);
}

/* Without its timer's programmed time, a cycle that is woken late looks punctual. */
static bool may_hide_late_timer(const struct loop *loop,
				const struct model *model)
{
	const struct cycle *cycle = &loop->longest_gap;

	return cycle->release == RELEASE_INTERRUPT && loop->info.is_steady &&
	       !model_has_class(model, CLASS_TIMER) &&
	       model_label(model, cycle->label)->irq == UNKNOWN_32 &&
	       cycle->gap_ns - loop->period_ns > margin_ns(loop, cycle);
}

/* If only the latency is limited, a cycle that has started is settled. */
static bool may_be_late_past_cut(const struct loop *loop)
{
	const struct cycle *cycle = &loop->longest_cut;

	if (loop->options->max_latency_ns && !loop_deadline_ns(loop) &&
	    cycle->release != RELEASE_UNSEEN &&
	    cycle->started_ns < cycle->to_ns)
		return false;
	return cycle_ns(cycle) > loop->limits[BY_RESPONSE].ns;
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
	if (loop->dropped || loop->guessed)
		return DOUBT_PAIRS;
	if (response_is_late(loop, &loop->longest_possible) ||
	    lateness_is_over(loop, &loop->longest_possible, BY_LATENCY))
		return DOUBT_POSSIBLE;
	if (may_be_late_past_cut(loop))
		return DOUBT_CUT;
	if (may_hide_late_timer(loop, model))
		return DOUBT_TIMERS;
	if (options->max_latency_ns)
		return DOUBT_NONE;
	if (loop->all_cycles < FEWEST_CYCLES && !options->deadline_ns &&
	    loop->info.kind == CYCLE_BY_GAP)
		return DOUBT_ALONE;
	return options->measure == BY_LATENCY &&
			       response_is_late(loop, &loop->longest) ?
		       DOUBT_RESPONSE :
		       DOUBT_NONE;
}

/* Returns a cycle that is surely late, the worst if that is; or NULL. */
static const struct cycle *find_late(const struct loop *loop)
{
	const struct cycle *cycles[] = { loop->worst.at, &loop->longest_alone,
					 &loop->most_delayed };
	size_t count = loop->options->deadline_ns ? 1 : ARRAY_SIZE(cycles);

	for (size_t i = 0; i < count; i++)
		if (loop_measure_ns(loop, cycles[i]) &&
		    is_surely_late(loop, cycles[i]))
			return cycles[i];
	return loop->options->max_latency_ns &&
			       is_surely_late(loop, &loop->slowest_start) ?
		       &loop->slowest_start :
		       NULL;
}

void lateness_judge(struct loop *loop, const struct model *model)
{
	loop->doubt = find_doubt(loop, model);
	if (find_late(loop))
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

bool lateness_has_long_gap(const struct loop *loop)
{
	const struct cycle *cycle = &loop->longest_gap;

	return loop->info.kind == CYCLE_BY_WAIT &&
	       cycle->release != RELEASE_TIMER && loop->info.is_steady &&
	       loop->period_ns &&
	       cycle->gap_ns - loop->period_ns >
		       loop->period_ns / OFF_PERIOD_SHARE;
}

bool lateness_is_unknown(const struct loop *loop)
{
	return loop->doubt && loop->doubt != DOUBT_RESPONSE;
}

bool lateness_of_last_may_differ(const struct loop *loop)
{
	struct cycle longest = loop->last;

	longest.to_ns = longest.latest_ns;
	return !response_is_late(loop, &loop->last) &&
	       response_is_late(loop, &longest);
}

/*
 * To exit is more work than a short cycle has.  That hides no miss if nothing held the
 * thread up, and it was done before its next release.  A deadline allows no such excuse.
 */
static bool has_exited_in_time(const struct loop *loop)
{
	struct cycle last = loop->last;

	if (loop_deadline_ns(loop) || !loop->keeps_period ||
	    last.latest_ns - last.from_ns > loop->period_ns)
		return false;
	last.to_ns = last.latest_ns - last.exit_ran_ns;
	return !response_is_late(loop, &last);
}

bool lateness_of_last_is_unknown(const struct loop *loop)
{
	return lateness_of_last_may_differ(loop) && !has_exited_in_time(loop);
}

/* A thread that lives on with no release may have hung in its wait, or have stopped its loop. */
s64 lateness_silence_ns(const struct loop *loop, const struct model *model,
			s64 last_to_ns)
{
	const struct cycle_options *options = loop->options;
	s64 end_ns = MIN(model_end_ns(model), options->to_ns);
	s64 ns = end_ns - last_to_ns;

	if (model_task(model, loop->info.task)->gone_ns != END_OF_TIME ||
	    (options->owned && options->owned->to_ns <= end_ns) ||
	    options->cpus || loop->losses || cycle_ns(&loop->last))
		return 0;
	return loop->keeps_period && ns / BRIEF_CYCLES > loop->period_ns ? ns :
									   0;
}

const struct cycle *lateness_late_response(const struct loop *loop,
					   const struct cycle *cycle)
{
	if (loop->doubt != DOUBT_RESPONSE)
		return NULL;
	/* The longest may be the very one that started late. */
	if (loop->lateness == LATE)
		return response_is_late(loop, cycle) ? cycle : NULL;
	return &loop->longest;
}

u64 lateness_count_unknown(const struct loop *loop)
{
	return MAX(MAX(loop->cut, loop->losses), loop->guessed) +
	       loop->possible + loop->doubted + loop->unwoken + loop->flagless +
	       lateness_of_last_is_unknown(loop);
}

const struct cycle *lateness_witness(const struct loop *loop)
{
	if (loop->lateness == LATE)
		return find_late(loop);
	if (loop->options->measure == BY_LATENCY)
		return loop->worst.at;
	return response_is_late(loop, &loop->longest_possible) &&
			       cycle_ns(&loop->longest_possible) >
				       cycle_ns(loop->worst.at) ?
		       &loop->longest_possible :
		       loop->worst.at;
}
