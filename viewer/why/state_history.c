// SPDX-License-Identifier: MIT
/* Answers questions about a slice of a state history. */
#include "viewer/why/phases.h"

void state_history_init(struct state_history *history,
			const struct cycle_scan *scan)
{
	*history = (struct state_history){
		cycle_scan_model(scan),
		.loader = { scan, .checkpoint_ns = NO_TIME }
	};
}

void state_history_free(struct state_history *history)
{
	state_history_free_states(history);
	state_history_loader_free(&history->loader);
	free(history->tasks.at);
	free(history->cpus.at);
	free(history->changed_tasks.at);
	free(history->refills.at);
	frequencies_free(&history->frequencies);
	free(history->signals.at);
	free(history->budget_users.at);
}

const struct task_history *state_history_task(struct state_history *history,
					      u32 task)
{
	static const struct task_history absent = {
		.phases = { (struct task_phase *)&task_phase_absent, 1 }
	};

	return task < history->tasks.count && history->tasks.at[task] ?
		       history->tasks.at[task] :
		       &absent;
}

const struct cpu_history *state_history_cpu(struct state_history *history,
					    int cpu)
{
	return cpu >= 0 && cpu < history->cpus.count ? &history->cpus.at[cpu] :
						       NULL;
}

static s64 idle_ns(const struct cpu_history *cpu, struct interval whole)
{
	struct interval piece;
	s64 ns = 0;

	for_each_piece(cpu_phase, piece, &cpu->phases, whole)
		if (cpu_phase->activity == ACT_IDLE)
			ns += interval_ns(piece);
	return ns;
}

s16 state_history_idle_cpu(struct state_history *history, struct interval time)
{
	for (int cpu = 0; cpu < history->cpus.count; cpu++)
		if (idle_ns(state_history_cpu(history, cpu), time) >
		    interval_ns(time) / 2)
			return (s16)cpu;
	return NO_CPU;
}

bool state_history_ends_faults(struct state_history *history)
{
	return !history->faults_are_endless &&
	       cycle_scan_saw(history->loader.scan, EV_FAULT_END);
}

const struct signal_handler *
state_history_handler(struct state_history *history, u32 task,
		      const struct task_phase *phase)
{
	const struct signal_handler *handler;
	enum handler_end end;

	if (phase->handler == NO_INDEX)
		return NULL;
	handler = &history->tasks.at[task]->handlers.at[phase->handler];
	end = handler->end;
	if (end == HANDLER_OPEN)
		end = state_history_read_to_return(history, task, handler);
	return end == HANDLER_RETURNED ? handler : NULL;
}

/* Whether a wake-up that is yet to be read may end the sleep of @phase. */
static bool awaits_wake(const struct task_history *own,
			const struct task_phase *phase)
{
	return phase->sleep == last_of(&own->phases)->sleep &&
	       (phase->sleep == NO_INDEX ||
		own->sleeps.at[phase->sleep].sleep.by == BY_NOTHING_YET);
}

struct sleep state_history_sleep(struct state_history *history, u32 task,
				 const struct task_phase *phase)
{
	const struct task_history *own = history->tasks.at[task];
	struct sleep sleep;

	if (awaits_wake(own, phase))
		state_history_read_to_wake(history, task);
	if (phase->sleep == NO_INDEX)
		return sleep_unseen;
	sleep = own->sleeps.at[phase->sleep].sleep;
	if (own->sleeps.at[phase->sleep].signal_ns > history->slice.to_ns)
		sleep.signal = 0;
	return sleep;
}
