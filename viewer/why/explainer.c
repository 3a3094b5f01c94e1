// SPDX-License-Identifier: MIT
#include "viewer/why/explainer.h"

#include "lib/base/sorted.h"

/* Loops whose numbers collide here have their median cycles attributed again. */
#define KEPT_MEDIANS 1024

struct kept_median {
	const struct loop *loop;
	enum cycle_measure measure;
	struct parts parts;
};

struct median_place {
	s64 checkpoint_ns; /* first, for state_history_find() */
	const struct loop *loop;
};

struct explainer {
	const struct cycle_scan *scan;
	struct explanation explanation;
	/* Cycles that are not quite in order lie on either side of a checkpoint. */
	struct state_history histories[2];
	size_t last_used;
	struct state_history usual_history;
	struct kept_median medians[KEPT_MEDIANS];
	ARRAY(struct median_place)
	places; /* of the late loops, in the order of time */
	/* These are copies, since an explanation takes its measure from its loop. */
	struct loop loop;
	struct cycle_options options;
};

static int by_time(const void *left, const void *right)
{
	const struct median_place *a = left, *b = right;

	return COMPARE(a->loop->usual.from_ns, b->loop->usual.from_ns);
}

static void list_medians(struct explainer *explainer)
{
	const struct cycle_scan *scan = explainer->scan;

	for (u32 number = 0; number < cycle_scan_loop_count(scan); number++) {
		const struct loop *loop =
			cycle_scan_numbered_loop(scan, number);

		if (loop && loop->lateness == LATE && !loop->has_unkept)
			*array_push(&explainer->places) = (struct median_place){
				state_history_checkpoint_ns(
					scan, loop->usual.from_ns),
				loop
			};
	}
	array_sort(&explainer->places, by_time);
}

struct explainer *explainer_new(const struct cycle_scan *scan)
{
	struct explainer *explainer = new_zeroed(struct explainer, 1);

	explainer->scan = scan;
	for (size_t i = 0; i < ARRAY_SIZE(explainer->histories); i++)
		state_history_init(&explainer->histories[i], scan);
	state_history_init(&explainer->usual_history, scan);
	list_medians(explainer);
	return explainer;
}

void explainer_free(struct explainer *explainer)
{
	if (!explainer)
		return;
	explanation_free(&explainer->explanation);
	for (size_t i = 0; i < ARRAY_SIZE(explainer->histories); i++)
		state_history_free(&explainer->histories[i]);
	state_history_free(&explainer->usual_history);
	for (size_t i = 0; i < KEPT_MEDIANS; i++)
		parts_free(&explainer->medians[i].parts);
	free(explainer->places.at);
	free(explainer);
}

static struct state_history *history_for(struct explainer *explainer,
					 const struct cycle *cycle)
{
	if (explainer->histories[explainer->last_used].loader.checkpoint_ns !=
	    state_history_checkpoint_ns(explainer->scan, cycle->from_ns))
		explainer->last_used = !explainer->last_used;
	return &explainer->histories[explainer->last_used];
}

static struct parts *median_of(struct explainer *explainer,
			       const struct loop *loop,
			       enum cycle_measure measure)
{
	struct kept_median *kept =
		&explainer->medians[(loop->info.number * CYCLE_MEASURES +
				     measure) %
				    KEPT_MEDIANS];

	if (kept->loop != loop || kept->measure != measure)
		parts_clear(&kept->parts);
	kept->loop = loop;
	kept->measure = measure;
	return &kept->parts;
}

static const struct loop *measured_by(struct explainer *explainer,
				      const struct loop *loop,
				      enum cycle_measure measure)
{
	if (loop->options->measure == measure)
		return loop;
	explainer->options = *loop->options;
	explainer->options.measure = measure;
	explainer->loop = *loop;
	explainer->loop.options = &explainer->options;
	return &explainer->loop;
}

/* Late loops whose medians have the checkpoint of @loop's can share its replay. */
static void attribute_near_medians(struct explainer *explainer,
				   const struct loop *loop,
				   enum cycle_measure measure)
{
	s64 ns = state_history_checkpoint_ns(explainer->scan,
					     loop->usual.from_ns);
	const struct median_place *all = explainer->places.at;
	size_t count = explainer->places.count;

	for (size_t i = state_history_find(all, count, sizeof(*all), ns - 1);
	     i < count && all[i].checkpoint_ns <= ns; i++)
		if (all[i].checkpoint_ns == ns)
			explain_median(
				&explainer->usual_history,
				measured_by(explainer, all[i].loop, measure),
				median_of(explainer, all[i].loop, measure));
}

const struct explanation *explainer_explain(struct explainer *explainer,
					    const struct loop *loop,
					    const struct cycle *cycle,
					    enum cycle_measure measure)
{
	struct explain_sources sources = {
		history_for(explainer, cycle), &explainer->usual_history,
		median_of(explainer, loop, measure)
	};
	struct parts parts = explainer->explanation.parts;

	if (!sources.usual->all.count &&
	    cycle_measure_ns(&loop->usual, measure)) {
		attribute_near_medians(explainer, loop, measure);
		sources.usual = median_of(explainer, loop, measure);
	}
	parts_clear(&parts);
	explainer->explanation = (struct explanation){ .parts = parts };
	explain_cycle_from(&explainer->explanation, &sources,
			   measured_by(explainer, loop, measure), cycle);
	return &explainer->explanation;
}
