// SPDX-License-Identifier: MIT
/* Sums a thread's cycles up for the rule, in memory that does not grow with them. */
#include "viewer/run/compare_rule.h"

static void free_segment(struct sample_segment *segment)
{
	for (size_t m = 0; m < CYCLE_MEASURES; m++)
		histogram_free(&segment->times[m]);
	*segment = (struct sample_segment){};
}

static void join_segments(struct run_sample *sample)
{
	for (size_t i = 0; i < SAMPLE_SEGMENTS; i += 2) {
		struct sample_segment joined = sample->segments[i];
		struct sample_segment *next = &sample->segments[i + 1];

		for (size_t m = 0; m < CYCLE_MEASURES; m++)
			histogram_merge(&joined.times[m], &next->times[m]);
		joined.missed += next->missed;
		free_segment(next);
		sample->segments[i] = (struct sample_segment){};
		sample->segments[i / 2] = joined;
	}
	sample->shift++;
}

static void end_block(struct run_sample *sample)
{
	for (size_t m = 0; m < CYCLE_MEASURES; m++) {
		histogram_add(&sample->peaks[m], sample->block_ns[m]);
		sample->block_ns[m] = 0;
	}
	sample->block_cycles = 0;
}

void run_sample_add(struct run_sample *sample, const s64 ns[CYCLE_MEASURES],
		    bool is_behind, bool is_missed)
{
	struct sample_segment *segment;

	if (sample->cycles >> sample->shift == SAMPLE_SEGMENTS)
		join_segments(sample);
	if (sample->block_cycles >= BRIEF_CYCLES && !is_behind)
		end_block(sample);
	segment = &sample->segments[sample->cycles++ >> sample->shift];
	for (size_t m = 0; m < CYCLE_MEASURES; m++) {
		histogram_add(&segment->times[m], MAX(ns[m], 0));
		sample->block_ns[m] = MAX(sample->block_ns[m], ns[m]);
	}
	segment->missed += is_missed;
	sample->missed += is_missed;
	sample->behind += is_behind;
	sample->block_cycles++;
}

void run_sample_finish(struct run_sample *sample, enum cycle_measure measure,
		       struct histogram *all)
{
	static const unsigned int per_mille[FIGURES] = {
		[FIGURE_MAX] = 1000,
		[FIGURE_P999] = 999,
		[FIGURE_P99] = 990,
		[FIGURE_MEDIAN] = 500,
	};

	if (sample->block_cycles)
		end_block(sample);
	for (size_t f = 0; f < FIGURES && all->count; f++)
		sample->figures_ns[measure][f] =
			histogram_percentile(all, per_mille[f]);
}

void run_sample_free(struct run_sample *sample)
{
	for (size_t i = 0; i < SAMPLE_SEGMENTS; i++)
		free_segment(&sample->segments[i]);
	for (size_t m = 0; m < CYCLE_MEASURES; m++)
		histogram_free(&sample->peaks[m]);
}
