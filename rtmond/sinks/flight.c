// SPDX-License-Identifier: MIT
/* The flight recorder: saves the time around each trigger. */
#include <stdio.h>
#include <unistd.h>

#include "rtmond/core/clock.h"
#include "rtmond/core/report.h"
#include "rtmond/sinks/history.h"
#include "rtmond/sinks/sinks.h"
#include "rtmond/sinks/triggers.h"

/* The ring exceeds its size by one flush, until that flush's triggers are known. */
#define RING_SLACK (4UL << 20)
/* What a log's dictionary and its list of tasks may take. */
#define PREAMBLE_BYTES (64 * 1024UL)

struct flight {
	struct history history;
	const struct flight_config *config;
	struct trigger_finder finder;
	u64 quiet_until; /* before this, only manual triggers count */
	u64 full_at; /* the history's count of arrivals that ends the open snapshot */
	u64 ignored;
};

static struct flight *flight_of(struct sink *sink)
{
	return container_of(sink, struct flight, history.sink);
}

static void flight_sync(struct sink *sink, const struct rec_sync *sync)
{
	history_sync(sink, sync);
	trigger_finder_sync(&flight_of(sink)->finder, sync);
}

static void flight_run(struct sink *sink, const struct origin *origin,
		       const struct run *run)
{
	history_run(sink, origin, run);
	trigger_finder_run(&flight_of(sink)->finder, origin, run);
}

/* Returns how many of the history's bytes would fit on disk as the log @which. */
static u64 space_for(const struct history *history, int which, u64 wanted)
{
	u64 space = log_output_space(history->output, which);

	space -= MIN(space, PREAMBLE_BYTES);
	/* No log is twice the size of its history, so no estimate is needed. */
	if (space / 2 >= wanted)
		return wanted;
	return (u64)((double)space * history_bytes_per_log_byte(history)) / 8 *
	       7;
}

/*
 * A log that ran out of space would lack its end, which matters most.  So this
 * gives up the start instead, though never the moment @at.
 */
static void fit_into(struct history *history, u64 bytes, u64 at)
{
	u64 start = history_start(history);

	history_shrink(history, 0, bytes, at);
	if (history_start(history) != start)
		report_line(
			"No space left for all of the ring, so its oldest %s are left out",
			figure_time((s64)(history_start(history) - start)).text);
}

static void begin_snapshot(struct flight *flight, u64 at)
{
	const struct flight_config *config = flight->config;
	struct history *history = &flight->history;
	char fact[32];
	u64 space;

	if (at > config->before_ns)
		history_forget_until(history, at - config->before_ns);
	if (history_start(history) > at)
		report_line(
			"the ring is too small to have kept the trigger's moment: give a larger --ring");
	space = space_for(history, LOG_NUMBERED,
			  history_bytes(history) + config->size);
	/* With no space at all, the ring is better kept for a later try. */
	if (space && history_bytes(history) > space)
		fit_into(history, space / 2, at);
	space -= MIN(space, history_bytes(history));
	snprintf(fact, sizeof(fact), "%" PRIu64,
		 MAX(at, history_start(history)));
	history_begin_log(history, LOG_NUMBERED, fact);
	history->segment.due = at + config->after_ns;
	flight->full_at = history->arrived + MIN(config->size, space);
	flight->quiet_until = at + config->holdoff_ns;
}

static void write_trigger(struct flight *flight, const struct trigger *trigger)
{
	/*
	 * A trigger of no thread is given rtmond's, so that it has a row to
	 * show on.
	 */
	u32 tid = trigger->tid == NO_TID ? getpid() : trigger->tid;
	struct origin origin = { ORIGIN_DAEMON, RTMON_CLOCK_MONOTONIC, NO_CPU,
				 NO_TID, tid };
	struct rec_trigger event = { .cause = trigger->cause,
				     .target = trigger->tid,
				     .limit_ns = trigger->limit_ns ?:
								     UINT64_MAX };

	record_stamp(&event, EV_TRIGGER, trigger->at);
	history_run(&flight->history.sink, &origin,
		    &(struct run){ &event, sizeof(event), trigger->at,
				   trigger->at });
}

/* Returns false if @trigger must wait for the open snapshot to end. */
static bool take_trigger(struct flight *flight, const struct trigger *trigger)
{
	struct history *history = &flight->history;

	if (!trigger_is_manual(trigger) && trigger->at < flight->quiet_until) {
		flight->ignored++;
		return true;
	}
	if (!history_is_writing(history))
		begin_snapshot(flight, trigger->at);
	else if (trigger->at >= history->segment.to.on[RTMON_CLOCK_MONOTONIC])
		return false;
	flight->quiet_until = MAX(flight->quiet_until,
				  trigger->at + flight->config->holdoff_ns);
	write_trigger(flight, trigger);
	return true;
}

static void take_triggers(struct flight *flight, u64 horizon)
{
	struct trigger_finder *finder = &flight->finder;
	size_t kept = 0;

	trigger_finder_until(finder, horizon);
	array_for_each(trigger, &finder->triggers)
		if (trigger->at > horizon || !take_trigger(flight, trigger))
			finder->triggers.at[kept++] = *trigger;
	finder->triggers.count = kept;
}

static void flight_flushed(struct sink *sink, u64 horizon)
{
	struct flight *flight = flight_of(sink);
	struct history *history = &flight->history;

	history_flushed(history, horizon);
	take_triggers(flight, horizon);
	if (history_is_writing(history) && history->arrived >= flight->full_at)
		history->segment.due = 0;
	/*
	 * Half of the ring is always kept, since one flush can be larger than
	 * all of it.
	 */
	history_shrink(history, flight->config->size / 2, flight->config->size,
		       UINT64_MAX);
}

static void flight_trigger(struct sink *sink, u8 cause)
{
	trigger_finder_add(&flight_of(sink)->finder,
			   (struct trigger){ clock_now(RTMON_CLOCK_MONOTONIC),
					     0, NO_TID, cause });
}

static void flight_finish(struct sink *sink)
{
	struct flight *flight = flight_of(sink);
	struct history *history = &flight->history;

	/*
	 * The second round is for triggers that came too late for the open
	 * snapshot.
	 */
	for (int i = 0; i < 2; i++) {
		take_triggers(flight, history->latest.monotonic);
		history_end_log(history);
	}
	if (history->latest.monotonic) {
		fit_into(history,
			 space_for(history, LOG_WHOLE, history_bytes(history)),
			 UINT64_MAX);
		history_begin_log(history, LOG_WHOLE, NULL);
		history_end_log(history);
	}
	flight->ignored += flight->finder.overflow;
	if (flight->ignored)
		report_line(
			"%" PRIu64
			" more triggers came within --holdoff of another, and saved nothing",
			flight->ignored);
	trigger_finder_free(&flight->finder);
	history_close(history);
	free(flight);
}

u64 flight_memory(const struct flight_config *config)
{
	return config->size ? config->size + RING_SLACK : 0;
}

struct sink *flight_sink_new(struct log_output *output)
{
	static const struct sink_ops ops = { flight_sync,    flight_run,
					     flight_flushed, flight_trigger,
					     flight_finish,  history_resume };
	struct flight *flight = new_zeroed(struct flight, 1);

	flight->config = flight->finder.config = &output->config->flight;
	history_open(&flight->history, &ops, output);
	output->error = arena_init(&flight->history.arena,
				   flight_memory(flight->config),
				   &output->cause);
	return &flight->history.sink;
}
