// SPDX-License-Identifier: MIT
#include "viewer/text/omissions.h"

#include "viewer/text/json.h"

/* Events to record: ftrace's and perf's, as SYSTEM:EVENT with blanks between. */
struct event_names {
	const char *ftrace;
	const char *lttng;
};

struct tracer_words {
	const char *name; /* as in the fact "tracer" */
	const char *command;
	const char *before_each; /* event; NULL if it has LTTng's names */
	const char *after_all;
	const char *all_tasks;
	const char *all_cpus;
};

static const struct tracer_words tracers[] = {
	{ "ftrace", "echo", " ", " >> set_event",
	  "Clear set_event_pid and the events' filters, raise buffer_size_kb, and keep every line.",
	  "Put every CPU in tracing_cpumask." },
	{ "trace-cmd", "trace-cmd record ...", " -e ", "",
	  "Run trace-cmd record without -P, -F or -f, or with a larger -b, and report without -F.",
	  "Run trace-cmd record without -M, and report without --cpu." },
	{ "perf", "perf record -a ...", " -e ", "",
	  "Run perf record with -a and without -p, -t or --filter, or with a larger -m.",
	  "Run perf record with -a, and without -C." },
	{ "lttng", "lttng enable-event -k ", NULL, "",
	  "Record without lttng track or --filter, and keep the stream of every CPU.",
	  "Record without a --filter on cpu_id, and keep the stream of every CPU." },
};

static const struct event_names class_events[CLASS_COUNT] = {
	[CLASS_TASK] = { "sched:sched_switch sched:sched_waking",
			 "sched_switch,sched_waking" },
	[CLASS_INTR] = { "irq:* irq_vectors:*", "'irq_*,x86_irq_vectors_*'" },
	[CLASS_SIGNAL] = { "signal:* raw_syscalls:*", "'signal_*'" },
	[CLASS_TIMER] = { "timer:hrtimer_start timer:hrtimer_expire_entry",
			  "'timer_hrtimer_*'" },
	[CLASS_SYSCALL] = { "raw_syscalls:*", "--syscall --all" },
	[CLASS_VM] = { "exceptions:*", "'x86_exceptions_*'" },
	[CLASS_DISK] = { "block:*", "'block_*'" },
};

static const struct event_names wakeup_events = { "sched:sched_waking",
						  "sched_waking" };
static const struct event_names migration_events = { "sched:sched_migrate_task",
						     "sched_migrate_task" };

/* NULL for rtmond.  An import that does not name its tool is taken as ftrace's. */
static const struct tracer_words *tracer_of(const struct model *model)
{
	const char *name = log_fact(model_log(model), "tracer");

	if (!log_fact(model_log(model), "imported"))
		return NULL;
	for (size_t i = 0; name && i < ARRAY_SIZE(tracers); i++)
		if (!strcmp(name, tracers[i].name))
			return &tracers[i];
	return tracers;
}

static void text_command(struct text *text, const struct tracer_words *tracer,
			 const struct event_names *events)
{
	text_printf(text, "`%s", tracer->command);
	if (!tracer->before_each) {
		text_printf(text, "%s`", events->lttng);
		return;
	}
	for (const char *at = events->ftrace; *at; at += strspn(at, " ")) {
		int size = (int)strcspn(at, " ");
		const char *quote = at[size - 1] == '*' ? "'" : "";

		text_printf(text, "%s%s%.*s%s", tracer->before_each, quote,
			    size, at, quote);
		at += size;
	}
	text_printf(text, "%s`", tracer->after_all);
}

bool text_recording(struct text *text, const struct model *model,
		    enum record_class class)
{
	const struct tracer_words *tracer = tracer_of(model);

	if (tracer && class_events[class].ftrace) {
		text_command(text, tracer, &class_events[class]);
		return true;
	}
	if (tracer)
		return false;
	text_printf(text, "rtmond -m +%s", class_name(class));
	/* From tracefs, only a system call shows a handler's return. */
	if (class == CLASS_PROFILE ||
	    (class == CLASS_SIGNAL && log_fact(model_log(model), "unended")))
		text_add(text, ",syscall");
	return true;
}

static void text_lack(struct text *text, const struct model *model,
		      const char *effect, const struct event_names *events)
{
	text_printf(text, "%s: ", effect);
	text_command(text, tracer_of(model), events);
	text_add(text, " records them.");
}

void text_omitted_cpus(struct text *text, const struct model *model)
{
	const cpu_set_t *cpus = &model_get_review(model)->silent_cpus;
	bool several = CPU_COUNT(cpus) > 1;
	char *list = cpulist_format(cpus);

	text_printf(text, "CPU%s %s ", several ? "s" : "", list);
	if (tracer_of(model))
		text_printf(text,
			    "%s no events, and may not have been recorded",
			    several ? "have" : "has");
	else
		text_printf(text, "%s not recorded", several ? "were" : "was");
	free(list);
}

static bool text_omitted_wakeups(struct text *text, const struct model *model)
{
	if (!model_get_review(model)->has_wakeups)
		text_lack(
			text, model,
			"The trace has no wake-ups, so a sleep cannot be told from a wait for a CPU",
			&wakeup_events);
	else if (model_omits(model, OMITS_SWITCHES | OMITS_CPUS))
		return false;
	else
		text_printf(
			text,
			"Some tasks ran with no wake-up in the trace, so those sleeps are unknown. A filter or an uncounted loss does that, and so can a signal. %s",
			tracer_of(model)->all_tasks);
	return true;
}

bool text_omission(struct text *text, const struct model *model,
		   enum omission omission)
{
	switch (omission) {
	case OMITS_SWITCHES:
		text_printf(
			text,
			"The trace misses switches, by a filter or an uncounted loss, so its states are unknown or inferred. %s",
			tracer_of(model)->all_tasks);
		break;
	case OMITS_CALL_EXITS:
		text_lack(
			text, model,
			"The trace lacks system calls' exits, so it does not show the time in a call",
			&class_events[CLASS_SYSCALL]);
		break;
	case OMITS_CORRECTIONS:
		text_add(
			text,
			"The log has more contradictions than can be corrected, so its states are inferred. Cut it with `rtview convert --from S --to S`.");
		break;
	case OMITS_CPUS:
		text_omitted_cpus(text, model);
		text_printf(
			text,
			". Any task that ran there, and any wake-up made there, is missing. %s",
			tracer_of(model) ?
				tracer_of(model)->all_cpus :
				"Run rtmond without -p, or name more CPUs in it.");
		break;
	case OMITS_WAKEUPS:
		return text_omitted_wakeups(text, model);
	case OMITS_MIGRATIONS:
		if (model_omits(model, OMITS_SWITCHES | OMITS_CPUS))
			return false;
		text_lack(
			text, model,
			"The trace lacks migrations, so it does not always show which CPU a task waits for",
			&migration_events);
		break;
	case OMITS_INTERRUPT_EXITS:
	case OMITS_INTERRUPT_ENTRIES:
		text_lack(
			text, model,
			omission == OMITS_INTERRUPT_EXITS ?
				"The trace lacks interrupts' exits, so their time counts as the task's" :
				"The trace lacks interrupts' entries, so their time counts as the task's",
			&class_events[CLASS_INTR]);
		break;
	}
	return true;
}

static const char *omission_name(enum omission omission)
{
	switch (omission) {
	case OMITS_SWITCHES:
		return "switches";
	case OMITS_CPUS:
		return "cpus";
	case OMITS_WAKEUPS:
		return "wakeups";
	case OMITS_MIGRATIONS:
		return "migrations";
	case OMITS_CALL_EXITS:
		return "syscall_exits";
	case OMITS_CORRECTIONS:
		return "corrections";
	case OMITS_INTERRUPT_EXITS:
		return "interrupt_exits";
	case OMITS_INTERRUPT_ENTRIES:
		break;
	}
	return "interrupt_entries";
}

void json_omissions(struct text *out, const struct model *model)
{
	json_unsigned(out, "contradictions", model_contradictions(model));
	json_open(out, "omitted", '[');
	for_each_omission(omission, model)
		json_string(out, NULL, omission_name(omission));
	json_close(out, ']');
}

void text_contradictions(struct text *text, const struct model *model)
{
	static const char *const missed[CONTRADICTION_KINDS][2] = {
		[MISSED_SWITCH] = { "switch", "switches" },
		[MISSED_RUN] = { "run of a task", "runs of tasks" },
		[MISSED_WAKEUP] = { "wake-up", "wake-ups" },
		[MISSED_MIGRATION] = { "migration", "migrations" },
		[MISSED_EXIT] = { "interrupt's exit", "interrupts' exits" },
		[MISSED_ENTRY] = { "interrupt's entry", "interrupts' entries" },
	};
	u64 left = model_contradictions(model), all = left;

	for (int kind = 0; kind < CONTRADICTION_KINDS; kind++) {
		u64 count = model_get_review(model)->contradictions[kind];

		if (!count)
			continue;
		if (left < all)
			text_add(text, left == count ? " and " : ", ");
		text_grouped(text, count);
		text_printf(text, " %s", missed[kind][count > 1]);
		left -= count;
	}
}

void text_all_omissions(struct text *text, const struct model *model)
{
	if (!model_has_class(model, CLASS_TASK)) {
		text_add(text, " The log has no switches: ");
		text_recording(text, model, CLASS_TASK);
		text_add(text, " records them.");
	}
	for_each_omission(omission, model) {
		text_char(text, ' ');
		text->count -= !text_omission(text, model, omission);
	}
}
