// SPDX-License-Identifier: MIT
/* Who used up the time that real-time tasks may have on a CPU. */
#include "viewer/why/phases.h"

struct task_usage {
	s64 ns;
	u32 task;
	bool realtime;
};

struct cpu_usage {
	ARRAY(struct task_usage) tasks;
	struct map numbers; /* by task */
};

static struct task_usage *usage_of(struct cpu_usage *usage, u32 task)
{
	u32 number = map_get(&usage->numbers, task);

	if (number != MAP_NONE)
		return &usage->tasks.at[number];
	map_put(&usage->numbers, task, usage->tasks.count);
	*array_push(&usage->tasks) = (struct task_usage){ .task = task };
	return last_of(&usage->tasks);
}

static void add_slice(struct cpu_usage *usage, struct state_history *history,
		      int number)
{
	const struct cpu_history *cpu = state_history_cpu(history, number);
	struct interval piece;

	if (!cpu || history->lacks)
		return;
	for_each_piece(phase, piece, &cpu->phases, history->slice) {
		struct task_usage *task;

		if (phase->task == NO_TASK || phase->activity == ACT_INTERRUPT)
			continue;
		task = usage_of(usage, phase->task);
		task->ns += interval_ns(piece);
		task->realtime |= prio_is_realtime(phase->prio);
	}
}

static void find_largest_user(struct state_history *history,
			      struct budget_user *user)
{
	struct interval rest = { MAX(user->asked_ns - user->period_ns, 0),
				 user->asked_ns };
	struct cpu_usage usage = {};

	for (; interval_ns(rest) > 0; rest.from_ns = history->slice.to_ns) {
		state_history_slice(history, rest);
		add_slice(&usage, history, user->cpu);
	}
	array_for_each(task, &usage.tasks) {
		if (task->realtime && task->ns > user->ran_ns) {
			user->task = task->task;
			user->ran_ns = task->ns;
		}
	}
	free(usage.tasks.at);
	map_free(&usage.numbers);
}

/* The slice that is being attributed must stay as it is. */
static void ask_aside(struct state_history *history, struct budget_user *user)
{
	struct interval slice = history->slice;
	struct state_history other;

	if (is_following(history)) {
		find_largest_user(history, user);
		history->slice = slice;
		return;
	}
	state_history_init(&other, history->loader.scan);
	find_largest_user(&other, user);
	state_history_free(&other);
}

static struct budget_user *last_answer(struct state_history *history, int cpu)
{
	array_for_each(user, &history->budget_users)
		if (user->cpu == cpu)
			return user;
	*array_push(&history->budget_users) =
		(struct budget_user){ NO_TIME, .cpu = cpu };
	return last_of(&history->budget_users);
}

u32 state_history_budget(struct state_history *history, int cpu, s64 ns,
			 s64 period_ns, s64 *ran_ns)
{
	struct budget_user *user = last_answer(history, cpu);

	/* One throttling is asked about in many pieces. */
	if (user->asked_ns < ns - LOOK_BACK_NS ||
	    user->asked_ns > ns + LOOK_BACK_NS ||
	    user->period_ns != period_ns) {
		*user = (struct budget_user){ ns, 0, NO_TASK, cpu, period_ns };
		ask_aside(history, user);
	}
	*ran_ns = user->ran_ns;
	return user->task;
}
