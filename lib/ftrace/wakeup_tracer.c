// SPDX-License-Identifier: MIT
/*
 * The tracers wakeup, wakeup_rt and wakeup_dl record one wake-up, and the switch
 * to the task that was woken, in two events of their own.
 */
#include <stdio.h>

#include "lib/ftrace/rules.h"

/* The events keep a priority in a byte, so a deadline task's -1 is this. */
#define DEADLINE_PRIO 255
/* Since Linux 4.14 the events have a state's place in this list. */
#define STATE_LETTERS "RSDTtXZPI"

struct traced_task {
	u32 tid;
	u32 prio;
	char state[4]; /* a letter or a number */
};

struct traced_pair {
	struct traced_task prev;
	struct traced_task next;
	u32 next_cpu;
	const char *next_comm; /* or NULL */
};

/* The kernel prints "35:120:R ==> [001] 280: 49:R name". */
static bool read_kernel_form(struct traced_pair *pair, const char *text)
{
	int size = 0;

	// NOLINTNEXTLINE(cert-err34-c): the widths leave no room to overflow.
	sscanf(text, "%8u:%3u:%1s %*[+=>] [%4u] %8u:%3u:%*c %n",
	       &pair->prev.tid, &pair->prev.prio, pair->prev.state,
	       &pair->next_cpu, &pair->next.tid, &pair->next.prio, &size);
	if (size && strcmp(text + size, "<...>") != 0)
		pair->next_comm = text + size;
	return size;
}

/* libtraceevent prints "35:120:0  ==> 280:49:0 [001]". */
static bool read_library_form(struct traced_pair *pair, const char *text)
{
	int size = 0;

	// NOLINTNEXTLINE(cert-err34-c): the widths leave no room to overflow.
	sscanf(text, "%8u:%3u:%3s %*[+=>] %8u:%3u:%*3u [%4u]%n",
	       &pair->prev.tid, &pair->prev.prio, pair->prev.state,
	       &pair->next.tid, &pair->next.prio, &pair->next_cpu, &size);
	return size;
}

/* `trace-cmd report -R` prints the fields. */
static bool read_fields(struct traced_pair *pair,
			const struct ftrace_event *event)
{
	pair->prev.tid = ftrace_tid(event, "prev_pid");
	pair->prev.prio = ftrace_below(event, "prev_prio", UNKNOWN_16);
	snprintf(pair->prev.state, sizeof(pair->prev.state), "%hhu",
		 (u8)ftrace_below(event, "prev_state", UNKNOWN_8));
	pair->next.tid = ftrace_tid(event, "next_pid");
	pair->next.prio = ftrace_below(event, "next_prio", UNKNOWN_16);
	pair->next_cpu = ftrace_below(event, "next_cpu", UNKNOWN_16);
	return pair->next_cpu != UNKNOWN_16;
}

/* Reads @event, and begins @usual as an event called @name at its place. */
static bool read_pair(struct traced_pair *pair, struct ftrace_event *usual,
		      const struct ftrace_event *event, const char *name)
{
	const char *text = ftrace_text(event, "text");

	memcpy(usual, event, offsetof(struct ftrace_event, fields));
	usual->name = name;
	usual->count = 0;
	usual->memo = NULL;
	if (!text)
		return read_fields(pair, event);
	return read_kernel_form(pair, text) || read_library_form(pair, text);
}

static void add_prio(struct ftrace_event *usual, const char *name, u32 prio)
{
	ftrace_add_number(usual, name, FORM_SIGNED,
			  prio == DEADLINE_PRIO ? -1 : (s64)prio);
}

static const char *state_letter(struct traced_task *task)
{
	u64 index;

	if (ftrace_parse_number(task->state, 10, &index))
		snprintf(task->state, sizeof(task->state), "%c",
			 index < strlen(STATE_LETTERS) ? STATE_LETTERS[index] :
							 '?');
	return task->state;
}

/*
 * The tracer's probes are on the tracepoints sched_wakeup and sched_switch, so
 * if those events are on too, each fact comes twice.
 */
bool wakeup_tracer_gave(struct translator *translator, u32 target)
{
	if (target != translator->traced_wakee)
		return false;
	translator->traced_wakee = 0;
	return true;
}

static bool take_wakeup(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	struct traced_pair pair = {};
	struct ftrace_event usual;

	if (!read_pair(&pair, &usual, event, "sched_wakeup"))
		return false;
	ftrace_add_number(&usual, "pid", FORM_UNSIGNED, pair.next.tid);
	add_prio(&usual, "prio", pair.next.prio);
	ftrace_add_number(&usual, "target_cpu", FORM_UNSIGNED, pair.next_cpu);
	if (pair.next_comm)
		ftrace_add_text(&usual, "comm", pair.next_comm);
	translator->traced_wakee = 0;
	if (translator_take(translator, &usual) != TRANSLATED)
		return false;
	translator->traced_wakee = pair.next.tid;
	return true;
}

static bool take_context_switch(struct translator *translator,
				const struct ftrace_event *event, int how)
{
	struct pending_run *cpu = &translator->flows[event->cpu];
	struct traced_pair pair = {};
	struct ftrace_event usual;

	if (!read_pair(&pair, &usual, event, "sched_switch") ||
	    pair.next.tid == cpu->switched_to)
		return false;
	ftrace_add_number(&usual, "prev_pid", FORM_UNSIGNED, pair.prev.tid);
	add_prio(&usual, "prev_prio", pair.prev.prio);
	ftrace_add_text(&usual, "prev_state", state_letter(&pair.prev));
	ftrace_add_number(&usual, "next_pid", FORM_UNSIGNED, pair.next.tid);
	add_prio(&usual, "next_prio", pair.next.prio);
	if (pair.next_comm)
		ftrace_add_text(&usual, "next_comm", pair.next_comm);
	if (translator_take(translator, &usual) != TRANSLATED)
		return false;
	/* The next such event is no repeat of this one, even for the same task. */
	cpu->switched_to = 0;
	return translator->traits.wakeup_tracer = true;
}

const struct rule wakeup_tracer_rules[] = {
	{ "wakeup", take_wakeup },
	{ "context_switch", take_context_switch },
	{},
};
