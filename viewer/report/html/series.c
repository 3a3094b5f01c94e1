// SPDX-License-Identifier: MIT
#include "viewer/report/html/series.h"

#include <math.h>

/* A mark with a tooltip takes ten times the bytes of a plain cell. */
#define MOST_PLAIN_CELLS 640
#define MOST_MARKED_CELLS 160

static void join(struct html_cell *to, const struct html_cell *from)
{
	to->time.from_ns = MIN(to->time.from_ns, from->time.from_ns);
	to->time.to_ns = MAX(to->time.to_ns, from->time.to_ns);
	to->count += from->count;
	for (int measure = 0; measure < CYCLE_MEASURES; measure++) {
		const struct html_extremes *other = &from->lengths[measure];
		struct html_extremes *own = &to->lengths[measure];

		own->least_ns = MIN(own->least_ns, other->least_ns);
		if (other->most_ns > own->most_ns) {
			own->most_ns = other->most_ns;
			own->most_at_ns = other->most_at_ns;
		}
	}
}

static u64 step_of(const struct html_series *series,
		   const struct html_cell *cell)
{
	return (u64)cell->time.from_ns >> series->step_bits;
}

static void double_step(struct html_series *series)
{
	struct html_cell *cells = series->cells.at;
	size_t last = 0;

	series->step_bits++;
	for (size_t i = 1; i < series->cells.count; i++)
		if (step_of(series, &cells[i]) == step_of(series, &cells[last]))
			join(&cells[last], &cells[i]);
		else
			cells[++last] = cells[i];
	series->cells.count = last + 1;
}

void html_series_add(struct html_series *series, const struct html_cell *cell,
		     size_t most_cells)
{
	size_t count = series->cells.count, at = count;
	u64 step = step_of(series, cell);

	while (at && step_of(series, &series->cells.at[at - 1]) > step)
		at--;
	if (at && step_of(series, &series->cells.at[at - 1]) == step) {
		join(&series->cells.at[at - 1], cell);
		return;
	}
	array_reserve(&series->cells, 1);
	memmove(series->cells.at + at + 1, series->cells.at + at,
		(count - at) * sizeof(*cell));
	series->cells.at[at] = *cell;
	series->cells.count++;
	while (series->cells.count > most_cells)
		double_step(series);
}

static void insert_bins(struct html_bins *bins, size_t at, size_t count)
{
	array_reserve(&bins->all, count);
	memmove(bins->all.at + at + count, bins->all.at + at,
		(bins->all.count - at) * sizeof(struct html_bin));
	memset(bins->all.at + at, 0, count * sizeof(struct html_bin));
	bins->all.count += count;
}

void html_bins_add(struct html_bins *bins, s64 ns, bool is_late)
{
	unsigned int number =
		(unsigned int)(HTML_BINS_PER_DECADE *
			       log10((double)MAX(ns, HTML_SHORTEST_NS)));
	size_t at;

	if (!bins->all.count)
		bins->first = number;
	if (number < bins->first) {
		insert_bins(bins, 0, bins->first - number);
		bins->first = number;
	}
	at = number - bins->first;
	if (at >= bins->all.count)
		insert_bins(bins, bins->all.count, at + 1 - bins->all.count);
	bins->all.at[at].count++;
	bins->all.at[at].late += is_late;
}

double html_bin_ns(unsigned int number)
{
	return pow(10, (double)number / HTML_BINS_PER_DECADE);
}

void html_cycles_add(struct html_cycles *cycles, const struct cycle *cycle,
		     s64 at_ns, bool is_late)
{
	bool is_bound = cycle->inferences & INFERS_WAKEUP;
	enum html_cycle_kind kind = is_bound || html_cycle_is_cut(cycle) ?
					    HTML_UNFINISHED :
					    HTML_ON_TIME;
	struct html_cell cell = { { MAX(at_ns, 0), MAX(at_ns, 0) }, 1 };

	/* A long one is drawn to its end, which accounts for the lack of others. */
	if (is_late) {
		kind = HTML_LATE;
		cell.time.to_ns =
			MAX(at_ns + cycle_ns(cycle), cell.time.from_ns);
	}
	for (int measure = 0; measure < CYCLE_MEASURES; measure++) {
		s64 ns = cycle_measure_ns(cycle, measure);

		cell.lengths[measure] = (struct html_extremes){ ns, ns, at_ns };
		if (!is_bound)
			html_bins_add(&cycles->bins[measure], ns, is_late);
	}
	html_series_add(&cycles->series[kind], &cell,
			kind == HTML_ON_TIME ? MOST_PLAIN_CELLS :
					       MOST_MARKED_CELLS);
}

void html_cycles_free(struct html_cycles *cycles)
{
	for (int kind = 0; kind < HTML_KINDS; kind++)
		free(cycles->series[kind].cells.at);
	for (int measure = 0; measure < CYCLE_MEASURES; measure++)
		free(cycles->bins[measure].all.at);
}
