// SPDX-License-Identifier: MIT
#include "tests/unit/misses/logs.h"

#define AT "%" PRId64

struct cpu_ring {
	s64 last_kept_ns;
	u64 dropped; /* since then */
};

struct recorder {
	const struct simulation *sim;
	const struct coverage *coverage;
	struct script *script;
	struct cpu_ring rings[MOST_CPUS];
	bool owes_notes;
};

/* The namesake's tid is the process's.  A culprit is a process of its own. */
static u32 pid_of(const struct simulation *sim,
		  const struct simulated_thread *thread)
{
	return thread->spec.kernel || thread->delay ?
		       thread->spec.tid :
		       sim->scenario->stages[0].tid - 1;
}

static void write_preamble(const struct recorder *recorder)
{
	int last_cpu = recorder->sim->scenario->cpu_count - 1;

	script_add(
		recorder->script,
		"fact cpus 0-%d\nfact online 0-%d\nfact source module\n"
		"fact kernel 6.12.0\nfact arch x86_64\n"
		"fact classes intr,task,signal,timer,user,framesched\n"
		"0 note label label=%d kind=tick level=6 name=local_timer\n"
		"0 note label label=%d kind=ipi level=11 name=reschedule\n"
		"0 note label label=%d kind=device irq=28 name=adc\n"
		"0 note label label=%d kind=function name=hrtimer_wakeup\n"
		"0 note label label=%d kind=function name=tick_nohz_handler\n"
		"0 note label label=%d kind=function name=timerfd_tmrproc\n"
		"0 note label label=%d kind=function name=posix_timer_fn",
		last_cpu, last_cpu, NAME_LOCAL_TIMER, NAME_RESCHEDULE,
		NAME_DEVICE, NAME_SLEEP_TIMER, NAME_TICK_TIMER, NAME_TIMERFD,
		NAME_POSIX_TIMER);
}

/* The tasks are as they were just before @next, which is NULL for names alone. */
static void write_task_notes(const struct recorder *recorder, s64 ns,
			     const struct simulated_event *next)
{
	const struct simulation *sim = recorder->sim;

	for (int i = 0; i < sim->thread_count; i++) {
		const struct thread_spec *spec = &sim->threads[i].spec;
		struct text state = {};

		if (next)
			text_printf(
				&state,
				"state=%s running=%d cpu=%d policy=%d prio=%d affinity=%lu",
				next->runnable & BIT(i) ? "runnable" :
							  "sleeping",
				!!(next->running & BIT(i)), spec->cpu,
				spec->prio < NORMAL_PRIO, spec->prio,
				BIT(spec->cpu));
		script_add(recorder->script,
			   AT " note task tid=%u pid=%u kernel=%d comm=%s %s",
			   ns, spec->tid, pid_of(sim, &sim->threads[i]),
			   spec->kernel, spec->comm, text_string(&state));
		text_free(&state);
	}
}

static void write_context(const struct recorder *recorder, s64 ns, int cpu,
			  const struct simulated_event *next)
{
	const struct simulation *sim = recorder->sim;
	const char *nesting = next->cpu == cpu && next->in_hardirq ? "hardirq" :
								     "task";

	for (int i = 0; i < sim->thread_count; i++) {
		const struct thread_spec *spec = &sim->threads[i].spec;

		if (spec->cpu != cpu || !(next->running & BIT(i)))
			continue;
		script_add(
			recorder->script,
			AT
			" cpu%d context tid=%u pid=%u kernel=%d nesting=%s comm=%s",
			ns, cpu, spec->tid, pid_of(sim, &sim->threads[i]),
			spec->kernel, nesting, spec->comm);
		return;
	}
	script_add(recorder->script,
		   AT " cpu%d context tid=0 kernel nesting=%s comm=swapper/%d",
		   ns, cpu, nesting, cpu);
}

/* A loss lasts from the last event that was kept to the next, or to the stop. */
static void write_loss(struct recorder *recorder, int cpu, s64 to_ns)
{
	struct cpu_ring *ring = &recorder->rings[cpu];

	script_add(recorder->script,
		   AT " cpu%d dropped source=cpu count=%" PRIu64 " to_ns=" AT,
		   ring->last_kept_ns, cpu, ring->dropped, to_ns);
	ring->dropped = 0;
}

static void write_event(struct recorder *recorder,
			const struct simulated_event *event)
{
	const struct coverage *coverage = recorder->coverage;
	struct cpu_ring *ring = &recorder->rings[event->cpu];
	s64 ns = event->ns - coverage->from_ns;

	if (recorder->owes_notes && event->ns >= coverage->lost_to_ns) {
		write_task_notes(recorder, ns - 1, event);
		recorder->owes_notes = false;
	}
	if (coverage_loses_cpu(coverage, event->cpu) &&
	    event->ns >= coverage->lost_from_ns &&
	    event->ns < coverage->lost_to_ns) {
		ring->dropped++;
		recorder->owes_notes = coverage->notes_follow_loss;
		return;
	}
	if (ring->dropped) {
		write_loss(recorder, event->cpu, ns);
		write_context(recorder, ns, event->cpu, event);
	}
	script_add(recorder->script, AT " cpu%d %s", ns, event->cpu,
		   event->text);
	ring->last_kept_ns = ns;
}

static const struct simulated_event *first_event(const struct simulation *sim,
						 s64 from_ns)
{
	const struct simulated_event *event = sim->events.at;

	while (event->ns < from_ns)
		event++;
	return event;
}

void logs_write(const char *path, const struct simulation *sim,
		const struct coverage *coverage)
{
	struct recorder recorder = { sim, coverage, script_open(path) };
	const struct simulated_event *first =
		first_event(sim, coverage->from_ns);
	s64 length_ns = coverage->to_ns - coverage->from_ns;

	write_preamble(&recorder);
	write_task_notes(&recorder, 0, coverage->is_snapshot ? NULL : first);
	for (int cpu = 0; cpu < sim->scenario->cpu_count; cpu++)
		write_context(&recorder, 0, cpu, first);
	array_for_each(event, &sim->events)
		if (event >= first && event->ns <= coverage->to_ns)
			write_event(&recorder, event);
	for (int cpu = 0; cpu < sim->scenario->cpu_count; cpu++)
		if (recorder.rings[cpu].dropped)
			write_loss(&recorder, cpu, length_ns);
	script_add(recorder.script, AT " %s", length_ns,
		   coverage->lacks_end_mark ? "cut" : "end");
	script_close(recorder.script);
}
