/* SPDX-License-Identifier: MIT */
/* Turns LTTng's events into ftrace's, for the translator. */
#ifndef CONVERT_IMPORT_CTF_LTTNG_H
#define CONVERT_IMPORT_CTF_LTTNG_H

#include "convert/ctf/schema.h"
#include "convert/import/log_builder.h"
#include "convert/import/ctf/event.h"

#define CALL_ARGS 6

struct lttng;

/*
 * Makes lttng->adapted ready for the translator.  Returns false to have the
 * event kept as a foreign one.
 */
typedef bool lttng_adapt_fn(struct lttng *lttng, const struct ctf_event *event);

/* What to do with a class of events. */
struct lttng_plan {
	char *name; /* ftrace's */
	lttng_adapt_fn *adapt; /* or NULL */
	u8 call_edge; /* EV_SYSCALL_BEGIN, EV_SYSCALL_END or 0 */
	bool is_compat;
	u8 args_in_place; /* how many of a call's fields are its arguments */
};

enum wakeup_scale { WAKEUPS_UNKNOWN, WAKEUPS_LESS_100, WAKEUPS_AS_KERNEL };

struct lttng_disk {
	u64 device;
	char *name;
};

struct lttng {
	struct log_builder *builder;
	struct translator *translator;
	const struct ctf_traces *traces;
	struct ftrace_event adapted;

	ARRAY(struct lttng_plan) plans;
	struct map plan_places;
	ARRAY(struct lttng_disk) disks;
	struct map exited; /* tids whose last switch is to come */
	struct map threads; /* from a thread's own ids to the kernel's tid */
	const char *new_name; /* of the task, once its event is written */
	char rwbs[4];
	struct text text;

	/* What the trace has shown of its tracer and its kernel. */
	enum wakeup_scale wakeups;
	u32 kernel_version; /* a KERNEL_VERSION(), or 0 */
	bool raw_states;
	unsigned int long_bits; /* or 0 */
	bool has_numbered_calls;
};

/* lttng.c */
void lttng_open(struct lttng *lttng, struct log_builder *builder,
		const struct ctf_traces *traces);
/* Writes one event of the log for @event. */
void lttng_take(struct lttng *lttng, struct ctf_event *event);
/* Tells the builder what the events have shown of the machine. */
void lttng_close(struct lttng *lttng);
/* Returns that field of lttng->adapted, or NULL. */
struct ftrace_field *lttng_field(struct lttng *lttng, const char *name);

/* lttng_sched.c */
lttng_adapt_fn lttng_switch, lttng_waking, lttng_boost, lttng_fork, lttng_exec,
	lttng_exit, lttng_migrate;
/* Tells the translator which bits of a task's state the kernel uses. */
u32 lttng_learn_kernel_version(struct kernel_traits *traits,
			       const char *release);

/* lttng_calls.c */
bool lttng_plan_call(struct lttng_plan *plan, const char *name);
bool lttng_take_call(struct lttng *lttng, const struct ctf_event *event,
		     const struct lttng_plan *plan);

/* lttng_user.c */
/* Fills in the event's task, and may set its CPU to NO_CPU. */
void lttng_find_owner(struct lttng *lttng, struct ctf_event *event);
bool lttng_take_user(struct lttng *lttng, const struct ctf_event *event);

#endif
