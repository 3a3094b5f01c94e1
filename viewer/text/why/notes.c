// SPDX-License-Identifier: MIT
/* What an expert would add: the knob, the limits of the log, what to try next. */
#include "lib/cycles/doubts.h"
#include "viewer/why/explain.h"
#include "viewer/text/anomalies.h"

/* A delay in the kernel's own paths that is worth a remark. */
#define SLOW_KERNEL_NS (200 * NSEC_PER_USEC)

typedef void note_fn(struct text *text, const struct explanation *explanation);

static void note_affinity(struct text *text,
			  const struct explanation *explanation,
			  const struct finding *finding)
{
	cpu_set_t cpus;
	bool pinned = finding->sleep.allowed_cpus == 1;

	if (CPU_COUNT(model_cpus(explanation->model)) < 2)
		return;
	if (!finding->sleep.allowed_cpus &&
	    model_task(explanation->model, finding->is.task)->kernel)
		pinned = model_task_affinity(explanation->model,
					     finding->is.task, &cpus) &&
			 CPU_COUNT(&cpus) == 1;
	if (!pinned && explanation->idle_cpu == NO_CPU) {
		text_add(text, "No other CPU was idle for long meanwhile.");
		return;
	}
	if (!pinned && !prio_is_realtime(finding->prio)) {
		text_printf(text, "CPU %d was idle meanwhile.",
			    explanation->idle_cpu);
		return;
	}
	text_add(text, "Affinity kept ");
	text_actor(text, explanation, finding->is.task);
	text_printf(text, " on CPU %d%s", finding->cpu,
		    pinned ? "" : " (inferred)");
	if (explanation->idle_cpu != NO_CPU)
		text_printf(text, ", though CPU %d was idle",
			    explanation->idle_cpu);
	text_char(text, '.');
}

static void note_remedy(struct text *text,
			const struct explanation *explanation,
			const struct part *part)
{
	const struct finding *finding = &part->finding;
	bool slow = piece_ns(part->longest) > SLOW_KERNEL_NS;

	switch (finding->is.reason) {
	case FOR_RIVAL:
		if (!explanation->loop ||
		    explanation->loop->kind != CYCLE_BY_FRAME)
			note_affinity(text, explanation, finding);
		break;
	case FOR_LOWER_RIVAL:
		if (slow)
			text_add(
				text,
				"A task of lower priority keeps a CPU only while it is in kernel code that cannot be preempted. PREEMPT_RT, or preempt=full, shortens such code.");
		break;
	case FOR_LATE_TIMER:
	case FOR_IDLE_EXIT:
		if (slow)
			text_add(
				text,
				finding->is.other != NO_TASK ?
					"An interrupt is late if the running task has masked interrupts in the kernel, or if firmware or a hypervisor has the CPU; the log cannot tell which." :
					"An idle CPU is slow to respond if it is in a deep idle state (see /dev/cpu_dma_latency), or if firmware or a hypervisor has it; the log cannot tell which.");
		break;
	case FOR_RT_BANDWIDTH:
		text_add(
			text,
			"Real-time tasks may have only kernel.sched_rt_runtime_us of each kernel.sched_rt_period_us on a CPU; -1 lifts the limit.");
		break;
	case FOR_FAIR_SERVER:
		text_printf(
			text,
			"The fair server runs starved normal tasks ahead of real-time ones. Its share is /sys/kernel/debug/sched/fair_server/cpu%d/runtime; 0 turns it off.",
			finding->cpu);
		break;
	case FOR_DEADLINE_BUDGET:
		text_add(
			text,
			"A deadline task that uses up its sched_runtime waits for its next period.");
		break;
	case FOR_QUOTA:
		text_add(
			text,
			"The quota is the cgroup's cpu.max; its cpu.stat counts the throttling.");
		break;
	case FOR_SLACK:
		text_add(
			text,
			"prctl(PR_SET_TIMERSLACK) sets a thread's timer slack; a real-time thread has none.");
		break;
	case FOR_TIMER_THREAD:
		text_add(
			text,
			"On PREEMPT_RT only the sleeps of real-time threads end in the interrupt itself. Other timers wait for that thread, which chrt can raise.");
		break;
	case FOR_LOCK:
		if (finding->is.cause == CAUSE_INVERSION &&
		    finding->sleep.call.kind == CALL_MUTEX)
			text_add(
				text,
				"A mutex with PTHREAD_PRIO_INHERIT would lend its holder the waiter's priority.");
		break;
	case FOR_FAULT:
		text_add(
			text,
			"mlockall(MCL_CURRENT | MCL_FUTURE), and touching memory before the loop, keep faults out of it.");
		break;
	case FOR_INTERRUPT:
		if (model_label(explanation->model, finding->is.id)->irq !=
		    UNKNOWN_32)
			text_printf(
				text,
				"/proc/irq/%u/smp_affinity_list moves that interrupt to another CPU.",
				model_label(explanation->model, finding->is.id)
					->irq);
		break;
	default:
		break;
	}
}

static bool is_imported(const struct explanation *explanation)
{
	return log_fact(model_log(explanation->model), "imported");
}

/* ftrace has no end for a fault, and for a handler only as a system call. */
static bool tells_apart(const struct model *model, enum record_class class)
{
	if (log_fact(model_log(model), "unended") &&
	    (class == CLASS_VM ||
	     (class == CLASS_SIGNAL && !model_has_class(model, CLASS_SYSCALL))))
		return false;
	return model_has_class(model, class);
}

static const char *class_to_add(const struct explanation *explanation,
				const struct finding *finding, size_t n)
{
	static const struct {
		enum reason reason;
		enum record_class class;
		const char *advice;
		const char *without_module;
	} gaps[] = {
		{ FOR_UNKNOWN, CLASS_TASK,
		  "The log has no scheduling: record with -m +task, and the module.",
		  "The trace has no switches: record sched_switch and sched_waking." },
		{ FOR_RUNNING, CLASS_INTR,
		  "Interrupts count as running here: rtmond -m +intr tells them apart.",
		  "Interrupts count as running here, since the trace has none." },
		{ FOR_RUNNING, CLASS_VM,
		  "Page faults count as running here: rtmond -m +vm tells them apart.",
		  "Page faults count as running here: only the module sees their ends." },
		{ FOR_RUNNING, CLASS_SIGNAL,
		  "Signal handlers count as running here: rtmond -m +signal tells them apart.",
		  "Signal handlers count as running here, for want of signals or system calls." },
		{ FOR_RUNNING, CLASS_PROFILE,
		  "rtmond -m +profile,syscall would show where it ran.", "" },
		{ FOR_TASK, CLASS_SYSCALL,
		  "rtmond -m +syscall would name the call that it waited in, and tell a lock from a message.",
		  "The events of system calls would name the call that it waited in, and tell a lock from a message." },
		{ FOR_DISK, CLASS_DISK,
		  "rtmond -m +disk would name the request.",
		  "The events of disks would name the request." },
		{ FOR_DEVICE, CLASS_INTR,
		  "rtmond -m +intr would name the interrupt.",
		  "The events of interrupts would name this one." },
	};

	if (n >= ARRAY_SIZE(gaps))
		return NULL;
	if (gaps[n].reason != finding->is.reason ||
	    tells_apart(explanation->model, gaps[n].class) ||
	    (finding->is.reason == FOR_TASK &&
	     finding->sleep.call.kind != CALL_UNSEEN))
		return "";
	return is_imported(explanation) ||
			       log_fact(model_log(explanation->model),
					"unended") ?
		       gaps[n].without_module :
		       gaps[n].advice;
}

static void text_cycle_kind(struct text *text,
			    const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	const struct cycle_options *options =
		cycle_scan_options(explanation->scan);

	if (loop->kind == CYCLE_BY_SPAN) {
		text_add(text, "each is a span named ");
		text_untrusted(text,
			       model_string(explanation->model, loop->key),
			       SIZE_MAX);
		return;
	}
	text_add(text, "each runs from ");
	if (loop->kind == CYCLE_BY_FRAME) {
		text_add(
			text,
			"the start of a minor frame to its yield, or else to the frame's end. It overran ");
		text_grouped(text, loop->faults[FRAME_OVERRUN]);
		text_add(text, " and underran ");
		text_grouped(text, loop->faults[FRAME_UNDERRUN]);
		return;
	}
	if (loop->kind == CYCLE_BY_EVENTS) {
		text_add(text, "user event ");
		text_untrusted(text, options->begin, SIZE_MAX);
		text_add(text, " to ");
		text_untrusted(text, options->end, SIZE_MAX);
		return;
	}
	text_add(text, loop_is_timed(loop) ? "its timer's programmed expiry" :
					     "its wake-up");
	if (loop->kind == CYCLE_BY_TASK) {
		text_add(text, " by ");
		text_actor(text, explanation, loop->key);
	}
	text_add(text, " to its next ");
	if (loop->kind == CYCLE_BY_CALL)
		text_syscall(text, explanation->model, loop->call.number);
	else
		text_add(text, "sleep of that kind");
}

static void note_loop(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	s64 deadline_ns = cycle_scan_options(explanation->scan)->deadline_ns;

	text_add(text, "The log has ");
	text_grouped(text, loop->cycles);
	text_add(text, " of its cycles");
	if (loop->period_ns) {
		text_add(text, ", usually ");
		text_duration(text, loop->period_ns);
		text_add(text, " apart");
	}
	text_add(text, "; ");
	text_cycle_kind(text, explanation);
	text_char(text, '.');
	if (loop_is_timed(loop) && loop->period_ns &&
	    cycle_ns(&loop->usual) > loop->period_ns)
		text_add(text, " Even the median cycle overruns that period.");
	if (deadline_ns && !loop_is_all_doubted(loop)) {
		text_add(text, " The deadline of ");
		text_duration(text, deadline_ns);
		text_add(text, " was missed by ");
		if (loop->missed)
			text_grouped(text, loop->missed);
		else
			text_add(text, "none");
		if (loop->doubted)
			text_add(text, " of those that can be judged");
		text_char(text, '.');
	}

	if (!loop->timed_wakes && !cycle_kind_is_marked(loop->kind) &&
	    !model_has_class(explanation->model, CLASS_TIMER))
		text_add(
			text,
			" With rtmond -m +timer, a timer's lateness would count too.");
}

static void note_cycle(struct text *text, const struct explanation *explanation)
{
	const struct cycle *cycle = &explanation->cycle;

	if (cycle->followers) {
		text_grouped(text, cycle->followers);
		text_printf(text,
			    " more cycle%s began late in the same overrun. ",
			    cycle->followers == 1 ? "" : "s");
	}
	if (cycle->behind)
		text_add(
			text,
			"It was due before the last had ended, so it includes earlier cycles' work. ");
	if (cycle->inferred)
		text_add(
			text,
			"A signal broke into the loop's sleep, so the time that this cycle was due is inferred. ");
	if (cycle->timerless)
		text_add(
			text,
			"Its sleep returned at once, so this cycle is counted from one period after the last (inferred). ");
	if (cycle->woken_late)
		text_add(
			text,
			"Its wake-up was late, so this cycle is counted from one period after the last (inferred). ");
	if (cycle->timed && explanation->loop->kind == CYCLE_BY_FRAME)
		text_add(
			text,
			"The frame began late, so it is counted from when it was due. ");
	if (cycle->end == ENDS_WITH_LOG)
		text_add(text, "The log ends before this cycle does. ");
	if (cycle->end == ENDS_AT_FIRST_RUN)
		text_add(
			text,
			"This is its first or last cycle, and counts only until it ran: the rest may be start-up or exit. ");
	text->count -= !!text->count;
}

static void text_interval_flags(struct text *text, const struct cycle *cycle)
{
	text_add(text, "--from ");
	text_seconds(text, cycle->from_ns, 6);
	text_add(text, " --to ");
	text_seconds(text, cycle->to_ns, 6);
}

static void note_start_up(struct text *text,
			  const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	if (cycle_ns(&loop->first) <= cycle_ns(loop->worst.at) ||
	    !cycle_is_unusual(loop, &loop->first, 0) ||
	    doubt_of_cycle(cycle_scan_options(explanation->scan), loop,
			   &loop->first))
		return;
	text_add(text, "Its first cycle took ");
	text_duration(text, cycle_ns(&loop->first));
	text_add(text, ", and is left out as start-up: ");
	text_interval_flags(text, &loop->first);
	text_add(text, " explains it.");
}

/* A thread that is woken late looks punctual from its wake-up on. */
static void note_gap(struct text *text, const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;
	struct cycle gap = loop->longest_gap;

	if (cycle_kind_is_marked(loop->kind) || gap.timed ||
	    explanation->cycle.woken_late || !loop->period_ns ||
	    gap.gap_ns < 2 * loop->period_ns)
		return;
	gap.to_ns = gap.from_ns;
	gap.from_ns -= gap.gap_ns - loop->period_ns;
	text_add(text, "Once it went ");
	text_duration(text, gap.gap_ns);
	text_add(text, " between wake-ups: ");
	text_interval_flags(text, &gap);
	text_add(text, " follows its waker.");
}

static void note_loss(struct text *text, const struct explanation *explanation)
{
	if (!explanation->loop->lost && cycle_scan_met_loss(explanation->scan))
		text_add(
			text,
			"Events were lost outside its known cycles: a worse one may be missing.");
	if (!explanation->loop->lost)
		return;
	text_add(text, "Events were lost, and cycles with them, in ");
	text_grouped(text, explanation->loop->lost);
	text_printf(
		text,
		" place%s: a worse one may be missing. %s gives it a larger buffer.",
		explanation->loop->lost == 1 ? "" : "s",
		is_imported(explanation) ? "A setting of its tracer" :
		explanation->loop->kind == CYCLE_BY_FRAME ? "RTMON_POOL_SIZE" :
							    "rtmond -b");
}

/* Cycles that a program marks are lost with its events, and leave no trace. */
static void note_program_loss(struct text *text,
			      const struct explanation *explanation)
{
	if (cycle_kind_is_marked(explanation->loop->kind) &&
	    !explanation->loop->lost &&
	    cycle_scan_met_program_loss(explanation->scan))
		text_add(
			text,
			"A program's own events were lost: a worse cycle may be missing. RTMON_POOL_SIZE gives it a larger buffer.");
}

static void note_doubted(struct text *text,
			 const struct explanation *explanation)
{
	const struct loop *loop = explanation->loop;

	if (!loop->doubted || loop_is_all_doubted(loop))
		return;
	text_add(text, "The clock is in doubt for ");
	text_grouped(text, loop->doubted);
	text_add(text,
		 " of them, which are left out: a worse one may be missing. ");
	text_interval_flags(text, &loop->longest_doubted);
	text_add(text, " shows the one that seems longest.");
}

static void note_steps_back(struct text *text,
			    const struct explanation *explanation)
{
	text_add(text, "In this log ");
	if (text_steps_back(text, log_anomalies(model_log(explanation->model))))
		text_add(text,
			 ". The events there are held at the time before.");
	else
		text_clear(text);
}

static void add_note(struct explanation *explanation, struct text *text)
{
	bool is_new = text->count;

	for (size_t i = 0; i < explanation->notes.count; i++)
		is_new &= strcmp(explanation->notes.at[i], text_string(text)) !=
			  0;
	if (is_new)
		*array_push(&explanation->notes) =
			must(strdup(text_string(text)));
	text_clear(text);
}

static void note_chain(struct explanation *explanation,
		       const struct chain *chain, struct text *text)
{
	for (size_t i = 0; i < chain->count; i++) {
		const char *advice;

		note_remedy(text, explanation, chain->links[i]);
		add_note(explanation, text);
		for (size_t n = 0;
		     (advice = class_to_add(explanation,
					    &chain->links[i]->finding, n));
		     n++) {
			text_add(text, advice);
			add_note(explanation, text);
		}
	}
}

void write_notes(struct explanation *explanation)
{
	static note_fn *const of_cycles[] = { note_cycle,	note_loop,
					      note_doubted,	note_start_up,
					      note_gap,		note_loss,
					      note_program_loss };
	struct text text = { .ascii = explanation->ascii };

	for (size_t i = 0;
	     explanation->unusual && i < ARRAY_SIZE(explanation->chains); i++)
		note_chain(explanation, &explanation->chains[i], &text);
	for (size_t i = 0; explanation->is_cycle && i < ARRAY_SIZE(of_cycles);
	     i++) {
		of_cycles[i](&text, explanation);
		add_note(explanation, &text);
	}
	note_steps_back(&text, explanation);
	add_note(explanation, &text);
	text_free(&text);
}
