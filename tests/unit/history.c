// SPDX-License-Identifier: MIT
/* Some machines restart the cycle counter in a suspend, which no guest shows. */
#include "rtmond/sinks/history.h"
#include "tests/unit/plain_sink.h"
#include "tests/unit/scratch.h"

#define START (50 * NSEC_PER_SEC)
#define ROUND_NS (100 * NSEC_PER_MSEC)
#define ROUNDS 20
#define SUSPEND_NS (ROUNDS / 2 * ROUND_NS)

static u64 counter_at(u64 ns)
{
	return ns <= SUSPEND_NS ? START + ns : ns - SUSPEND_NS;
}

static void sync_at(struct history *history, u64 ns)
{
	u64 asleep = ns <= SUSPEND_NS ? 0 : 3600 * NSEC_PER_SEC;

	history_sync(&history->sink,
		     &(struct rec_sync){ .counter = counter_at(ns),
					 .monotonic = START + ns,
					 .boottime = START + ns + asleep,
					 .horizon = START + ns });
}

/* A round has one event, in its middle, whose value is the round's number. */
static void record_round(struct history *history, int round)
{
	struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_COUNTER, 0, NO_TID,
				 1 };
	u64 began = round * ROUND_NS;
	struct run_builder builder = {};
	struct rec_counter *event =
		run_add(&builder, EV_COUNTER, counter_at(began + ROUND_NS / 2));
	struct run run;

	event->value = round;
	run = run_built(&builder);
	sync_at(history, began + ROUND_NS);
	history_run(&history->sink, &origin, &run);
	run_free(&builder);
}

static void expect_rounds_from(const struct scratch *file, int first)
{
	struct log *log = scratch_open(file);
	struct log_cursor *cursor = log_cursor_new(log);
	struct log_record record;
	int next = first;

	while (log_read(cursor, &record, 1)) {
		const struct rec_counter *event = record.data;

		if (record_id(event) != EV_COUNTER)
			continue;
		cr_assert_eq(event->value, next);
		cr_assert_eq(record.ns,
			     (next++ - first) * ROUND_NS + ROUND_NS / 2);
	}
	cr_assert_eq(next, ROUNDS, "from round %d", first);
	log_cursor_free(cursor);
	log_close(log);
}

Test(history, keeps_both_sides_of_a_restart_of_the_counter)
{
	for (int first = 0; first < ROUNDS; first += 3) {
		struct scratch file = scratch_new();
		struct history history = {};

		history_open(&history, NULL, plain_output(file.fd));
		sync_at(&history, 0);
		for (int round = 0; round < ROUNDS; round++)
			record_round(&history, round);
		history_forget_until(&history, START + first * ROUND_NS);
		history_begin_log(&history, LOG_WHOLE, NULL);
		history_end_log(&history);
		history_close(&history);
		expect_rounds_from(&file, first);
		close(file.fd);
	}
}
