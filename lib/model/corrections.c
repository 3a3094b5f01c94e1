// SPDX-License-Identifier: MIT
/*
 * The first replay notes each state that a later event shows to be wrong, and
 * later replays show another in its place.  A correction changes only tracks, so
 * every replay makes the same decisions about tasks.
 */
#include "lib/base/sorted.h"
#include "lib/model/machine.h"

/* Whether no other replay has reviewed this step, or a later one. */
static bool is_reviewing(struct replay *replay)
{
	struct model *model = replay->model;

	if (model->review.done || replay->at.steps < model->reviewed_step ||
	    (replay->at.steps == model->reviewed_step &&
	     model->reviewer != replay))
		return false;
	model->reviewed_step = replay->at.steps;
	model->reviewer = replay;
	return true;
}

void corrections_count(struct replay *replay, enum contradiction kind)
{
	if (kind != NO_CONTRADICTION && is_reviewing(replay))
		replay->model->uncorrected[kind]++;
}

void corrections_add(struct replay *replay, struct correction correction)
{
	correction.to_step = replay->at.steps;
	if (replay->model->corrections.count == CORRECTION_LIMIT)
		corrections_count(replay, correction.kind);
	else if (is_reviewing(replay))
		*array_push(&replay->model->corrections) = correction;
}

void corrections_withdraw(struct replay *replay, u64 step)
{
	struct correction *all = replay->model->corrections.at;
	size_t count = replay->model->corrections.count, from, to = count;

	if (count == CORRECTION_LIMIT || !is_reviewing(replay))
		return;
	while (to && all[to - 1].to_step > step)
		to--;
	for (from = to; from && all[from - 1].to_step == step;)
		from--;
	if (from < to)
		memmove(all + from, all + to, (count - to) * sizeof(*all));
	replay->model->corrections.count -= to - from;
}

/* Of two for one state, the one that says less of its CPU comes last. */
static int by_start(const void *left, const void *right)
{
	const struct correction *a = left, *b = right;

	return COMPARE(a->from_step, b->from_step)     ?:
		       COMPARE(a->to_step, b->to_step) ?:
		       COMPARE(a->track, b->track)     ?:
							 COMPARE(b->cpu, a->cpu);
}

void corrections_sort(struct model *model)
{
	array_sort(&model->corrections, by_start);
}

static void correct_cpu(struct replay *replay, struct cpu_state *cpu,
			const struct correction *correction)
{
	/* That exit, like the others, had an entry that the tracer leaves out. */
	if (correction->kind == NO_CONTRADICTION &&
	    correction->activity == ACT_INTERRUPT &&
	    model_omits(replay->model, OMITS_INTERRUPT_ENTRIES))
		return;
	cpu->unknown_until_step =
		correction->is_open ?
			UINT64_MAX :
			MAX(cpu->unknown_until_step, correction->to_step);
	cpu->hides_task |= correction->activity != ACT_INTERRUPT;
	if (cpu->task != NO_TASK && cpu->hides_task)
		lanes_lose(replay, cpu->task, KERNEL_LANES);
	cpu_update_tracks(replay, cpu);
}

static void correct_task(struct replay *replay, u32 id,
			 const struct correction *correction)
{
	const struct model *model = replay->model;
	enum activity activity = correction->activity;
	s64 who = correction->cpu;

	/* That it ran with no other wake-up proves nothing, if some are missing. */
	if (activity == ACT_READY && correction->kind == NO_CONTRADICTION &&
	    who != NO_WHO && model_omits(model, OMITS_WAKEUPS))
		activity = ACT_UNKNOWN;
	/* It may have run meanwhile, on the CPU that it was last ready for. */
	if (activity == ACT_READY && who == NO_WHO &&
	    model_omits(model, OMITS_CPUS))
		activity = ACT_UNKNOWN;
	set_track(replay, replay->tasks.at[id].track, activity, who);
	if (activity == ACT_UNKNOWN && who == NO_WHO)
		lanes_lose(replay, id, KERNEL_LANES);
}

void corrections_apply(struct replay *replay)
{
	const struct model *model = replay->model;
	struct replay_position *at = &replay->at;

	for (; at->corrections_taken < model->corrections.count;
	     at->corrections_taken++) {
		const struct correction *correction =
			&model->corrections.at[at->corrections_taken];
		const struct track *track =
			model_track(model, correction->track);

		at->correction_due_step = correction->from_step;
		if (correction->from_step > at->steps)
			return;
		if (track->kind == TRACK_CPU)
			correct_cpu(replay, cpu_get(replay, (int)track->id),
				    correction);
		else if (track->id < replay->tasks.count &&
			 replay->tasks.at[track->id].live)
			correct_task(replay, track->id, correction);
	}
	at->correction_due_step = UINT64_MAX;
}
