// SPDX-License-Identifier: MIT
/* Who used up the time that real-time tasks may have on a CPU. */
#include "viewer/why/state_history.h"

#define BUDGET_PERIOD_NS NSEC_PER_SEC

struct cpu_usage {
	s64 ns;
	bool realtime;
};

static void add_usage(struct replay *replay, u32 track, struct interval period,
		      struct cpu_usage *tasks)
{
	const struct event *event;

	do {
		event = replay_next(replay);
		array_for_each(change, &replay_step(replay)->changes) {
			const struct state *state = &change->before;
			s64 ns = MIN(change->ns, period.to_ns) -
				 MAX(state->since_ns, period.from_ns);

			if (change->track != track || state->who == NO_WHO ||
			    ns <= 0)
				continue;
			tasks[state->who].ns += ns;
			tasks[state->who].realtime |= prio_is_realtime(
				replay_prio(replay, state->who));
		}
	} while (event && event->record.ns <= period.to_ns);
}

static void find_largest_user(struct state_history *history, int number, s64 ns)
{
	struct cpu_history *cpu = &history->cpus.at[number];
	struct interval period = { ns - BUDGET_PERIOD_NS, ns };
	struct replay *replay =
		cycle_scan_replay(history->scan, period.from_ns);
	struct cpu_usage *tasks =
		new_zeroed(struct cpu_usage, history->tasks.count);

	add_usage(replay,
		  model_find_track(history->model, TRACK_CPU, number, 0),
		  period, tasks);
	cpu->budget_asked_ns = ns;
	cpu->budget_task = NO_TASK;
	cpu->budget_ns = 0;
	for (u32 task = 0; task < history->tasks.count; task++) {
		if (tasks[task].realtime && tasks[task].ns > cpu->budget_ns) {
			cpu->budget_task = task;
			cpu->budget_ns = tasks[task].ns;
		}
	}
	free(tasks);
	replay_free(replay);
}

u32 state_history_budget(struct state_history *history, int number, s64 ns,
			 s64 *ran_ns)
{
	struct cpu_history *cpu = &history->cpus.at[number];

	/* One throttling is asked about in many pieces. */
	if (cpu->budget_asked_ns < ns - LOOK_BACK_NS ||
	    cpu->budget_asked_ns > ns + LOOK_BACK_NS)
		find_largest_user(history, number, ns);
	*ran_ns = cpu->budget_ns;
	return cpu->budget_task;
}
