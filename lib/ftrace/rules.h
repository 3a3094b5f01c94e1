/* SPDX-License-Identifier: MIT */
/* What the parts of the translator share. */
#ifndef FTRACE_RULES_H
#define FTRACE_RULES_H

#include "lib/ftrace/translator.h"

/* In a label's number: it is an IRQ's, though its kind usually has a vector. */
#define IRQ_LINE 0x80000000U

/* Writes a record and returns true, or returns false if it lacks a field. */
typedef bool rule_fn(struct translator *translator,
		     const struct ftrace_event *event, int how);

struct rule {
	const char *name; /* NULL ends a list */
	rule_fn *apply;
	int how; /* for a function that serves several events */
	bool vital;
};

extern const struct rule scheduler_rules[], interrupt_rules[], timer_rules[],
	call_rules[], marker_rules[], device_rules[], memory_rules[];

/* For sys_enter_NAME and sys_exit_NAME. */
bool take_named_call(struct translator *translator,
		     const struct ftrace_event *event);

void rules_index(struct translator *translator);
void timers_forget(struct translator *translator);

void *translator_note(struct translator *translator, u8 id, u64 ns,
		      const void *tail, size_t tail_size);

/* The event's own task; its tid is NO_TID if nothing has shown it yet. */
struct known_task *task_of_event(struct translator *translator,
				 const struct ftrace_event *event);
/* For a name that a record is about to carry.  Returns whether it is new. */
bool task_set_name(struct known_task *task, const char *comm);
void task_change_name(struct known_task *task, const char *comm);
/* Its tid may be another's from now on. */
void task_reset(struct known_task *task);

#endif
