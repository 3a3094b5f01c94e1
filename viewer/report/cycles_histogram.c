// SPDX-License-Identifier: MIT
/* Prints a histogram as `cyclictest -h` does, with a column for each thread. */
#include "viewer/report/cycles.h"

#include "lib/base/map.h"

/* A longer time is an overflow, as in cyclictest, so that one stall prints no gigabyte. */
#define MOST_ROWS 100000
#define OVERFLOWS_LISTED 100

struct column {
	const struct run_thread *thread;
	struct map places; /* in @counts, by row; most rows of a tail are empty */
	ARRAY(u64) counts;
	u64 total; /* without the overflows */
	u64 overflows;
	ARRAY(u64) overflow_cycles; /* the first, by their numbers from 0 */
};

struct cycle_histogram {
	enum cycle_measure measure;
	s64 step_ns;
	s64 unit_ns; /* of all that is printed */
	s64 rows;
	ARRAY(struct column) columns; /* by the thread's number */
};

static struct column *column_of(struct cycle_histogram *histogram,
				const struct run_thread *thread)
{
	while (histogram->columns.count <= thread->number)
		*array_push(&histogram->columns) = (struct column){};
	histogram->columns.at[thread->number].thread = thread;
	return &histogram->columns.at[thread->number];
}

static void take_cycle(void *arg, const struct run_part *part,
		       const struct judged_cycle *judged)
{
	struct cycle_histogram *histogram = arg;
	struct column *column = column_of(histogram, judged->thread);
	s64 row = cycle_measure_ns(&judged->cycle, histogram->measure) /
		  histogram->step_ns;
	u32 place;

	if (!cycle_has_measure(judged->loop, &judged->cycle,
			       histogram->measure))
		return;
	if (row >= MOST_ROWS) {
		if (column->overflows < OVERFLOWS_LISTED)
			*array_push(&column->overflow_cycles) =
				column->total + column->overflows;
		column->overflows++;
		return;
	}
	place = map_get(&column->places, row);
	if (place == MAP_NONE) {
		place = column->counts.count;
		map_put(&column->places, row, place);
		*array_push(&column->counts) = 0;
	}
	column->counts.at[place]++;
	column->total++;
	histogram->rows = MAX(histogram->rows, row + 1);
}

/* Scripts pass over lines that begin with #, so these may say whose the columns are. */
static void put_legend(struct text *out,
		       const struct cycle_histogram *histogram)
{
	array_for_each(column, &histogram->columns) {
		text_printf(out, "# %s of thread %td, in %s: ",
			    histogram->measure == BY_LATENCY ? "Latency" :
							       "Response",
			    column - histogram->columns.at,
			    histogram->unit_ns == 1 ? "ns" : "us");
		text_run_thread(out, column->thread);
		text_char(out, '\n');
	}
	text_add(out, "# Histogram\n");
}

static int put_rows(struct text *out, const struct cycle_histogram *histogram,
		    struct error *err)
{
	int ret = 0;

	for (s64 row = 0; !ret && row < histogram->rows; row++) {
		text_printf(out, "%06" PRId64 " ",
			    row * histogram->step_ns / histogram->unit_ns);
		array_for_each(column, &histogram->columns) {
			u32 place = map_get(&column->places, row);

			text_printf(out, "%06" PRIu64 "\t",
				    place == MAP_NONE ?
					    0 :
					    column->counts.at[place]);
		}
		out->at[out->count - 1] = '\n';
		ret = report_drain(out, err);
	}
	return ret;
}

enum column_sum { SUM_TOTAL, SUM_MIN, SUM_MEAN, SUM_MAX, SUM_OVERFLOWS };

static u64 sum_of(const struct cycle_histogram *histogram,
		  const struct column *column, enum column_sum sum)
{
	const struct run_times *times =
		&column->thread->times[histogram->measure];

	switch (sum) {
	case SUM_TOTAL:
		return column->total;
	case SUM_MIN:
		return times->min_ns / histogram->unit_ns;
	case SUM_MEAN:
		return (s64)(times->sum_ns / (double)MAX(times->all.count, 1)) /
		       histogram->unit_ns;
	case SUM_MAX:
		return times->all.max_ns / histogram->unit_ns;
	case SUM_OVERFLOWS:
		break;
	}
	return column->overflows;
}

static void put_sums(struct text *out, const struct cycle_histogram *histogram)
{
	static const char *const titles[] = {
		[SUM_TOTAL] = "Total",
		[SUM_MIN] = "Min Latencies",
		[SUM_MEAN] = "Avg Latencies",
		[SUM_MAX] = "Max Latencies",
		[SUM_OVERFLOWS] = "Histogram Overflows",
	};

	for (enum column_sum sum = 0; sum < ARRAY_SIZE(titles); sum++) {
		text_printf(out, "# %s:", titles[sum]);
		array_for_each(column, &histogram->columns)
			text_printf(out, " %0*" PRIu64,
				    sum == SUM_TOTAL ? 9 : 5,
				    sum_of(histogram, column, sum));
		text_char(out, '\n');
	}
}

static void put_overflows(struct text *out,
			  const struct cycle_histogram *histogram)
{
	text_add(out, "# Histogram Overflow at cycle number:\n");
	array_for_each(column, &histogram->columns) {
		text_printf(out,
			    "# Thread %td:", column - histogram->columns.at);
		array_for_each(cycle, &column->overflow_cycles)
			text_printf(out, " %05" PRIu64, *cycle);
		if (column->overflows > OVERFLOWS_LISTED)
			text_printf(out, " # %05" PRIu64 " others",
				    column->overflows - OVERFLOWS_LISTED);
		text_char(out, '\n');
	}
	text_char(out, '\n');
}

/* The columns are in the order in which the threads began, as cyclictest's are. */
static int put_histogram(struct text *out, struct cycle_histogram *histogram,
			 const struct whole_run *run, struct error *err)
{
	int ret;

	array_for_each(thread, &run->threads)
		column_of(histogram, *thread);
	put_legend(out, histogram);
	ret = put_rows(out, histogram, err);
	put_sums(out, histogram);
	put_overflows(out, histogram);
	return ret;
}

int cycles_read_as_histogram(struct run_command *command, struct whole_run *run,
			     struct error *err)
{
	const struct request *request = command->request;
	bool is_response = request->response || request->span ||
			   request->between;
	struct cycle_histogram histogram = { is_response ? BY_RESPONSE :
							   BY_LATENCY };
	struct run_observer observer = { take_cycle, .arg = &histogram };
	int ret = time_parse(request->histogram, &histogram.step_ns, err);

	histogram.unit_ns = histogram.step_ns % NSEC_PER_USEC ? 1 :
								NSEC_PER_USEC;
	ret = ret ?: whole_run_read(run, &observer, err);
	if (!ret && run->threads.count)
		ret = put_histogram(&command->out, &histogram, run, err);
	array_for_each(column, &histogram.columns) {
		map_free(&column->places);
		free(column->counts.at);
		free(column->overflow_cycles.at);
	}
	free(histogram.columns.at);
	return ret;
}
