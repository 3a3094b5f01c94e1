// SPDX-License-Identifier: MIT
/* Finds where the counter disagrees with CLOCK_MONOTONIC, by the syncs. */
#include <math.h>

#include "lib/log/audit.h"

/* Syncs are joined into spans so long, whose rates are exact enough to compare. */
#define SPAN_NS (100 * NSEC_PER_MSEC)
/* adjtime() changes the rate for whole seconds, so only a span so long can hide a slew. */
#define SHORTEST_SLEW_NS NSEC_PER_SEC
/* The kernel slews by 500 ppm at most for a frequency, and as much for an offset. */
#define MOST_SLEW 0.001

struct span {
	s64 from_ns;
	s64 to_ns;
	double ticks;
};

struct spans {
	ARRAY(struct span) list;
};

static s64 sync_ns(const struct log *log, const struct rec_sync *sync)
{
	return clocks_ns(&log->clocks, RTMON_CLOCK_MONOTONIC, 0,
			 sync->monotonic);
}

/* How many syncs are earlier than @ns. */
static size_t syncs_before(const struct log *log, s64 ns)
{
	size_t low = 0, high = log->syncs.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (sync_ns(log, &log->syncs.at[middle]) < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_near_suspend(const struct log *log, s64 ns)
{
	size_t next = syncs_before(log, ns);

	return next && next < log->syncs.count &&
	       sync_follows_suspend(&log->syncs.at[next - 1],
				    &log->syncs.at[next]);
}

s64 audit_drained_ns(const struct log *log, const struct chunk *chunk)
{
	return clocks_ns(&log->clocks, RTMON_CLOCK_MONOTONIC, 0,
			 log->syncs.at[chunk->syncs_seen - 1].horizon);
}

/* The counter may have been wrong at any time between two drains. */
bool audit_place(const struct log *log, const struct chunk *chunk, s64 ns,
		 struct anomaly *anomaly)
{
	if (chunk->header.clock != RTMON_CLOCK_COUNTER || !chunk->syncs_seen)
		return true;
	anomaly->from_ns = MAX(MIN(ns, audit_drained_ns(log, chunk)), 0);
	anomaly->to_ns =
		MAX(ns, sync_ns(log, &log->syncs.at[chunk->syncs_seen - 1]));
	return !is_near_suspend(log, ns);
}

static void add(struct anomalies *anomalies, u8 cause, s64 from_ns, s64 to_ns,
		double size_ns)
{
	anomalies_add(anomalies,
		      (struct anomaly){ MAX(from_ns, 0), MAX(to_ns, 0),
					(s64)MIN(fabs(size_ns), TIME_LIMIT_NS),
					1, NO_TID, NO_CPU, cause,
					.is_hidden = true });
}

static double length_of(const struct span *span)
{
	return (double)(span->to_ns - span->from_ns);
}

/* How much further the counter went in @span than the rate of @other gives. */
static double excess_ns(const struct span *span, const struct span *other)
{
	return span->ticks * length_of(other) / MAX(other->ticks, 1) -
	       length_of(span);
}

/*
 * The reader puts the events on either side of a large jump where they belong.
 * That is all that a suspend needs which was too short for the kernel to notice.
 */
static void add_restart(const struct log *log, struct anomalies *anomalies,
			const struct span *span)
{
	double rate = (double)log->clocks.longest.slope / (1ULL << SLOPE_SHIFT);
	double size_ns = span->ticks * rate - length_of(span);

	add(anomalies,
	    fabs(size_ns) > length_of(span) ? ANOMALY_RESTART : ANOMALY_JUMP,
	    span->from_ns, span->to_ns, size_ns);
}

static void extend(struct spans *spans, const struct span *stretch)
{
	struct span *last = spans->list.count ?
				    &spans->list.at[spans->list.count - 1] :
				    NULL;

	if (last && last->to_ns == stretch->from_ns &&
	    length_of(last) < SPAN_NS) {
		last->to_ns = stretch->to_ns;
		last->ticks += stretch->ticks;
	} else {
		*array_push(&spans->list) = *stretch;
	}
}

/* A short span has no rate of use, so one that nothing follows joins the one before. */
static void end_span(struct spans *spans)
{
	size_t count = spans->list.count;
	struct span *last = count > 1 ? &spans->list.at[count - 1] : NULL;

	if (!last || length_of(last) >= SPAN_NS / 4.0 ||
	    last[-1].to_ns != last->from_ns)
		return;
	last[-1].to_ns = last->to_ns;
	last[-1].ticks += last->ticks;
	spans->list.count--;
}

static void find_spans(const struct log *log, struct anomalies *anomalies,
		       struct spans *spans)
{
	for (size_t i = 1; i < log->syncs.count; i++) {
		const struct rec_sync *to = &log->syncs.at[i], *from = to - 1;
		struct span stretch = { sync_ns(log, from), sync_ns(log, to),
					(double)(s64)(to->counter -
						      from->counter) };
		bool is_suspend = sync_follows_suspend(from, to);

		if (length_of(&stretch) < 0)
			add(anomalies, ANOMALY_JUMP, stretch.to_ns,
			    stretch.from_ns, length_of(&stretch));
		else if (is_suspend &&
			 !clocks_sides_overlap(&log->clocks, from, to))
			end_span(spans);
		else if (is_suspend ||
			 clocks_restart_between(&log->clocks, from, to))
			add_restart(log, anomalies, &stretch);
		else
			extend(spans, &stretch);
	}
	end_span(spans);
}

/* What errors in reading the syncs could add to excess_ns(). */
static double noise_ns(const struct span *span, const struct span *other)
{
	return CLOCK_TOLERANCE_NS *
	       (1 + length_of(span) / MAX(length_of(other), 1));
}

/*
 * A slew takes the rate from one level to another, so each span's lies between
 * those of its neighbours.  A jump makes one span stand out from both.
 */
static void check_span(struct anomalies *anomalies, const struct span *span,
		       const struct span *a, const struct span *b)
{
	double over_a = excess_ns(span, a), over_b = excess_ns(span, b);
	bool is_enclosed = a < span && span < b &&
			   length_of(span) < SHORTEST_SLEW_NS;
	double slew_ns = is_enclosed ? 0 : length_of(span) * MOST_SLEW;

	if (over_a * over_b > 0 && fabs(over_a) > noise_ns(span, a) + slew_ns &&
	    fabs(over_b) > noise_ns(span, b) + slew_ns &&
	    !anomalies_have_slew(anomalies, MIN(a->from_ns, span->from_ns),
				 MAX(b->to_ns, span->to_ns), 0))
		add(anomalies, ANOMALY_JUMP, span->from_ns, span->to_ns,
		    MIN(fabs(over_a), fabs(over_b)));
}

/* At either end of the log, the two nearest spans stand in for the neighbours. */
static void check_spans(struct anomalies *anomalies, const struct span *spans,
			size_t count)
{
	size_t reach = MIN(count - 1, 2);

	if (count < 2)
		return;
	check_span(anomalies, spans, spans + 1, spans + reach);
	for (size_t i = 1; i + 1 < count; i++)
		check_span(anomalies, spans + i, spans + i - 1, spans + i + 1);
	spans += count - 1;
	check_span(anomalies, spans, spans - reach, spans - 1);
}

/* The sync before a chunk vouches for it too, but a damaged log may lack that one. */
static void check_chunk(const struct log *log, struct anomalies *anomalies,
			const struct chunk *chunk)
{
	struct anomaly ahead = { .from_ns = chunk->first_ns,
				 .to_ns = chunk->last_ns,
				 .count = 1,
				 .pid = NO_TID,
				 .cpu = chunk->header.cpu,
				 .cause = ANOMALY_OFFSET,
				 .is_hidden = true };
	const struct chunk_header *header = &chunk->header;

	if (header->origin != ORIGIN_CPU ||
	    chunk->syncs_seen >= log->syncs.count)
		return;
	ahead.size_ns = clocks_ns(&log->clocks, header->clock,
				  chunk->lines_seen, header->last) -
			sync_ns(log, &log->syncs.at[chunk->syncs_seen]);
	if (anomaly_is_doubt(&ahead) &&
	    audit_place(log, chunk, chunk->last_ns, &ahead))
		anomalies_add(anomalies, ahead);
}

void audit_syncs(const struct log *log, struct anomalies *anomalies)
{
	struct spans spans = {};
	bool uses_counter = false;

	array_for_each(chunk, &log->chunks) {
		if (chunk->header.clock != RTMON_CLOCK_COUNTER)
			continue;
		uses_counter = true;
		check_chunk(log, anomalies, chunk);
	}
	if (uses_counter)
		find_spans(log, anomalies, &spans);
	check_spans(anomalies, spans.list.at, spans.list.count);
	free(spans.list.at);
}
