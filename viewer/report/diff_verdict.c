// SPDX-License-Identifier: MIT
/* Says in a sentence or two what became of a thread, and which figure decided that. */
#include "viewer/report/diff.h"

void diff_text_misses(struct text *text, const struct run_sample *sample)
{
	text_grouped(text, sample->missed);
	text_add(text, " of ");
	text_grouped(text, sample->cycles);
	if (sample->missed)
		text_printf(text, " (%.3g%%)",
			    100 * (double)sample->missed /
				    (double)sample->cycles);
}

static void text_figures(struct text *text, const struct thread_pair *pair,
			 struct figure_id id)
{
	static const char *const names[FIGURES] = {
		[FIGURE_MAX] = "longest",
		[FIGURE_P999] = "99.9%",
		[FIGURE_P99] = "99%",
		[FIGURE_MEDIAN] = "median",
	};

	text_printf(text, "%s %s ", names[id.figure],
		    id.measure == BY_LATENCY ? "latency" : "response");
	for (enum run_side side = 0; side < RUN_SIDES; side++) {
		text_add(text, side == NEW_RUN ? " -> " : "");
		text_duration(text,
			      pair->sides[side]->sample.figures_ns[id.measure]
								  [id.figure]);
	}
}

static void text_misses(struct text *text, const struct thread_pair *pair)
{
	text_add(text, "misses ");
	diff_text_misses(text, &pair->sides[OLD_RUN]->sample);
	text_add(text, " -> ");
	diff_text_misses(text, &pair->sides[NEW_RUN]->sample);
}

/* Names what weighs most of all that changed in that direction. */
static void text_reason(struct text *text, const struct thread_pair *pair,
			enum run_change change, struct figure_id id)
{
	if (pair->seen.misses == change)
		text_misses(text, pair);
	else
		text_figures(text, pair, id);
}

static void text_change(struct text *text, const struct thread_pair *pair)
{
	const struct sample_changes *seen = &pair->seen;

	text_reason(text, pair, seen->whole, seen->decider);
	if (seen->is_mixed) {
		text_add(text, ", but ");
		text_reason(text, pair, -seen->whole, seen->dissenter);
	}
	text_char(text, '.');
	if (seen->rests_on_outliers)
		text_add(text, " That rests on rare delays.");
}

static void text_unproven(struct text *text, const struct thread_pair *pair,
			  struct figure_id id)
{
	text_figures(text, pair, id);
	if (pair->seen.figures[id.measure][id.figure].proof == WITHIN_CHANCE)
		text_add(text, ", which chance can explain");
	text_char(text, '.');
}

/* A maximum that went against the verdict is named, though it proves nothing. */
static void text_contrary_maximum(struct text *text,
				  const struct thread_pair *pair)
{
	struct figure_id id = { pair->seen.decider.measure, FIGURE_MAX };
	struct figure_change maximum =
		pair->seen.figures[id.measure][id.figure];

	if (maximum.proof != WITHIN_CHANCE || maximum.direction == pair->change)
		return;
	text_add(text, " But ");
	text_unproven(text, pair, id);
}

static void text_rare_delay(struct text *text, const struct thread_pair *pair)
{
	enum run_side side = rare_delay_side(&pair->seen);

	text_printf(text, "the %s run's rare delay of ", run_side_name(side));
	text_duration(
		text,
		pair->sides[side]->sample.figures_ns[pair->seen.rare_measure]
						    [FIGURE_MAX]);
	text_add(text, " is chance. Record for longer.");
}

static void text_unproven_misses(struct text *text,
				 const struct thread_pair *pair)
{
	text_add(text, "cannot tell: ");
	text_misses(text, pair);
	text_add(text, " may be chance");
	if (pair->seen.whole) {
		text_add(text, ", and goes against ");
		text_figures(text, pair, pair->seen.decider);
	}
	text_add(text, ". Record for longer.");
}

void diff_text_verdict(struct text *text, const struct thread_pair *pair)
{
	const char *side = run_side_name(pair->doubted);

	switch (pair->doubt) {
	case PAIR_HIDDEN:
		text_printf(
			text,
			"cannot tell: the %s run may hide its worst cycles.",
			side);
		return;
	case PAIR_UNLIKE:
		text_add(text, "cannot tell: it runs in another kind of loop.");
		return;
	case PAIR_SHORT:
		text_printf(text, "cannot tell: the %s run has too few cycles.",
			    side);
		return;
	case PAIR_RARE:
		text_add(text, "the same, but cannot tell whether ");
		text_rare_delay(text, pair);
		return;
	case PAIR_MISSES:
		text_unproven_misses(text, pair);
		return;
	case PAIR_CONTESTED:
		text_add(text, "cannot tell which is better: ");
		text_change(text, pair);
		return;
	case PAIR_CERTAIN:
		break;
	}
	if (!pair->change) {
		text_add(text, "the same: ");
		text_unproven(text, pair, pair->seen.decider);
		return;
	}
	text_printf(text, "%s%s: ", run_change_name(pair->change),
		    pair->seen.is_mixed ? ", though mixed" : "");
	text_change(text, pair);
	if (pair->seen.has_rare_delay &&
	    (rare_delay_side(&pair->seen) == NEW_RUN) ==
		    (pair->change == GOT_BETTER)) {
		text_add(text, " It may be that ");
		text_rare_delay(text, pair);
	} else {
		text_contrary_maximum(text, pair);
	}
}
