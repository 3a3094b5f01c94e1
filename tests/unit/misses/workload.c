// SPDX-License-Identifier: MIT
/* What the simulator's threads do: the loop's stages, and those that delay them. */
#include "tests/unit/misses/simulation.h"

/* A thread that causes a delay wakes so long before the release. */
#define HEAD_START_NS (30 * US)
#define NAMESAKE_PERIOD_NS (5 * MS)

/* These are x86-64's calls, with the arguments that glibc gives them. */
#define CALL_POLL "nr=7 args=0x7f00b000,1,0xffffffff"
#define CALL_SIGWAIT "nr=128 args=0x7f00c000,0x7f00c100,0"
#define CALL_SLEEP_UNTIL "nr=230 args=1,1,0x7f00d000"
#define CALL_SLEEP_FOR "nr=230 args=0,0,0x7f00e000"
#define CALL_MUTEX "nr=202 args=0x55001000,0x80,2"
#define CALL_FUTEX_WAIT "nr=202 args=%#x,0x189,0"

static int stage_of(const struct simulation *sim,
		    const struct simulated_thread *thread)
{
	return thread - sim->threads;
}

static struct job current_job(const struct simulated_thread *thread)
{
	return thread->jobs.at[thread->jobs_taken - 1];
}

static bool has_job(const struct simulated_thread *thread)
{
	return thread->jobs_taken < thread->jobs.count;
}

/* The work that is done between a release and the middle of @stage's. */
static s64 work_until_middle(const struct scenario *scenario, int stage)
{
	s64 ns = scenario->stages[stage].work_ns / 2;

	if (scenario->shape == SHAPE_REQUEST)
		return stage ? ns + scenario->stages[0].work_ns / 2 : ns;
	while (stage--)
		ns += scenario->stages[stage].work_ns;
	return ns;
}

/* Arms the first stage's next release, and the thread that is to delay it. */
static void arm_release(struct simulation *sim, s64 due_ns)
{
	struct simulated_thread *first = sim->threads;

	first->due_ns = first->last_due_ns = due_ns;
	for (int i = 0; i < sim->thread_count; i++) {
		const struct planted_delay *delay = sim->threads[i].delay;
		s64 offset_ns = -HEAD_START_NS;

		if (!delay || delay->release != (int)first->jobs.count)
			continue;
		if (delay->kind == DELAY_HOG_WITHIN)
			offset_ns =
				work_until_middle(sim->scenario, delay->stage);
		sim->threads[i].due_ns = MAX(due_ns + offset_ns, sim->ns);
	}
}

static s64 next_period_after(const struct simulation *sim, s64 ns)
{
	s64 due_ns = sim->threads->last_due_ns;

	do
		due_ns += sim->scenario->period_ns;
	while (due_ns <= ns);
	return due_ns;
}

static s64 draw_jitter(struct simulation *sim)
{
	return draw_between(sim->chaos, 0, sim->scenario->jitter_ns);
}

static void queue_job(struct simulation *sim, int cpu,
		      struct simulated_thread *thread, struct job job)
{
	*array_push(&thread->jobs) = job;
	simulation_wake(sim, cpu, thread, STEP_AWAIT_RELEASE);
}

void workload_release(struct simulation *sim, struct simulated_thread *thread,
		      s64 release_ns)
{
	queue_job(sim, thread->spec.cpu, thread,
		  (struct job){ thread->jobs.count, release_ns });
	thread->due_ns = NEVER;
	if (thread->spec.source != SOURCE_DEVICE)
		return;
	arm_release(sim, next_period_after(sim, 0));
	thread->due_ns += draw_jitter(sim);
}

static void add_step(struct simulated_thread *thread, enum step_kind kind,
		     s64 ns)
{
	thread->steps[thread->step_count++] = (struct step){ kind, ns };
}

static void plan_own_delay(struct simulated_thread *thread,
			   const struct planted_delay *delay)
{
	if (delay->kind == DELAY_COMPUTING)
		add_step(thread, STEP_WORK, delay->ns);
	if (delay->kind == DELAY_NAP)
		add_step(thread, STEP_NAP, delay->ns);
	if (delay->kind == DELAY_LOCK) {
		add_step(thread, STEP_LOCK, 0);
		add_step(thread, STEP_UNLOCK, 0);
	}
}

static void plan_stage(struct simulation *sim, struct simulated_thread *thread)
{
	const struct scenario *scenario = sim->scenario;
	bool is_request = scenario->shape == SHAPE_REQUEST;
	int stage = stage_of(sim, thread);

	add_step(thread, STEP_WORK, thread->spec.work_ns / 2);
	for (int i = 0; i < scenario->delay_count; i++)
		if (scenario->delays[i].stage == stage &&
		    scenario->delays[i].release == current_job(thread).index)
			plan_own_delay(thread, &scenario->delays[i]);
	if (is_request && !stage) {
		add_step(thread, STEP_POST, 0);
		add_step(thread, STEP_AWAIT_REPLY, 0);
	}
	add_step(thread, STEP_WORK,
		 thread->spec.work_ns / 2 + draw_jitter(sim));
	if (stage != scenario->victim)
		add_step(thread, is_request ? STEP_REPLY : STEP_POST, 0);
	add_step(thread, STEP_WORK, US);
}

/* The delay lasts from when its stage would have got to that point. */
static void plan_culprit(struct simulation *sim,
			 struct simulated_thread *thread)
{
	const struct planted_delay *delay = thread->delay;
	s64 ns = delay->ns;

	if (delay->kind != DELAY_HOG_WITHIN)
		ns += HEAD_START_NS +
		      work_until_middle(sim->scenario, delay->stage);
	if (delay->kind == DELAY_LOCK)
		add_step(thread, STEP_LOCK, 0);
	add_step(thread,
		 delay->kind == DELAY_MASKED ? STEP_MASKED_WORK : STEP_WORK,
		 ns);
	if (delay->kind == DELAY_LOCK)
		add_step(thread, STEP_UNLOCK, 0);
	add_step(thread, STEP_WORK, US);
}

static void begin_cycle(struct simulation *sim, struct job job)
{
	size_t count = sim->cycles.count;

	*array_push(&sim->cycles) = (struct true_cycle){
		.release_ns = job.release_ns,
		.start_ns = sim->ns,
		.was_queued = count && !sim->cycles.at[count - 1].run_end_ns,
	};
}

static void end_cycle(struct simulation *sim, bool ends_run)
{
	size_t at = sim->cycles.count;

	sim->cycles.at[at - 1].end_ns = sim->ns;
	while (ends_run && at && !sim->cycles.at[at - 1].run_end_ns)
		sim->cycles.at[--at].run_end_ns = sim->ns;
}

static void take_job(struct simulation *sim, struct simulated_thread *thread)
{
	enum release_source source = thread->spec.source;
	int stage = stage_of(sim, thread);

	thread->jobs_taken++;
	thread->step_count = thread->next_step = 0;
	if (stage == sim->scenario->victim)
		begin_cycle(sim, current_job(thread));
	/* The kernel restarts an interval timer only when its expiry is read. */
	if (source == SOURCE_TIMERFD || source == SOURCE_POSIX_TIMER)
		arm_release(sim, next_period_after(sim, sim->ns));
	if (thread->delay)
		plan_culprit(sim, thread);
	else if (stage < sim->scenario->stage_count)
		plan_stage(sim, thread);
	else
		add_step(thread, STEP_WORK, thread->spec.work_ns);
	add_step(thread, STEP_AWAIT_RELEASE, 0);
	add_step(thread, STEP_TAKE_JOB, 0);
}

/* @call is NULL for read, which the module leaves out. */
static void sleep_in(struct simulation *sim, struct simulated_thread *thread,
		     enum step_kind awaited, const char *call)
{
	const struct thread_spec *spec = &thread->spec;

	if (call && spec->prio < NORMAL_PRIO && !spec->kernel)
		simulation_record(sim, spec->cpu, "wait allowed_cpus=1 %s",
				  call);
	thread->runnable = false;
	thread->waiting = true;
	thread->awaited = awaited;
}

/* A condition variable's waiters use its two futexes in turn. */
static void sleep_on_channel(struct simulation *sim,
			     struct simulated_thread *thread,
			     enum step_kind awaited, enum channel channel)
{
	u32 address = 0x55002000 + 0x40 * stage_of(sim, thread);
	char *call;

	if (channel == CHANNEL_CONDITION)
		address += thread->jobs_taken % 2 * sizeof(u32);
	call = new_string(CALL_FUTEX_WAIT, address);
	sleep_in(sim, thread, awaited,
		 channel == CHANNEL_READ ? NULL :
		 channel == CHANNEL_POLL ? CALL_POLL :
					   call);
	free(call);
}

/*
 * For a time that is past, the kernel either sets no timer, or sets one that
 * fires at once and wakes the running thread.
 */
static void sleep_until(struct simulation *sim, struct simulated_thread *thread,
			s64 due_ns)
{
	arm_release(sim, due_ns);
	if (due_ns > sim->ns) {
		sleep_in(sim, thread, STEP_AWAIT_RELEASE, CALL_SLEEP_UNTIL);
	} else if (sim->scenario->sets_past_timers) {
		thread->waiting = true;
		thread->awaited = STEP_AWAIT_RELEASE;
		simulation_timer_interrupt(sim, thread->spec.cpu);
	} else {
		simulation_record_timer(sim, thread->spec.cpu, "overdue",
					NAME_SLEEP_TIMER, due_ns);
		workload_release(sim, thread, due_ns);
	}
}

static void await_release(struct simulation *sim,
			  struct simulated_thread *thread)
{
	int stage = stage_of(sim, thread);

	if (stage == sim->scenario->victim)
		end_cycle(sim, !has_job(thread));
	if (has_job(thread))
		return;
	switch (thread->spec.source) {
	case SOURCE_ABSOLUTE:
		sleep_until(sim, thread, next_period_after(sim, 0));
		break;
	case SOURCE_SKIPPING:
		sleep_until(sim, thread, next_period_after(sim, sim->ns));
		break;
	case SOURCE_RELATIVE:
		if (!stage)
			arm_release(sim, sim->ns + sim->scenario->period_ns);
		else if (!thread->delay)
			thread->due_ns = sim->ns + NAMESAKE_PERIOD_NS;
		sleep_in(sim, thread, STEP_AWAIT_RELEASE, CALL_SLEEP_FOR);
		break;
	case SOURCE_TIMERFD:
		sleep_in(sim, thread, STEP_AWAIT_RELEASE, NULL);
		break;
	case SOURCE_POSIX_TIMER:
		sleep_in(sim, thread, STEP_AWAIT_RELEASE, CALL_SIGWAIT);
		break;
	default:
		sleep_on_channel(sim, thread, STEP_AWAIT_RELEASE,
				 thread->spec.channel);
	}
}

static void lock(struct simulation *sim, struct simulated_thread *thread)
{
	if (!sim->lock_owner) {
		sim->lock_owner = thread;
		return;
	}
	thread->next_step--;
	sleep_in(sim, thread, STEP_LOCK, CALL_MUTEX);
}

static void unlock(struct simulation *sim, int cpu)
{
	sim->lock_owner = NULL;
	for (int i = 0; i < sim->thread_count; i++)
		simulation_wake(sim, cpu, &sim->threads[i], STEP_LOCK);
}

/* A client waits for the reply in the same way as its server does for requests. */
static void await_reply(struct simulation *sim, struct simulated_thread *thread)
{
	if (thread->has_reply) {
		thread->has_reply = false;
		return;
	}
	thread->next_step--;
	sleep_on_channel(sim, thread, STEP_AWAIT_REPLY, thread[1].spec.channel);
}

void workload_step(struct simulation *sim, struct simulated_thread *thread)
{
	struct simulated_cpu *cpu = &sim->cpus[thread->spec.cpu];
	struct step step = thread->steps[thread->next_step++];

	cpu->masked = step.kind == STEP_MASKED_WORK;
	cpu->work_end_ns = sim->ns;
	switch (step.kind) {
	case STEP_WORK:
	case STEP_MASKED_WORK:
		cpu->work_end_ns += step.ns;
		break;
	case STEP_NAP:
		thread->nap_due_ns = sim->ns + step.ns;
		sleep_in(sim, thread, STEP_NAP, CALL_SLEEP_FOR);
		break;
	case STEP_LOCK:
		lock(sim, thread);
		break;
	case STEP_UNLOCK:
		unlock(sim, cpu->id);
		break;
	case STEP_POST:
		queue_job(sim, cpu->id, thread + 1, current_job(thread));
		break;
	case STEP_AWAIT_REPLY:
		await_reply(sim, thread);
		break;
	case STEP_REPLY:
		thread[-1].has_reply = true;
		simulation_wake(sim, cpu->id, thread - 1, STEP_AWAIT_REPLY);
		break;
	case STEP_AWAIT_RELEASE:
		await_release(sim, thread);
		break;
	case STEP_TAKE_JOB:
		take_job(sim, thread);
		break;
	}
}

static struct simulated_thread *add_thread(struct simulation *sim,
					   struct thread_spec spec)
{
	struct simulated_thread *thread = &sim->threads[sim->thread_count++];

	*thread = (struct simulated_thread){
		.spec = spec,
		.waiting = true,
		.awaited = STEP_AWAIT_RELEASE,
		.due_ns = NEVER,
		.nap_due_ns = NEVER,
	};
	add_step(thread, STEP_TAKE_JOB, 0);
	return thread;
}

static void add_culprit(struct simulation *sim,
			const struct planted_delay *delay)
{
	struct thread_spec spec = {
		.comm = "hog",
		.tid = 300 + sim->thread_count,
		.cpu = sim->scenario->stages[delay->stage].cpu,
		.prio = 9,
		.source = SOURCE_RELATIVE,
	};

	if (delay->kind == DELAY_COMPUTING || delay->kind == DELAY_NAP)
		return;
	if (delay->kind == DELAY_MASKED) {
		spec.comm = "masker";
		spec.prio = NORMAL_PRIO;
	} else if (delay->kind == DELAY_LOCK) {
		spec.comm = "holder";
		spec.prio = 89;
		spec.cpu = delay->holder_cpu;
	}
	add_thread(sim, spec)->delay = delay;
}

/* The namesake has the lower tid, like a program's main thread. */
static void add_namesake(struct simulation *sim)
{
	const struct scenario *scenario = sim->scenario;
	struct thread_spec spec = {
		.comm = scenario->stages[scenario->victim].comm,
		.tid = scenario->stages[0].tid - 1,
		.prio = NORMAL_PRIO,
		.source = SOURCE_RELATIVE,
		.work_ns = 10 * US,
	};

	add_thread(sim, spec)->due_ns =
		draw_between(sim->chaos, 100 * US, NAMESAKE_PERIOD_NS);
}

/* A poller works for ever, and its device's interrupts are gaps in that. */
static void start_polling(struct simulation *sim,
			  struct simulated_thread *thread)
{
	thread->waiting = false;
	thread->runnable = true;
	sim->cpus[thread->spec.cpu].current = thread;
}

void workload_create(struct simulation *sim)
{
	const struct scenario *scenario = sim->scenario;

	for (int i = 0; i < scenario->stage_count; i++)
		add_thread(sim, scenario->stages[i]);
	for (int i = 0; i < scenario->delay_count; i++)
		add_culprit(sim, &scenario->delays[i]);
	if (scenario->has_namesake)
		add_namesake(sim);
	if (scenario->shape == SHAPE_POLLER)
		start_polling(sim, sim->threads);
	arm_release(sim, draw_between(sim->chaos, scenario->period_ns / 4,
				      scenario->period_ns / 2));
}
