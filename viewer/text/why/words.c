// SPDX-License-Identifier: MIT
/* What a part's task did, as the predicate of a sentence. */
#include "viewer/text/why/phrase.h"

void text_actor(struct text *text, const struct explanation *explanation,
		u32 task)
{
	text_task(text, explanation->model, task, explanation->time.to_ns);
}

void text_policy(struct text *text, u8 policy, u8 prio)
{
	if (prio != DEADLINE_PRIO && prio_is_realtime(prio) &&
	    (policy == POLICY_FIFO || policy == POLICY_RR))
		text_printf(text, "%s %d", policy == POLICY_RR ? "RR" : "FIFO",
			    LOWEST_RT_PRIO - prio);
	else
		text_prio(text, prio);
}

static void rival(const struct phrase *phrase)
{
	const struct finding *finding = phrase->finding;
	struct text *text = phrase->text;

	verb(phrase, "was ready");
	other(phrase, finding->is.reason == FOR_IRQ_THREAD ?
			      " behind the interrupt thread " :
			      " behind ");
	if (finding->prio != UNKNOWN_8 && finding->other_prio != UNKNOWN_8) {
		text_add(text, " (");
		text_policy(text, finding->other_policy, finding->other_prio);
		text_add(text, finding->other_prio < finding->prio ? " > " :
			       finding->other_prio > finding->prio ? " < " :
								     " = ");
		second_prio(text, finding->other_prio, finding->prio);
		text_char(text, ')');
	}
	on_cpu(phrase);
	times(phrase);
	if (finding->is.reason == FOR_LOWER_RIVAL)
		text_add(text, ", until that could be preempted");
}

static void throttled(const struct phrase *phrase, const char *mechanism)
{
	verb(phrase, "was throttled");
	on_cpu(phrase);
	text_printf(phrase->text, " by %s", mechanism);
	if (phrase->finding->is.other == NO_TASK)
		return;
	if (phrase->finding->is.other == phrase->finding->is.task)
		text_add(phrase->text, ", after it");
	else
		other(phrase, ", after ");
	text_add(phrase->text, " had run for ");
	text_duration(phrase->text, phrase->finding->other_ns);
	text_add(phrase->text, " of the last second");
}

static void named_interrupt(struct text *text, const struct model *model,
			    u32 label)
{
	text_add(text, "the ");
	text_label(text, model, label);
	text_add(text, model_label(model, label)->kind == LABEL_SOFTIRQ ?
			       " softirq" :
			       " interrupt");
}

static void interrupt(const struct phrase *phrase)
{
	u32 label = phrase->finding->is.id;
	const struct model *model = phrase->explanation->model;

	if (!model_label(model, label)->name)
		text_add(phrase->text, "an interrupt");
	else if (model_label(model, label)->kind == LABEL_TICK)
		text_add(phrase->text, "the local timer's interrupt");
	else if (model_label(model, label)->irq != UNKNOWN_32)
		text_row(phrase->text, model,
			 (struct row){ ROW_IRQ, label, 0 });
	else
		named_interrupt(phrase->text, model, label);
}

static void faults(const struct phrase *phrase)
{
	const struct part *part = phrase->part;
	struct text *text = phrase->text;

	verb(phrase, "was stalled");
	text_add(text, " by ");
	text_grouped(text, part->count);
	text_add(text,
		 part->count == 1 ? " page fault at " : " page faults over ");
	text_hex(text, part->low);
	if (part->count > 1) {
		text_char(text, '-');
		text_hex(text, part->high);
	}
	text_places(text, phrase->explanation->model, part, ", from ");
}

static void handler(const struct phrase *phrase)
{
	struct text *text = phrase->text;

	text_add(text, phrase->ns == NO_TIME ? "was" : "spent");
	duration(phrase, " ");
	text_add(text, " in ");
	if (phrase->finding->code != NO_CODE) {
		text_code(text, phrase->explanation->model, phrase->part,
			  phrase->finding->code);
		text_add(text, ", ");
	}
	text_add(text, "its handler for ");
	text_signal(text, phrase->finding->is.id);
	other(phrase, " from ");
	times(phrase);
}

static void running(const struct phrase *phrase)
{
	const struct finding *finding = phrase->finding;

	verb(phrase, "ran");
	if (finding->is.reason == FOR_RUNNING) {
		on_cpu(phrase);
		text_places(phrase->text, phrase->explanation->model,
			    phrase->part, ", sampled in ");
	} else if (finding->is.id == UNKNOWN_32) {
		text_add(phrase->text, " outside system calls");
	} else {
		text_add(phrase->text, " in ");
		text_syscall(phrase->text, phrase->explanation->model,
			     finding->is.id);
	}
}

static const char *const cause_phrases[] = {
	[CAUSE_PREEMPTED] = "was ready, without a CPU",
	[CAUSE_INVERSION] = "was blocked on locks whose holders were preempted",
	[CAUSE_LOCK] = "was blocked on locks",
	[CAUSE_WAITING] = "waited for other tasks",
	[CAUSE_FAULTS] = "was stalled on memory",
	[CAUSE_SIGNAL] = "was taken up by signals",
	[CAUSE_THROTTLED] = "was throttled",
	[CAUSE_RUNNING] = "ran",
	[CAUSE_INTERRUPT] = "was held up by interrupts",
	[CAUSE_TIMER] = "waited for its timer",
	[CAUSE_IO] = "waited for devices",
	[CAUSE_UNKNOWN] = "is not accounted for",
};

/* Those that need no more than a verb and an ending. */
static const char *const plain_phrases[][2] = {
	[FOR_RECLAIM] = { "was stalled", " in direct reclaim" },
	[FOR_COMPACTION] = { "was stalled", " in memory compaction" },
	[FOR_SPINNING] = { "spun", " on a kernel lock" },
	[FOR_STOP] = { "was stopped", " by a signal or a debugger" },
	[FOR_ABSENCE] = { "did not exist", "" },
	[FOR_UNKNOWN] = { "is not accounted for by the log", "" },
};

static void say(const struct phrase *phrase)
{
	const struct finding *finding = phrase->finding;
	struct text *text = phrase->text;

	switch (finding->is.reason) {
	case FOR_ALL:
	case FOR_CAUSE:
		text_add(text, cause_phrases[finding->is.cause]);
		break;
	case FOR_RUNNING:
	case FOR_CALL:
		running(phrase);
		break;
	case FOR_FAULT:
		faults(phrase);
		break;
	case FOR_HANDLER:
		handler(phrase);
		break;
	case FOR_INTERRUPT:
		verb(phrase, "was held up");
		text_add(text, " by ");
		interrupt(phrase);
		on_cpu(phrase);
		times(phrase);
		if (finding->is.other != finding->is.task)
			other(phrase, ", run by ");
		break;
	case FOR_IRQ_THREAD:
	case FOR_RIVAL:
	case FOR_LOWER_RIVAL:
		rival(phrase);
		break;
	case FOR_IDLE_EXIT:
		verb(phrase, "was ready");
		text_printf(text, " while CPU %d came out of idle",
			    finding->cpu);
		break;
	case FOR_RT_BANDWIDTH:
		throttled(phrase, "the real-time bandwidth limit");
		break;
	case FOR_FAIR_SERVER:
		throttled(phrase, "the fair server");
		break;
	case FOR_DEADLINE_BUDGET:
		throttled(phrase, "its SCHED_DEADLINE runtime");
		break;
	case FOR_QUOTA:
		throttled(phrase, "its cgroup's CPU quota");
		break;
	case FOR_LOCK:
		say_lock(phrase);
		break;
	case FOR_TASK:
		say_waiting(phrase);
		other(phrase, "");
		break;
	case FOR_DISK:
		say_disk(phrase);
		break;
	case FOR_DEVICE:
		say_waiting(phrase);
		interrupt(phrase);
		break;
	case FOR_SLEEP:
		verb(phrase, "slept");
		say_call(phrase);
		text_add(text, " on a timer of its own");
		times(phrase);
		break;
	case FOR_SLACK:
		verb(phrase, "slept on");
		text_add(text, " within its timer slack of ");
		text_duration(text, finding->sleep.slack_ns);
		break;
	case FOR_LATE_TIMER:
	case FOR_TIMER_THREAD:
		say_late_timer(phrase);
		break;
	case FOR_NO_WAKE:
		say_waiting(phrase);
		text_add(text, "a wake-up that is not in the log");
		break;
	case FOR_PARENT:
		verb(phrase, "was yet to be started");
		other(phrase, " by ");
		break;
	default:
		verb(phrase, plain_phrases[finding->is.reason][0]);
		text_add(text, plain_phrases[finding->is.reason][1]);
	}
}

void text_part(struct text *text, const struct explanation *explanation,
	       const struct part *part, s64 ns)
{
	say(&(struct phrase){ text, explanation, part, &part->finding, ns });
	if (part->finding.inferred)
		text_add(text, " (inferred)");
}
