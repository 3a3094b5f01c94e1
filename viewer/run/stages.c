// SPDX-License-Identifier: MIT
#include "viewer/run/stages.h"

#include <math.h>

#include "lib/base/sorted.h"

/* A chain may pass through a new thread in each cycle. */
#define MAX_STAGES 24

/* One cycle, as it is being divided. */
struct division {
	struct stages *stages;
	const struct stage_source *source;
	const struct cycle *cycle;
	enum stage_sum sum;
	s64 done_ns; /* of its response */
	size_t given; /* to how many stages */
};

static int compare(const struct stage *a, const struct stage *b)
{
	return COMPARE(a->kind, b->kind) ?: COMPARE(b->place, a->place);
}

static bool is_of_task(const struct stage *stage)
{
	return stage->kind == STAGE_THREAD || stage->kind == STAGE_OWN;
}

static const char *name_of(const struct model *model, const struct stage *key)
{
	if (is_of_task(key))
		return model_task_name(model, key->id, END_OF_TIME);
	if (key->kind == STAGE_INTERRUPT && key->id != NO_LABEL)
		return model_label(model, key->id)->name;
	return NULL;
}

static struct stage *insert(struct stages *stages, const struct stage *stage)
{
	struct stage *at = array_push(&stages->all);

	for (; at > stages->all.at && compare(stage, at - 1) < 0; at--)
		*at = at[-1];
	*at = *stage;
	return at;
}

/* Threads of one name in one place are one stage, as a pool's workers are. */
static struct stage *find_by_name(struct stages *stages,
				  const struct model *model, struct stage key)
{
	const char *name = name_of(model, &key);

	array_for_each(stage, &stages->all) {
		if (compare(stage, &key) ||
		    strcmp(stage->name ?: "", name ?: "") != 0)
			continue;
		if (stage->part == key.part && stage->id != key.id)
			stage->tid = NO_TID;
		stage->part = key.part;
		stage->id = key.id;
		return stage;
	}
	if (stages->all.count >= MAX_STAGES && key.kind < STAGE_FURTHER)
		return NULL;
	key.name = name && *name ? must(strdup(name)) : NULL;
	key.tid = is_of_task(&key) ? model_task(model, key.id)->tid : NO_TID;
	return insert(stages, &key);
}

static bool is_stage(const struct stage *stage, enum stage_kind kind, u32 id,
		     size_t part)
{
	return stage->id == id && stage->kind == kind && stage->part == part;
}

static struct stage *search(struct stages *stages,
			    const struct stage_source *source,
			    enum stage_kind kind, u8 place, u32 id)
{
	struct stage key = { kind, place, source->part, id };
	struct stage further = { STAGE_FURTHER, .part = source->part };

	array_for_each(stage, &stages->all)
		if (is_stage(stage, kind, id, source->part))
			return stage;
	return find_by_name(stages, source->model, key) ?:
		       find_by_name(stages, source->model, further);
}

/* Nearly every cycle goes through the stages in their order. */
static inline struct stage *find(struct division *division,
				 enum stage_kind kind, u8 place, u32 id)
{
	struct stages *stages = division->stages;
	size_t at = division->given++;

	if (likely(at < stages->all.count &&
		   is_stage(&stages->all.at[at], kind, id,
			    division->source->part)))
		return &stages->all.at[at];
	return search(stages, division->source, kind, place, id);
}

/* Gives the cycle's time until @until_ns after its release to a stage. */
static inline void give(struct division *division, enum stage_kind kind,
			u8 place, u32 id, s64 until_ns)
{
	const struct cycle *cycle = division->cycle;
	struct stage *stage = find(division, kind, place, id);
	s64 ns = MAX(MIN(until_ns, cycle_ns(cycle)) - division->done_ns, 0);
	/* An inference moves the release, or under INFERS_QUEUE the end. */
	bool is_inferred =
		cycle->inferences &&
		(kind >= STAGE_OWN || cycle->inferences != INFERS_QUEUE);

	division->done_ns += ns;
	stage->sum_ns[division->sum] += (double)ns;
	stage->is_inferred |= is_inferred && (division->sum == OF_LATE ||
					      ns > stage->worst_ns);
	if (ns < stage->worst_ns)
		return;
	stage->worst_ns = ns;
	stage->worst_at_ns = division->source->start_ns + cycle->from_ns;
}

static void divide(struct division *division)
{
	const struct cycle *cycle = division->cycle;
	const struct handoff *all = cycle->handoffs;
	u8 last = MIN(cycle->handoff_count, MAX_HANDOFFS) - 1;

	if (cycle->release == RELEASE_TIMER)
		give(division, STAGE_TIMER, 0, 0, (s64)all->after_ns);
	else if (cycle->release == RELEASE_INTERRUPT)
		give(division, STAGE_INTERRUPT, 0, cycle->label,
		     (s64)all->after_ns);
	for (u8 place = 0; place < last; place++) {
		s64 until_ns = (s64)all[place + 1].after_ns;

		if (place + 1 == last && cycle->handoff_count > MAX_HANDOFFS)
			give(division, STAGE_FURTHER, 0, 0, until_ns);
		else
			give(division, STAGE_THREAD, last - place,
			     all[place].task, until_ns);
	}
	give(division, STAGE_OWN, 0, all[last].task, END_OF_TIME);
}

/* No wake-up marks the way of work that has queued, so its time stays in one piece. */
void stages_add(struct stages *stages, const struct stage_source *source,
		const struct loop *loop, const struct cycle *cycle)
{
	struct division division = { stages, source, cycle };
	bool is_queued = cycle->behind && cycle->root != loop->info.task &&
			 cycle->root != NO_TASK;

	if (!cycle->handoff_count && !is_queued)
		return;
	division.sum = lateness_is_in_tail(loop, cycle) ? OF_LATE : OF_USUAL;
	if (division.sum == OF_USUAL && cycle->end != ENDS_ASLEEP &&
	    cycle->end != ENDS_WITH_LOOP)
		return;
	stages->cycles[division.sum]++;
	if (is_queued)
		give(&division, STAGE_QUEUED, 0, 0, END_OF_TIME);
	else
		divide(&division);
}

void stages_free(struct stages *stages)
{
	array_for_each(stage, &stages->all)
		free(stage->name);
	free(stages->all.at);
}

bool stages_are_shown(const struct stages *stages, u64 cycles)
{
	return stages->all.count > 1 &&
	       2 * (stages->cycles[OF_USUAL] + stages->cycles[OF_LATE]) >
		       cycles;
}

s64 stages_usual_ns(const struct stages *stages, const struct stage *stage)
{
	u64 cycles = stages->cycles[OF_USUAL];

	return cycles ? llround(stage->sum_ns[OF_USUAL] / (double)cycles) :
			NO_TIME;
}

int stages_share(const struct stages *stages, const struct stage *stage,
		 enum stage_sum sum)
{
	double before_ns = 0, all_ns = 0;

	array_for_each(other, &stages->all) {
		if (other == stage)
			before_ns = all_ns;
		all_ns += other->sum_ns[sum];
	}
	if (!all_ns)
		return -1;
	return (int)(lround((before_ns + stage->sum_ns[sum]) / all_ns * 1000) -
		     lround(before_ns / all_ns * 1000));
}
