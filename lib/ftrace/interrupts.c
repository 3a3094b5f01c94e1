// SPDX-License-Identifier: MIT
/* Device interrupts, softirqs, and the CPU's own vectors. */
#include "lib/ftrace/rules.h"

/* How: whether it is an exit, and the kind of label. */
#define EXIT 0x100
#define KIND(how) ((how) & ~EXIT)

static const char *const softirq_names[] = {
	"HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
	"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU",
};

static bool add_interrupt(struct translator *translator,
			  const struct ftrace_event *event, int how, u16 label)
{
	struct rec_intrentry *record =
		translator_add(translator, event,
			       how & EXIT	       ? EV_INTREXIT :
			       KIND(how) == LABEL_TICK ? EV_TICK :
							 EV_INTRENTRY);

	record->name = label;
	return true;
}

static u64 line_key(int cpu, u32 irq)
{
	return (u64)cpu << 32 | irq;
}

/* On Arm the tick and the IPIs are lines like any other. */
static bool take_irq_entry(struct translator *translator,
			   const struct ftrace_event *event, int how)
{
	const char *name = ftrace_text(event, "name") ?: "";
	u32 irq = ftrace_below(event, "irq", IRQ_LINE - 1);
	u8 kind = !strcmp(name, "arch_timer") ? LABEL_TICK :
		  !strcmp(name, "IPI")	      ? LABEL_IPI :
						LABEL_DEVICE;
	u16 label;

	if (irq == IRQ_LINE - 1)
		return false;
	translator->traits.arm |= kind == LABEL_TICK;
	label = translator_label(translator, kind, irq | IRQ_LINE, name);
	map_put(&translator->irq_labels, line_key(event->cpu, irq), label);
	return add_interrupt(translator, event, kind, label);
}

static bool take_irq_exit(struct translator *translator,
			  const struct ftrace_event *event, int how)
{
	u32 irq = ftrace_below(event, "irq", IRQ_LINE - 1);
	u32 label = map_get(&translator->irq_labels, line_key(event->cpu, irq));

	if (irq == IRQ_LINE - 1)
		return false;
	if (label == MAP_NONE)
		label = translator_label(translator, LABEL_DEVICE,
					 irq | IRQ_LINE, "");
	return add_interrupt(translator, event, EXIT, label);
}

static bool take_softirq(struct translator *translator,
			 const struct ftrace_event *event, int how)
{
	u32 number = ftrace_below(event, "vec", ARRAY_SIZE(softirq_names));

	return number < ARRAY_SIZE(softirq_names) &&
	       add_interrupt(translator, event, how,
			     translator_label(translator, LABEL_SOFTIRQ, number,
					      softirq_names[number]));
}

static bool take_vector(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	u32 vector = ftrace_below(event, "vector", UNKNOWN_16);
	char name[32] = {};

	if (vector == UNKNOWN_16)
		return false;
	translator->traits.x86 = true;
	memcpy(name, event->name, strrchr(event->name, '_') - event->name);
	return add_interrupt(translator, event, how,
			     translator_label(translator, KIND(how), vector,
					      name));
}

static bool take_ipi(struct translator *translator,
		     const struct ftrace_event *event, int how)
{
	const char *reason = ftrace_text(event, "reason");

	return reason && add_interrupt(translator, event, how,
				       translator_label(translator, LABEL_IPI,
							UNKNOWN_32, reason));
}

/* The kernel reports a handler only once it has run, with its duration. */
static bool take_nmi(struct translator *translator,
		     const struct ftrace_event *event, int how)
{
	u32 ns = ftrace_below(event, "delta_ns", UNKNOWN_32);
	struct ftrace_event entry = *event;
	u16 label;

	if (ns == UNKNOWN_32)
		return false;
	label = translator_label(translator, LABEL_NMI, UNKNOWN_32,
				 ftrace_text(event, "handler") ?: "");
	entry.ns = MAX(event->ns - MIN(ns, event->ns),
		       MIN(translator->first_ns, event->ns));
	entry.ns = MAX(entry.ns, translator->flows[event->cpu].last_ns);
	add_interrupt(translator, &entry, LABEL_NMI, label);
	return add_interrupt(translator, event, EXIT, label);
}

#define PAIR(name, apply, kind)                    \
	{ name "_entry", apply, kind },            \
	{                                          \
		name "_exit", apply, (kind) | EXIT \
	}

const struct rule interrupt_rules[] = {
	{ "irq_handler_entry", take_irq_entry },
	{ "irq_handler_exit", take_irq_exit },
	{ "nmi_handler", take_nmi },
	PAIR("softirq", take_softirq, LABEL_SOFTIRQ),
	PAIR("ipi", take_ipi, LABEL_IPI),
	PAIR("local_timer", take_vector, LABEL_TICK),
	PAIR("reschedule", take_vector, LABEL_IPI),
	PAIR("call_function", take_vector, LABEL_IPI),
	PAIR("call_function_single", take_vector, LABEL_IPI),
	PAIR("irq_work", take_vector, LABEL_VECTOR),
	PAIR("x86_platform_ipi", take_vector, LABEL_VECTOR),
	PAIR("spurious_apic", take_vector, LABEL_VECTOR),
	PAIR("error_apic", take_vector, LABEL_VECTOR),
	PAIR("thermal_apic", take_vector, LABEL_VECTOR),
	PAIR("threshold_apic", take_vector, LABEL_VECTOR),
	PAIR("deferred_error_apic", take_vector, LABEL_VECTOR),
	{},
};
