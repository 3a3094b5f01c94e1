// SPDX-License-Identifier: MIT
/* Who used up the real-time budget of a CPU, or a cgroup's quota. */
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
		      int number, struct interval time)
{
	const struct cpu_history *cpu = state_history_cpu(history, number);
	struct interval piece;

	if (!cpu)
		return;
	for_each_piece(phase, piece, &cpu->phases, time) {
		struct task_usage *task;

		if (phase->task == NO_TASK || phase->activity == ACT_INTERRUPT)
			continue;
		task = usage_of(usage, phase->task);
		task->ns += interval_ns(piece);
		task->realtime |= prio_is_realtime(phase->prio);
	}
}

static void add_users(struct cpu_usage *usage, struct state_history *history,
		      const struct budget_user *user, struct interval time)
{
	const struct quota_refill *refill =
		user->since_refill ? quota_last_refill(history, time) : NULL;

	if (refill) {
		time.from_ns = refill->from_ns;
		usage->tasks.count = 0;
		map_clear(&usage->numbers);
	}
	for (int cpu = 0; cpu < history->cpus.count; cpu++)
		if (user->cpu == NO_CPU || user->cpu == cpu)
			add_slice(usage, history, cpu, time);
}

/* A cgroup's quota does not bind its real-time tasks. */
static bool shares_limit(struct state_history *history,
			 const struct budget_user *user,
			 const struct task_usage *task)
{
	if (user->member == NO_TASK)
		return task->realtime;
	return !task->realtime && quota_is_shared(history, user->member,
						  task->task, user->asked_ns);
}

static void choose_largest(const struct cpu_usage *usage,
			   struct state_history *history,
			   struct budget_user *user)
{
	user->task = NO_TASK;
	user->ran_ns = 0;
	array_for_each(task, &usage->tasks) {
		if (task->ns > user->ran_ns &&
		    shares_limit(history, user, task)) {
			user->task = task->task;
			user->ran_ns = task->ns;
		}
	}
}

/* The slice that is being attributed must stay, so another history loads the period. */
static void add_users_aside(struct cpu_usage *usage,
			    const struct cycle_scan *scan,
			    const struct budget_user *user,
			    struct interval rest)
{
	struct state_history other;

	state_history_init(&other, scan);
	state_history_begin_interval(&other, NO_TASK, rest);
	for (; interval_ns(rest) > 0; rest.from_ns = other.slice.to_ns) {
		state_history_slice(&other, rest);
		add_users(usage, &other, user, other.slice);
	}
	state_history_free(&other);
}

static void find_largest_user(struct state_history *history,
			      struct budget_user *user)
{
	struct interval period = { MAX(user->asked_ns - user->period_ns, 0),
				   user->asked_ns };
	struct cpu_usage usage = {};

	if (period.from_ns >= history->window.from_ns)
		add_users(&usage, history, user, period);
	else
		add_users_aside(&usage, history->loader.scan, user, period);
	choose_largest(&usage, history, user);
	free(usage.tasks.at);
	map_free(&usage.numbers);
}

static struct budget_user *last_answer(struct state_history *history,
				       const struct budget_user *question)
{
	array_for_each(user, &history->budget_users)
		if (user->cpu == question->cpu &&
		    user->member == question->member)
			return user;
	*array_push(&history->budget_users) = (struct budget_user){ NO_TIME };
	return last_of(&history->budget_users);
}

void state_history_budget(struct state_history *history,
			  struct budget_user *user)
{
	struct budget_user *last = last_answer(history, user);

	/* One throttling is asked about in many pieces. */
	if (last->asked_ns < user->asked_ns - LOOK_BACK_NS ||
	    last->asked_ns > user->asked_ns + LOOK_BACK_NS ||
	    last->period_ns != user->period_ns) {
		*last = *user;
		find_largest_user(history, last);
	}
	*user = *last;
}
