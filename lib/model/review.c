// SPDX-License-Identifier: MIT
/* Works out from a log's contradictions what it omits. */
#include "lib/model/machine.h"

/* Starting and stopping each take less than one in this many of a log's events. */
#define EDGE_SHARE 10

/* A filter misses more than one switch in this many.  Fewer are small losses. */
#define FILTER_SHARE 1000

/* The steps in which a tracer was surely recording all that it ever does. */
struct step_range {
	u64 from;
	u64 to;
};

static struct step_range steady_steps(const struct replay *replay)
{
	struct step_range steady = { replay->at.first_wakeup_step,
				     replay->at.last_wakeup_step };

	array_for_each(cpu, &replay->cpus) {
		if (!cpu->first_step)
			continue;
		steady.from = MAX(steady.from, cpu->first_step);
		steady.to = MIN(steady.to, cpu->certain_step);
	}
	return steady;
}

/* Before that, perf may list every task and mapping that it found. */
static u64 first_cpu_step(const struct replay *replay)
{
	u64 step = replay->at.steps;

	array_for_each(cpu, &replay->cpus)
		if (cpu->first_step)
			step = MIN(step, cpu->first_step);
	return step;
}

/* perf, or a script, turns events on and off one by one, and a CPU at a time. */
static bool is_at_edge(const struct replay *replay, struct step_range steady,
		       u64 first_step, const struct correction *correction)
{
	const struct track *track =
		model_track(replay->model, correction->track);
	u64 longest = replay->at.steps / EDGE_SHARE;

	if (!replay->model->imported || !replay->at.first_wakeup_step)
		return false;
	if (correction->is_open)
		return correction->from_step > replay->at.steps - longest;
	if (track->kind == TRACK_CPU) {
		steady.from = replay->cpus.at[track->id].first_switch_step;
		steady.to = replay->cpus.at[track->id].previous_switch_step;
	}
	return correction->from_step <
		       MIN(steady.from, first_step - 1 + longest) ||
	       correction->to_step > MAX(steady.to, replay->at.steps - longest);
}

static void count_contradictions(const struct replay *replay,
				 struct review *review)
{
	struct step_range steady = steady_steps(replay);
	u64 first_step = first_cpu_step(replay);
	u64 *counts = review->contradictions;
	u64 at_edges[CONTRADICTION_KINDS] = {};

	memcpy(counts, replay->model->uncorrected, sizeof(at_edges));
	array_for_each(correction, &replay->model->corrections) {
		if (correction->kind == NO_CONTRADICTION)
			continue;
		if (correction->kind != MISSED_EXIT &&
		    is_at_edge(replay, steady, first_step, correction))
			at_edges[correction->kind]++;
		else
			counts[correction->kind]++;
	}
	/* The edges are no excuse in a trace that misses events between them too. */
	for (int kind = 0; kind < CONTRADICTION_KINDS; kind++)
		if (counts[MISSED_SWITCH] || counts[MISSED_RUN] ||
		    counts[MISSED_WAKEUP])
			counts[kind] += at_edges[kind];
		else
			review->at_edges += at_edges[kind];
}

/*
 * In another tracer's file, a CPU with no events may only have been idle.  It was
 * left out if a task was sent there, or if wake-ups came from nowhere.  Returns
 * whether the events show that.  It is also presumed if the trace is not whole.
 */
static bool find_omitted_cpus(const struct replay *replay,
			      struct review *review)
{
	const struct model *model = replay->model;
	const u64 *counts = review->contradictions;
	bool is_shown = review->has_wakeups && counts[MISSED_WAKEUP];
	cpu_set_t machine;

	CPU_OR(&machine, &model->online, &model->awaited_cpus);
	for_each_cpu(cpu, &machine) {
		if (cpu_has_records(replay, cpu))
			continue;
		CPU_SET(cpu, &review->silent_cpus);
		is_shown |= CPU_ISSET(cpu, &model->awaited_cpus);
	}
	if (!CPU_COUNT(&review->silent_cpus))
		return false;
	if (is_shown || log_fact(model->log, "filtered") ||
	    !review->has_wakeups || counts[MISSED_SWITCH] || counts[MISSED_RUN])
		review->omissions |= OMITS_CPUS;
	return is_shown;
}

static bool was_filtered(const struct replay *replay, bool shows_omitted_cpus)
{
	const struct model *model = replay->model;
	u64 missed = model->review.contradictions[MISSED_SWITCH];

	if (!shows_omitted_cpus && log_fact(model->log, "filtered"))
		return true;
	if (!shows_omitted_cpus)
		missed += model->review.contradictions[MISSED_RUN];
	return missed > replay->at.switches / FILTER_SHARE;
}

/* rtmond has no filter, so a contradiction in its log says nothing of other times. */
static void find_omissions_of_import(struct replay *replay,
				     struct review *review)
{
	static const unsigned int shown_by[CONTRADICTION_KINDS] = {
		[MISSED_WAKEUP] = OMITS_WAKEUPS,
		[MISSED_MIGRATION] = OMITS_MIGRATIONS,
		[MISSED_EXIT] = OMITS_INTERRUPT_EXITS,
		[MISSED_ENTRY] = OMITS_INTERRUPT_ENTRIES,
	};

	for (int kind = 0; kind < CONTRADICTION_KINDS; kind++)
		if (review->contradictions[kind])
			review->omissions |= shown_by[kind];
	if (replay->at.saw_call_begin && !replay->at.saw_call_end)
		review->omissions |= OMITS_CALL_EXITS;
	if (!replay->scheduling)
		return;
	if (!review->has_wakeups)
		review->omissions |= OMITS_WAKEUPS;
	if (was_filtered(replay, find_omitted_cpus(replay, review))) {
		review->omissions |= OMITS_SWITCHES;
		review_end_all_cpus(replay);
	}
}

void review_finish(struct replay *replay)
{
	struct model *model = replay->model;
	struct review *review = &model->review;

	if (review->done)
		return;
	if (model->imported)
		review_silent_ends(replay);
	review->has_wakeups = replay->at.first_wakeup_step;
	count_contradictions(replay, review);
	if (model->imported)
		find_omissions_of_import(replay, review);
	if (model->corrections.count == CORRECTION_LIMIT)
		review->omissions |= OMITS_CORRECTIONS;
	corrections_sort(model);
	review->revises = model->corrections.count ||
			  review->contradictions[MISSED_EXIT] ||
			  (model->imported &&
			   model_omits(model, OMITS_CPUS | OMITS_CALL_EXITS));
	review->done = true;
}

void review_begin(struct model *model)
{
	if (model->imported || !model_has_class(model, CLASS_TASK))
		return;
	for_each_cpu(cpu, &model->online)
		if (!CPU_ISSET(cpu, &model->cpus))
			CPU_SET(cpu, &model->review.silent_cpus);
	if (CPU_COUNT(&model->review.silent_cpus))
		model->review.omissions = OMITS_CPUS;
}

const struct review *model_get_review(const struct model *model)
{
	return &model->review;
}

void model_review(struct model *model)
{
	struct replay *replay;

	if (model->review.done)
		return;
	replay = replay_new(model);
	while (replay_next(replay))
		;
	replay_free(replay);
}

bool replay_is_outdated(const struct replay *replay)
{
	return replay->model->review.revises && !replay->at.revised;
}

u64 model_contradictions(const struct model *model)
{
	u64 count = 0;

	for (int kind = 0; kind < CONTRADICTION_KINDS; kind++)
		count += model->review.contradictions[kind];
	return count;
}

bool model_infers(const struct model *model, enum activity activity)
{
	switch (activity) {
	case ACT_IDLE:
	case ACT_RUNNING:
	case ACT_KERNEL:
	case ACT_INTERRUPT:
		return model_omits(model,
				   OMITS_ANY_STATE | OMITS_INTERRUPT_HALVES);
	case ACT_READY:
		return model_omits(model, OMITS_ANY_STATE | OMITS_CPUS);
	case ACT_BLOCKED:
	case ACT_IO:
	case ACT_STOPPED:
		return model_omits(model, OMITS_ANY_STATE | OMITS_CPUS |
						  OMITS_WAKEUPS);
	default:
		return false;
	}
}

bool model_infers_any(const struct model *model)
{
	return model_infers(model, ACT_RUNNING) ||
	       model_infers(model, ACT_BLOCKED);
}

bool model_infers_ready_cpu(const struct model *model)
{
	return model_infers(model, ACT_READY) ||
	       model_omits(model, OMITS_MIGRATIONS | OMITS_WAKEUPS);
}
