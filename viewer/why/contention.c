// SPDX-License-Identifier: MIT
/* What had the CPU that a task was ready for, and by what right. */
#include <string.h>

#include "viewer/why/trail.h"

/* A CPU that idles so long, and takes an interrupt, means to stay idle. */
#define WILFUL_IDLE_NS (5 * NSEC_PER_MSEC)
#define WILFUL_IDLE_TURNS 64
#define FAIR_SERVER_RELEASE "6.12"

void give_to_interrupt(struct trail *trail, u32 task, s16 cpu,
		       const struct turn *turn, struct piece piece)
{
	const struct label *label =
		model_label(trail->history->model, turn->label);
	struct finding *finding = trail_push(trail, FOR_INTERRUPT, task);

	finding->is.id = turn->label;
	finding->began_ns = turn->began_ns;
	finding->cpu = cpu;
	if (label->kind == LABEL_SOFTIRQ && !is_idle(trail, turn->task) &&
	    (task_serves_interrupts(trail->history->model, turn->task) ||
	     (turn->task_raised && label->level == LEVEL_NETWORK)))
		finding->is.other = turn->task;
	trail_end(trail, piece);
}

/* Before the fair server, only the real-time class's own limit throttled it. */
static enum reason throttle_of(const struct trail *trail,
			       const struct turn *turn)
{
	const char *release =
		log_fact(model_log(trail->history->model), "kernel");

	return !is_idle(trail, turn->task) && release &&
			       strverscmp(release, FAIR_SERVER_RELEASE) >= 0 ?
		       FOR_FAIR_SERVER :
		       FOR_RT_BANDWIDTH;
}

/* Whether the CPU goes back to idle after interrupts, with @phase waiting. */
static bool stays_idle(const struct cpu_history *cpu, const struct phase *phase,
		       const struct turn *turn)
{
	const struct turn *end = cpu->turns.at + cpu->turns.count - 1;

	for (int i = 0; turn < end && i < WILFUL_IDLE_TURNS; turn++, i++) {
		if (turn->activity != ACT_IDLE &&
		    turn->activity != ACT_INTERRUPT)
			return false;
		if (turn->activity == ACT_IDLE &&
		    turn->from_ns > phase->from_ns + WILFUL_IDLE_NS &&
		    turn[1].from_ns > turn->from_ns + NSEC_PER_MSEC)
			return true;
	}
	return false;
}

/* No event marks throttling: it shows as the scheduler's choice of less. */
static bool is_throttled(const struct trail *trail, u32 task,
			 const struct phase *phase, const struct turn *turn)
{
	bool idle = is_idle(trail, turn->task);

	if (turn->passed_over == task)
		return idle || phase->prio == DEADLINE_PRIO ||
		       (prio_is_realtime(phase->prio) &&
			!prio_is_realtime(turn->prio));
	if (turn->realtime_passed_over && phase->prio != DEADLINE_PRIO)
		return prio_is_realtime(phase->prio);
	return idle && stays_idle(cpu_of(trail, phase->cpu), phase, turn);
}

static enum reason why_not_running(const struct trail *trail, u32 task,
				   const struct phase *phase,
				   const struct turn *turn)
{
	bool outranked =
		!is_idle(trail, turn->task) &&
		(turn->prio <= phase->prio || !prio_is_realtime(phase->prio));

	if (turn->task == NO_TASK || turn->task == task)
		return FOR_UNKNOWN;
	if (!outranked && is_throttled(trail, task, phase, turn))
		return phase->prio == DEADLINE_PRIO ? FOR_DEADLINE_BUDGET :
		       prio_is_realtime(phase->prio) ?
						      throttle_of(trail, turn) :
						      FOR_QUOTA;
	if (is_idle(trail, turn->task))
		return FOR_IDLE_EXIT;
	if (task_serves_interrupts(trail->history->model, turn->task))
		return FOR_IRQ_THREAD;
	return outranked ? FOR_RIVAL : FOR_LOWER_RIVAL;
}

static void give_to_rival(struct trail *trail, enum reason reason, u32 task,
			  const struct phase *phase, const struct turn *turn,
			  struct piece piece)
{
	struct finding *finding = trail_push(trail, reason, task);

	finding->cpu = phase->cpu;
	finding->prio = phase->prio;
	finding->policy = phase->policy;
	finding->other_prio = turn->prio;
	finding->other_policy = turn->policy;
	finding->began_ns = turn->began_ns;
	if (phase->sleep != NO_INDEX)
		finding->sleep = trail->history->sleeps.at[phase->sleep];
	if (reason >= FOR_IRQ_THREAD && reason <= FOR_LOWER_RIVAL)
		finding->is.other = turn->task;
	if (finding->is.cause == CAUSE_THROTTLED) {
		finding->inferred = true;
		finding->began_ns = phase->from_ns;
	}
	if (reason == FOR_RT_BANDWIDTH || reason == FOR_FAIR_SERVER)
		finding->is.other = history_budget(trail->history, phase->cpu,
						   piece.from_ns,
						   &finding->other_ns);
	trail_end(trail, piece);
}

/* The task is ready, or is under an interrupt: its CPU's time is the answer. */
void share_cpu(struct trail *trail, u32 task, const struct phase *phase,
	       struct piece whole)
{
	const struct cpu_history *cpu = cpu_of(trail, phase->cpu);
	struct piece piece;

	if (!cpu) {
		give(trail, FOR_UNKNOWN, task, whole);
		return;
	}
	for_each_piece(turn, piece, &cpu->turns, whole) {
		if (turn->activity == ACT_INTERRUPT)
			give_to_interrupt(trail, task, phase->cpu, turn, piece);
		else
			give_to_rival(trail,
				      why_not_running(trail, task, phase, turn),
				      task, phase, turn, piece);
	}
}
