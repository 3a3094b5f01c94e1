// SPDX-License-Identifier: MIT
/* Tasks, interrupts, signals and rows, in words. */
#include "viewer/text/describe.h"
#include "viewer/text/names.h"

#define RECORD_PRIO_NICE_0 RECORD_PRIO(120)

/*
 * Task names are most of a dump's untrusted bytes, so this loop is made to
 * vectorize.
 */
void text_comm(struct text *text, const char *name)
{
	u8 size = 0, plain = 0;

	for (int i = 0; i < RECORD_COMM_SIZE; i++) {
		size += name[i] != '\0';
		plain += (u8)(name[i] - ' ') <= '~' - ' ';
	}
	if (unlikely(plain != size)) {
		text_untrusted(text, name, RECORD_COMM_SIZE);
		return;
	}
	text_bytes(text, name, RECORD_COMM_SIZE);
	text->count -= RECORD_COMM_SIZE - size;
}

void text_task_name(struct text *text, const struct model *model, u32 task,
		    s64 ns)
{
	const char *name = model_task_name(model, task, ns);

	if (name && *name) {
		text_comm(text, name);
	} else if (task == NO_TASK) {
		text_add(text, "unknown");
	} else {
		text_add(text, "tid ");
		text_unsigned(text, model_task(model, task)->tid);
	}
}

void text_task(struct text *text, const struct model *model, u32 task, s64 ns)
{
	const char *name = model_task_name(model, task, ns);

	text_task_name(text, model, task, ns);
	if (name && *name && model_task(model, task)->tid) {
		text_char(text, ' ');
		text_unsigned(text, model_task(model, task)->tid);
	}
}

void text_label(struct text *text, const struct model *model, u32 label)
{
	const char *name = model_label(model, label)->name;

	text_untrusted(text, name ?: "unnamed", SIZE_MAX);
}

void text_prio(struct text *text, u8 prio)
{
	if (prio == UNKNOWN_8) {
		text_add(text, "unknown");
	} else if (prio == DEADLINE_PRIO) {
		text_add(text, "deadline");
	} else if (prio_is_realtime(prio)) {
		text_add(text, "RT ");
		text_unsigned(text, LOWEST_RT_PRIO - prio);
	} else {
		text_add(text, "nice ");
		text_signed(text, prio - RECORD_PRIO_NICE_0);
	}
}

static bool is_fifo_or_rr(u8 prio)
{
	return prio != DEADLINE_PRIO && prio_is_realtime(prio);
}

void text_policy(struct text *text, u8 policy, u8 prio)
{
	if (is_fifo_or_rr(prio) &&
	    (policy == POLICY_FIFO || policy == POLICY_RR))
		text_printf(text, "%s %d", policy == POLICY_RR ? "RR" : "FIFO",
			    LOWEST_RT_PRIO - prio);
	else
		text_prio(text, prio);
}

void text_second_prio(struct text *text, u8 first, u8 prio)
{
	if (is_fifo_or_rr(first) && is_fifo_or_rr(prio))
		text_unsigned(text, LOWEST_RT_PRIO - prio);
	else
		text_prio(text, prio);
}

void text_signal(struct text *text, unsigned int signal)
{
	const char *name = signal < FIRST_REALTIME_SIGNAL ?
				   sigabbrev_np((int)signal) :
				   NULL;

	text_add(text, "SIG");
	if (name)
		text_add(text, name);
	else
		text_unsigned(text, signal);
}

void text_syscall(struct text *text, const struct model *model, u32 call)
{
	const char *name = syscall_name(call);

	if (call == UNKNOWN_32)
		text_add(text, "unknown");
	else if (name)
		text_add(text, name);
	else
		text_printf(text, "#%u", CALL_NR(call));
}

static void text_irq(struct text *text, const struct model *model, u32 number)
{
	const struct label *label = model_label(model, number);

	if (label->irq != UNKNOWN_32)
		text_printf(text, "irq %u ", label->irq);
	text_label(text, model, number);
	if (label->kind == LABEL_SOFTIRQ)
		text_add(text, " softirq");
}

void text_row(struct text *text, const struct model *model, struct row row)
{
	switch (row.kind) {
	case ROW_ALL:
		text_add(text, "all CPUs");
		break;
	case ROW_CPU:
		text_printf(text, "CPU %u", row.id);
		break;
	case ROW_INTERRUPTS:
		text_add(text, "interrupts");
		break;
	case ROW_LEVEL:
		text_printf(text, "%u %s", row.sub,
			    enum_name(MEANS_LEVEL, row.sub) ?: "other");
		break;
	case ROW_IRQ:
		text_irq(text, model, row.id);
		break;
	case ROW_FRAMES:
		text_printf(text, "frames on CPU %u", row.id);
		break;
	case ROW_TASK:
		text_task(text, model, row.id, END_OF_TIME);
		if (model_task(model, row.id)->idle_cpu != NO_CPU)
			text_printf(text, "/%d",
				    model_task(model, row.id)->idle_cpu);
		break;
	case ROW_SYSCALL:
		text_add(text, "system calls");
		break;
	case ROW_HANDLER:
		text_add(text, row.sub ? "nested handlers" : "signal handlers");
		break;
	case ROW_SPAN:
		text_add(text, row.sub ? "inner spans" : "spans");
		break;
	case ROW_COUNTER:
		text_untrusted(text, model_string(model, row.sub), SIZE_MAX);
		break;
	}
}

void text_who(struct text *text, const struct model *model, struct row row,
	      s64 who, s64 ns)
{
	if (who == NO_WHO && row.kind != ROW_COUNTER)
		return;
	switch (row.kind) {
	case ROW_ALL:
	case ROW_CPU:
		text_task_name(text, model, who, ns);
		break;
	case ROW_INTERRUPTS:
	case ROW_LEVEL:
	case ROW_IRQ:
		text_label(text, model, who);
		break;
	case ROW_FRAMES:
		text_printf(text, "minor %" PRId64, who);
		break;
	case ROW_TASK:
		text_printf(text, "CPU %" PRId64, who);
		break;
	case ROW_SYSCALL:
		text_syscall(text, model, who);
		break;
	case ROW_HANDLER:
		text_signal(text, who);
		break;
	case ROW_SPAN:
		text_untrusted(text, model_string(model, who), SIZE_MAX);
		break;
	case ROW_COUNTER:
		text_signed(text, who);
		break;
	}
}
