// SPDX-License-Identifier: MIT
/* Says by how much each figure must change, and which of them decides. */
#include "lib/base/sorted.h"
#include "viewer/run/compare_tests.h"

/*
 * By how much a figure of @ns must grow to matter.  The loop's noise is what the worst
 * tick or cold cache may cost.  A usual one costs half as many wake-ups, and may be in
 * many cycles of one run by its phase, but not in most.
 */
static s64 margin_ns(const struct figure_test *test, enum run_figure figure,
		     s64 ns)
{
	s64 wakeup_ns = test->low->figures_ns[BY_LATENCY][FIGURE_MEDIAN];
	s64 tick_ns = figure == FIGURE_MEDIAN ? 0 :
						wakeup_ns * NOISE_WAKEUPS / 2;
	s64 noise_ns = test->noise_ns;

	if (figure != FIGURE_MAX)
		noise_ns = MIN(noise_ns, MAX(tick_ns, ns / EXCEPTION_SHARE));
	return MAX(noise_ns, ns / NEGLIGIBLE_SHARE);
}

/* The level lies between the two figures, and the higher run gives the margin away. */
static bool percentile_is_higher(const struct figure_test *test,
				 enum run_figure figure, s64 margin)
{
	s64 low_ns = test->low->figures_ns[test->measure][figure];
	s64 high_ns = test->high->figures_ns[test->measure][figure] - margin;
	s64 level_ns = low_ns + (high_ns - low_ns) / 2;

	return passes_more_often(test, level_ns + margin, level_ns);
}

/* At the higher run's rate, the lower had little chance of even one such delay. */
static bool is_too_rare(const struct figure_test *test, s64 level_ns)
{
	u64 peaks = count_over(&test->high->peaks[test->measure], level_ns);

	return (double)peaks * (double)test->low->cycles * EXCEPTION_SHARE <
	       (double)test->high->cycles;
}

static enum figure_proof maximum_is_higher(const struct figure_test *test,
					   s64 margin)
{
	s64 low_ns = test->low->figures_ns[test->measure][FIGURE_MAX];
	s64 level_ns = low_ns + margin;
	double share = (double)test->high->cycles /
		       (double)(test->high->cycles + test->low->cycles);

	if (passes_more_often(test, level_ns, low_ns))
		return PROVEN_BY_RATE;
	if (!test->has_background && !is_too_rare(test, level_ns) &&
	    outliers_stand_out(test, level_ns, share))
		return PROVEN_BY_OUTLIER;
	/* It is worth a word if it would stand out beside a run as long as its own. */
	return outliers_stand_out(test, level_ns, MIN(share, 0.5)) ||
			       outliers_lack_a_tail(test, level_ns) ?
		       RARE_DELAY :
		       WITHIN_CHANCE;
}

static struct figure_change compare_figure(const struct sample_pair *pair,
					   struct figure_id id)
{
	const struct run_sample *old = pair->sides[OLD_RUN];
	const struct run_sample *new = pair->sides[NEW_RUN];
	s64 old_ns = old->figures_ns[id.measure][id.figure];
	s64 new_ns = new->figures_ns[id.measure][id.figure];
	enum run_side high = new_ns > old_ns ? NEW_RUN : OLD_RUN;
	struct figure_test test = {
		pair->sides[high],
		pair->sides[other_side(high)],
		id.measure,
		MAX(MIN(old->noise_ns[id.measure], new->noise_ns[id.measure]),
		    1),
		pair->has_background[high],
	};
	s64 margin = margin_ns(&test, id.figure, MIN(old_ns, new_ns));
	struct figure_change change = { COMPARE(new_ns, old_ns),
					WITHIN_CHANCE };

	if (llabs(new_ns - old_ns) <= margin)
		change.proof = WITHIN_NOISE;
	else if (id.figure == FIGURE_MAX)
		change.proof = maximum_is_higher(&test, margin);
	else if (percentile_is_higher(&test, id.figure, margin))
		change.proof = PROVEN_BY_RATE;
	return change;
}

static void weigh(struct sample_changes *changes, struct figure_id id)
{
	struct figure_change figure = changes->figures[id.measure][id.figure];
	enum run_change change = figure_change_proven(figure);

	if (figure.proof == RARE_DELAY && !changes->has_rare_delay) {
		changes->has_rare_delay = true;
		changes->rare_measure = id.measure;
	}
	if (!change)
		return;
	if (!changes->whole) {
		changes->whole = change;
		changes->decider = id;
		changes->rests_on_outliers = true;
	}
	if (change == changes->whole) {
		changes->rests_on_outliers &= figure.proof == PROVEN_BY_OUTLIER;
	} else if (!changes->is_mixed) {
		changes->is_mixed = true;
		changes->dissenter = id;
	}
}

static s64 growth_ns(const struct sample_pair *pair, struct figure_id id)
{
	return pair->sides[NEW_RUN]->figures_ns[id.measure][id.figure] -
	       pair->sides[OLD_RUN]->figures_ns[id.measure][id.figure];
}

/* Outliers outrank a change in many cycles only if the worst case moves clearly further. */
static void contest_outliers(const struct sample_pair *pair,
			     struct sample_changes *changes)
{
	struct figure_id worst = { pair->first, FIGURE_MAX }, rival = worst;
	s64 rival_ns = 0;

	for (enum run_figure f = 0; f < FIGURES; f++)
		for (enum cycle_measure m = 0; m < CYCLE_MEASURES; m++) {
			struct figure_id id = { m, f };
			s64 ns = -changes->whole * growth_ns(pair, id);

			if (changes->figures[m][f].proof == PROVEN_BY_RATE &&
			    ns > rival_ns) {
				rival = id;
				rival_ns = ns;
			}
		}
	if (!rival_ns || changes->whole * growth_ns(pair, worst) >
				 rival_ns + rival_ns / NEGLIGIBLE_SHARE)
		return;
	changes->whole = -changes->whole;
	changes->dissenter = changes->decider;
	changes->decider = rival;
	changes->rests_on_outliers = false;
	changes->is_contested = true;
}

struct sample_changes compare_samples(const struct sample_pair *pair)
{
	const struct run_sample *old = pair->sides[OLD_RUN];
	const struct run_sample *new = pair->sides[NEW_RUN];
	struct sample_changes changes = { .decider = { pair->first,
						       FIGURE_MAX } };

	if (!old->cycles || !new->cycles)
		return changes;
	if (pair->has_limit)
		changes.misses = misses_more_often(new, old) -
				 misses_more_often(old, new);
	if (pair->has_limit && !changes.misses)
		changes.unproven_misses = misses_may_be_more(new, old) -
					  misses_may_be_more(old, new);
	changes.whole = changes.misses;
	for (enum run_figure figure = 0; figure < FIGURES; figure++)
		for (size_t i = 0; i < CYCLE_MEASURES; i++) {
			struct figure_id id = {
				(pair->first + i) % CYCLE_MEASURES, figure
			};

			changes.figures[id.measure][figure] =
				compare_figure(pair, id);
			weigh(&changes, id);
		}
	if (changes.rests_on_outliers)
		contest_outliers(pair, &changes);
	return changes;
}
