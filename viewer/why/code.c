// SPDX-License-Identifier: MIT
/*
 * Finds the stack that explains a piece of time.  The module takes it only once the
 * delay is over, so it comes after that piece, though within the cycle.
 */
#include <xxhash.h>

#include "viewer/why/attribution.h"

/* The module takes few samples of one delay.  Another tracer may take any number. */
#define MAX_WITNESSES 16

/* Visits the stacks of @task from @ns on, as far as the slice goes. */
#define for_each_stack_from(kept, attr, task, ns)                         \
	for (const struct kept_stack *kept = first_stack(attr, task, ns); \
	     kept &&                                                      \
	     state_history_has(                                           \
		     (attr)->history,                                     \
		     &state_history_task((attr)->history, task)->stacks,  \
		     kept);                                               \
	     kept++)

static const struct kept_stack *first_stack(const struct attribution *attr,
					    u32 task, s64 ns)
{
	const struct task_history *own;
	const struct kept_stack *kept;

	if (is_idle(attr, task))
		return NULL;
	own = state_history_task(attr->history, task);
	if (likely(!own->stacks.count))
		return NULL;
	kept = &own->stacks.at[state_history_find(
		own->stacks.at, own->stacks.count, sizeof(*kept), ns - 1)];
	return kept + (kept->from_ns < ns);
}

/*
 * A task that has a moment of a delay between slow interrupts did not cause it.
 * Another tracer's stack gives no delay, and is taken in each cycle.
 */
static bool is_to_blame(const struct kept_stack *kept, s64 own_ns)
{
	return own_ns > KERNEL_PATH_NS ||
	       (kept->delay_ns && own_ns > kept->delay_ns / 2);
}

/* Each function makes a part of its own. */
static void set_stack(struct finding *finding, enum reason reason,
		      struct code_stack *stack)
{
	unsigned int at = finding->first_frame;
	struct call_frame frame;

	finding->is.reason = reason;
	finding->stack = stack;
	if (code_stack_function_from(stack, &at, &frame))
		finding->is.id =
			XXH3_64bits(frame.function, strlen(frame.function));
}

/*
 * In a storm of late cycles only some get a stack.  The others are taken to be like
 * the same task's last delay of about that length.
 */
static const struct kept_stack *last_like(const struct attribution *attr,
					  u32 task, u8 moment, s64 ns,
					  s64 own_ns)
{
	const struct kept_stack *like = NULL;

	if (own_ns <= KERNEL_PATH_NS || !attr->history->saw_stack)
		return NULL;
	for_each_stack_from(kept, attr, task, ns - LOOK_BACK_NS) {
		if (kept->from_ns >= ns)
			break;
		if (kept->moment == moment && kept->delay_ns > own_ns / 2 &&
		    kept->delay_ns / 2 < own_ns)
			like = kept;
	}
	return like;
}

static const struct kept_stack *
stack_of_late_timer(const struct attribution *attr,
		    const struct cpu_phase *cpu_phase, struct interval piece,
		    s64 fired_ns)
{
	for_each_stack_from(kept, attr, cpu_phase->task, piece.from_ns) {
		if (kept->found_ns > fired_ns ||
		    kept->turn_ns > cpu_phase->began_ns)
			break;
		if (kept->moment == MOMENT_LATE_TIMER)
			return kept;
	}
	return NULL;
}

void code_explain_late_timer(const struct attribution *attr,
			     struct finding *finding,
			     const struct cpu_phase *cpu_phase,
			     struct interval piece, s64 fired_ns)
{
	const struct kept_stack *kept =
		stack_of_late_timer(attr, cpu_phase, piece, fired_ns);

	if (!kept) {
		kept = last_like(attr, cpu_phase->task, MOMENT_LATE_TIMER,
				 piece.from_ns, interval_ns(piece));
		finding->inferred |= kept != NULL;
	}
	if (!kept || !is_to_blame(kept, interval_ns(piece)))
		return;
	if (kept->stack->mode == CODE_USER) {
		finding->is.reason = REASON_FIRMWARE;
		finding->is.other = NO_TASK;
		finding->cleared = cpu_phase->task;
		return;
	}
	set_stack(finding,
		  kept->stack->mode == CODE_KERNEL ? REASON_MASKED :
						     REASON_LATE_TIMER,
		  kept->stack);
}

/*
 * Where the switch comes as preemption is enabled, its stack has the code that had
 * disabled it.  Otherwise that code may have returned, and a sample is the best
 * witness, since the wake-up may have come before the slow part.
 */
static int rank_of(const struct kept_stack *kept)
{
	struct call_frame frame;

	if (kept->stack->mode == CODE_USER || kept->stack->in_softirq)
		return 0;
	if (!code_stack_function(kept->stack, &frame))
		return kept->moment == MOMENT_LATE_SWITCH &&
		       kept->stack->call != UNKNOWN_32;
	switch (kept->moment) {
	case MOMENT_LATE_SWITCH:
		return code_stack_signs(kept->stack) & SIGN_PREEMPTION ? 5 : 2;
	case MOMENT_SAMPLE:
		return 4;
	case MOMENT_WAKEUP:
	case MOMENT_LATE_TIMER:
		return 3;
	default:
		return 0;
	}
}

static s64 time_outside_interrupts(const struct cpu_history *cpu, u32 task,
				   struct interval whole)
{
	struct interval piece;
	s64 ns = 0;

	for_each_piece(cpu_phase, piece, &cpu->phases, whole)
		if (cpu_phase->activity != ACT_INTERRUPT &&
		    cpu_phase->task == task)
			ns += interval_ns(piece);
	return ns;
}

/* The stacks of one delay. */
struct witnesses {
	const struct kept_stack *best;
	struct code_stack *at_switch;
	struct code_stack *samples[MAX_WITNESSES];
	size_t sample_count;
};

/* Of the stacks in @time, and in the turn of @task that began at @turn_ns. */
static struct witnesses witnesses_of_turn(const struct attribution *attr,
					  u32 task, s64 turn_ns,
					  struct interval time)
{
	struct witnesses all = {};
	int best_rank = 0;

	for_each_stack_from(kept, attr, task, time.from_ns) {
		int rank;

		if (kept->turn_ns > turn_ns || kept->from_ns > time.to_ns)
			break;
		if (kept->turn_ns != turn_ns)
			continue;
		rank = rank_of(kept);
		if (kept->moment == MOMENT_LATE_SWITCH)
			all.at_switch = kept->stack;
		if (rank && kept->moment == MOMENT_SAMPLE &&
		    all.sample_count < MAX_WITNESSES)
			all.samples[all.sample_count++] = kept->stack;
		if (rank && rank >= best_rank) {
			all.best = kept;
			best_rank = rank;
		}
	}
	return all;
}

/*
 * One moment of Linux's own code is seldom in the function with the long loop.  That is
 * the one which other moments have too, or the outermost of a wake-up's short stack.
 */
static void choose_frame(const struct witnesses *all, struct turn_code *code)
{
	struct code_stack *stack = all->best->stack;
	struct call_frame frame;
	int shared = -1;

	code->stack = stack;
	if (stack == all->at_switch)
		return;
	code->end_stack = all->at_switch;
	if (all->sample_count > 1)
		shared = code_stack_shared_frame(stack, all->samples,
						 all->sample_count);
	else if (all->at_switch && !code_stack_module_frame(stack, &frame))
		shared = code_stack_shared_frame(stack, &all->at_switch, 1);
	code->is_sampled = shared < 0;
	code->first_frame = MAX(shared, 0);
	if (shared >= 0 || all->best->moment != MOMENT_WAKEUP ||
	    code_stack_module_frame(stack, &frame))
		return;
	for (unsigned int at = 0;
	     code_stack_function_from(stack, &at, &frame) && at < UINT8_MAX;
	     at++)
		code->first_frame = at;
}

struct turn_code code_of_late_switch(const struct attribution *attr, s16 cpu,
				     const struct cpu_phase *cpu_phase,
				     struct interval ready)
{
	struct turn_code code = { cpu_phase->began_ns };
	u32 task = cpu_phase->task;
	s64 own_ns = time_outside_interrupts(cpu_of(attr, cpu), task, ready);
	struct witnesses all = witnesses_of_turn(
		attr, task, code.turn_ns,
		(struct interval){ ready.from_ns, END_OF_TIME });
	const struct kept_stack *like =
		all.best ? NULL :
			   last_like(attr, task, MOMENT_LATE_SWITCH,
				     ready.from_ns, own_ns);

	if (like)
		all = witnesses_of_turn(
			attr, task, like->turn_ns,
			(struct interval){ MAX(like->from_ns - like->delay_ns,
					       ready.from_ns - LOOK_BACK_NS),
					   like->from_ns });
	code.inferred = like;
	if (all.best && is_to_blame(all.best, own_ns))
		choose_frame(&all, &code);
	return code;
}

void code_explain_late_switch(struct finding *finding,
			      const struct turn_code *code)
{
	if (!code->stack)
		return;
	finding->first_frame = code->first_frame;
	set_stack(finding, REASON_NONPREEMPTIBLE, code->stack);
	finding->end_stack = code->end_stack;
	finding->is_sampled = code->is_sampled;
	finding->inferred |= code->inferred;
}

static struct code_stack *stack_of_waker(const struct attribution *attr,
					 u32 task, const struct sleep *sleep)
{
	if (sleep->by != BY_TASK)
		return NULL;
	for_each_stack_from(kept, attr, sleep->task, sleep->woken_ns) {
		if (kept->from_ns > sleep->woken_ns + KERNEL_PATH_NS)
			break;
		if (kept->moment == MOMENT_WAKER &&
		    (kept->target == UNKNOWN_24 ||
		     kept->target == task_of(attr, task)->tid))
			return kept->stack;
	}
	return NULL;
}

struct wait_stacks code_of_wait(const struct attribution *attr, u32 task,
				const struct sleep *sleep)
{
	if (sleep->from_ns == NO_TIME)
		return (struct wait_stacks){};
	for_each_stack_from(kept, attr, task, sleep->from_ns) {
		if (kept->slept_ns > sleep->from_ns)
			break;
		if (kept->moment == MOMENT_BLOCKED &&
		    kept->slept_ns == sleep->from_ns)
			return (struct wait_stacks){
				kept->stack, stack_of_waker(attr, task, sleep)
			};
	}
	return (struct wait_stacks){};
}

static bool is_stopper(const struct attribution *attr, u32 task, s64 ns)
{
	return !is_idle(attr, task) && task_of(attr, task)->kernel &&
	       !strncmp(model_task_name(attr->history->model, task, ns) ?: "",
			"migration/", strlen("migration/"));
}

/* One request wakes each CPU's stopper in turn, and has its stack at the first. */
static struct code_stack *stack_of_request(const struct attribution *attr,
					   const struct sleep *sleep)
{
	const struct cpu_history *cpu = cpu_of(attr, sleep->cpu);
	struct code_stack *stack = NULL;
	const struct cpu_phase *turn;

	if (sleep->by != BY_TASK || !cpu)
		return NULL;
	turn = cpu_phase_of(cpu, sleep->woken_ns);
	for_each_stack_from(kept, attr, sleep->task, turn->began_ns) {
		if (kept->turn_ns > turn->began_ns ||
		    kept->from_ns > sleep->woken_ns + KERNEL_PATH_NS)
			break;
		if (kept->moment == MOMENT_WAKER &&
		    code_stack_signs(kept->stack) & SIGN_STOPPER)
			stack = kept->stack;
	}
	return stack;
}

bool code_explain_stopper(const struct attribution *attr,
			  struct finding *finding, u32 rival, s64 ns)
{
	const struct task_history *own;
	struct code_stack *stack;
	struct sleep sleep;

	if (likely(!attr->history->saw_stack) || !is_stopper(attr, rival, ns))
		return false;
	own = state_history_task(attr->history, rival);
	sleep = state_history_sleep(attr->history, rival,
				    task_phase_of(own, ns));
	stack = stack_of_request(attr, &sleep);
	if (!stack)
		return false;
	set_stack(finding, REASON_STOP_MACHINE, stack);
	finding->is.cause = reason_defs[REASON_STOP_MACHINE].cause;
	finding->is.other = sleep.task;
	finding->began_ns = sleep.woken_ns;
	return true;
}

const struct callback_phases *code_callbacks_of(const struct attribution *attr,
						s16 cpu, u16 label)
{
	return model_label(attr->history->model, label)->kind == LABEL_SOFTIRQ ?
		       &cpu_of(attr, cpu)->soft_callbacks :
		       &cpu_of(attr, cpu)->hard_callbacks;
}

u32 code_sender(const struct attribution *attr, s16 cpu, u16 label,
		struct interval whole)
{
	const struct callback_phases *phases =
		code_callbacks_of(attr, cpu, label);
	struct interval piece;

	if (!phases->count)
		return NO_TASK;
	for_each_piece(callback, piece, phases, whole)
		if (callback->from_ns <= piece.from_ns &&
		    interval_ns(piece) > interval_ns(whole) / 2)
			return callback->sender;
	return NO_TASK;
}

/* Where a wake-up found the task that outranks the thread is a sample too. */
void code_gather_samples(const struct attribution *attr, struct part *part,
			 u32 task, struct interval piece)
{
	const struct finding *finding = &part->finding;
	bool of_softirq = finding->is.reason == REASON_INTERRUPT;
	bool is_outranked = finding->is.reason == REASON_PREEMPTOR ||
			    finding->is.reason == REASON_IRQ_THREAD;

	for_each_stack_from(kept, attr, task, piece.from_ns) {
		if (kept->found_ns > piece.to_ns)
			break;
		attr->parts->has_late_timer |= kept->moment ==
					       MOMENT_LATE_TIMER;
		if ((kept->moment == MOMENT_SAMPLE ||
		     (kept->moment == MOMENT_WAKEUP && is_outranked &&
		      kept->target == task_of(attr, finding->is.task)->tid)) &&
		    kept->found_ns > piece.from_ns &&
		    kept->stack->in_softirq == of_softirq)
			part_add_sample(part, kept->stack);
	}
}
